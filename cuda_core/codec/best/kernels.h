/* Kernels that count the context tree's nodes, go from one level to the next, and code how many
 * points each leaf has. */
#ifndef GPCL_CODEC_BEST_KERNELS_H
#define GPCL_CODEC_BEST_KERNELS_H

#include "backend/kernel.h"
#include "codec/best/lane.h"
#include "codec/best/node.h"
#include "codec/tree.h"

#define GPCL_CODEC_BEST_KERNELS(X)                                                                 \
  X(gpc_count_forks, 2)                                                                            \
  X(gpc_make_children, 6)                                                                          \
  X(gpc_put_repeats, 3)                                                                            \
  X(gpc_finish_lane, 6)                                                                            \
  X(gpc_list_cell, 4)
GPCL_CODEC_BEST_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_gpc_count_forks_args {
  GPCL_GLOBAL const uint64_t *sorted_cells;
  GPCL_GLOBAL uint32_t *forks; /* by the length of the Morton codes' difference */
  gpcl_gpc_space space;
  uint32_t count;
  uint32_t unused;
} gpcl_gpc_count_forks_args;

/* The points of one item. Counting them first keeps the items from contending for the counters. */
#define GPCL_GPC_FORK_RUN 64u

/* A fork is a node with both halves. There is one between any two cells that follow each other. */
GPCL_RULE void gpcl_gpc_count_forks(uint32_t i, const gpcl_gpc_count_forks_args *args) {
  uint8_t forks[GPCL_GPC_MOST_DEPTH + 1] = {0};
  const uint32_t end = GPCL_MIN((i + 1) * GPCL_GPC_FORK_RUN, args->count);
  for (uint32_t point = GPCL_MAX(i * GPCL_GPC_FORK_RUN, 1u); point < end; point++) {
    const uint64_t difference = args->sorted_cells[point] ^ args->sorted_cells[point - 1];
    forks[gpcl_bit_length(gpcl_gpc_morton_code(&args->space, difference))]++;
  }
  for (uint32_t length = 1; length <= GPCL_GPC_MOST_DEPTH; length++)
    if (forks[length] > 0)
      gpcl_atomic_add(&args->forks[length], (uint32_t)forks[length]);
}

typedef struct gpcl_gpc_make_children_args {
  GPCL_GLOBAL const gpcl_gpc_node *parents;
  GPCL_GLOBAL const uint32_t *families;        /* after their prefix sum */
  GPCL_GLOBAL const gpcl_gpc_network *network; /* the children's; NULL if they are leaves */
  GPCL_GLOBAL const uint64_t *sorted_cells;    /* NULL when decoding */
  GPCL_GLOBAL uint32_t *first_bad;             /* NULL when encoding */
  GPCL_GLOBAL gpcl_gpc_node *children;
  uint64_t bit; /* of a cell, that the parents split on */
  uint32_t axis;
  uint32_t share; /* of the children's level */
  uint32_t parent_count;
  uint32_t child_count;
} gpcl_gpc_make_children_args;

/* A child's neighbours are among the children of its parent's neighbours. `side` is 1 for the high
 * child. */
GPCL_RULE void gpcl_gpc_link_child(const gpcl_gpc_make_children_args *args,
                                   GPCL_GLOBAL const gpcl_gpc_node *parent, uint32_t side,
                                   GPCL_GLOBAL gpcl_gpc_node *child) {
  const uint32_t neighbours = parent->neighbours, shift = 2 * args->axis;
  const uint32_t crowd = (3 * parent->crowd + GPCL_GPC_CROWD_UNIT * (neighbours - 1)) / 4;
  gpcl_gpc_row sums = args->network->share[args->share];
  gpcl_gpc_add_row(&sums, &args->network->crowd[crowd / GPCL_GPC_CROWD_UNIT]);
  uint32_t count = 0;
  for (uint32_t link = 0; link < neighbours; link++) {
    const uint32_t other = parent->links[link] >> GPCL_GPC_OFFSET_BITS;
    const uint32_t offset = parent->links[link] & gpcl_low_mask(GPCL_GPC_OFFSET_BITS);
    const uint32_t halves = gpcl_gpc_halves(args->families, other), has_low = halves % 2;
    gpcl_gpc_add_row(&sums, &args->network->above[offset][side][halves]);
    /* Its low child's place along the axis, from -2 to 3. Only 0, 1 and 2 are neighbours. */
    const uint32_t along = offset >> shift & 3, low = 2 * along - 1 - side;
    const uint32_t to_low = (gpcl_gpc_first_child(args->families, other) << GPCL_GPC_OFFSET_BITS) +
                            offset + ((low - along) << shift);
    child->links[count] = to_low;
    count += has_low & (low <= 2);
    child->links[count] = to_low + (has_low << GPCL_GPC_OFFSET_BITS) + (1u << shift);
    count += halves / 2 & (low + 1 <= 2);
  }
  child->sums = sums;
  child->crowd = crowd;
  child->neighbours = count;
}

/* Gives the places of a node's low and high halves. */
GPCL_RULE void gpcl_gpc_split_place(const gpcl_gpc_make_children_args *args, uint64_t place,
                                    uint32_t halves, uint64_t *low, uint64_t *high) {
  *low = place;
  *high = args->sorted_cells ? place : place | args->bit;
  if (args->sorted_cells && halves == GPCL_GPC_BOTH_HALVES) {
    const uint64_t begin = (uint32_t)place, end = place >> 32;
    const uint64_t middle =
        gpcl_gpc_find_half(args->sorted_cells, (uint32_t)begin, (uint32_t)end, args->bit);
    *low = middle << 32 | begin;
    *high = end << 32 | middle;
  }
}

/* A damaged frame may give more children than its header has made room for. Then none is made, and
 * every later kernel does nothing. */
GPCL_RULE bool gpcl_gpc_level_is_sound(const gpcl_gpc_make_children_args *args) {
  if (gpcl_atomic_load(args->first_bad) != GPCL_NONE)
    return false;
  if (gpcl_gpc_first_child(args->families, args->parent_count) == args->child_count)
    return true;
  gpcl_atomic_min(args->first_bad, 0u);
  return false;
}

GPCL_RULE void gpcl_gpc_make_children(uint32_t i, const gpcl_gpc_make_children_args *args) {
  if (args->first_bad && !gpcl_gpc_level_is_sound(args))
    return;
  GPCL_GLOBAL const gpcl_gpc_node *parent = &args->parents[i];
  GPCL_GLOBAL gpcl_gpc_node *child = &args->children[gpcl_gpc_first_child(args->families, i)];
  const uint32_t halves = gpcl_gpc_halves(args->families, i);
  uint64_t low, high;
  gpcl_gpc_split_place(args, parent->place, halves, &low, &high);
  for (uint32_t side = 1 - halves % 2; side <= halves / 2; side++, child++) {
    child->place = side ? high : low;
    if (args->network)
      gpcl_gpc_link_child(args, parent, side, child);
  }
}

/* The leaves are dealt to the lanes in runs of `run`. */
typedef struct gpcl_gpc_put_repeats_args {
  GPCL_GLOBAL const gpcl_gpc_node *leaves;
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  uint32_t leaf_count;
  uint32_t run;
} gpcl_gpc_put_repeats_args;

GPCL_RULE void gpcl_gpc_put_repeats(uint32_t lane, const gpcl_gpc_put_repeats_args *args) {
  GPCL_GLOBAL uint16_t *begin = args->tokens + args->ranges[lane].begin;
  gpcl_token_writer writer = {begin + args->ranges[lane].size};
  const uint32_t end = GPCL_MIN((lane + 1) * args->run, args->leaf_count);
  for (uint32_t leaf = lane * args->run, recent = 0; leaf < end; leaf++) {
    const uint64_t place = args->leaves[leaf].place;
    gpcl_put_number(&writer, GPCL_GPC_BEST_REPEAT_CONTEXT, &recent,
                    (place >> 32) - (uint32_t)place - 1);
  }
  args->ranges[lane].size = (uint32_t)(writer.next - begin);
}

typedef struct gpcl_gpc_finish_lane_args {
  GPCL_GLOBAL const uint8_t *frame;
  GPCL_GLOBAL const uint32_t *offsets;
  GPCL_GLOBAL const uint32_t *cdf;
  GPCL_GLOBAL const gpcl_gpc_lane *lanes;
  GPCL_GLOBAL uint32_t *points_in_leaf;
  GPCL_GLOBAL uint32_t *first_bad;
  uint32_t leaf_count;
  uint32_t run; /* 0 if every leaf has one point */
} gpcl_gpc_finish_lane_args;

GPCL_RULE void gpcl_gpc_finish_lane(uint32_t lane, const gpcl_gpc_finish_lane_args *args) {
  gpcl_stream_reader reader =
      gpcl_gpc_resume_lane(args->lanes, lane, args->frame, args->offsets, args->cdf);
  const uint32_t end = GPCL_MIN((lane + 1) * args->run, args->leaf_count);
  for (uint32_t leaf = lane * args->run, recent = 0; leaf < end; leaf++)
    args->points_in_leaf[leaf] =
        (uint32_t)gpcl_get_number(&reader, GPCL_GPC_BEST_REPEAT_CONTEXT, &recent) + 1;
  if (!gpcl_stream_is_exhausted(&reader))
    gpcl_atomic_min(args->first_bad, lane);
}

typedef struct gpcl_gpc_list_cell_args {
  GPCL_GLOBAL const gpcl_gpc_node *leaves;
  GPCL_GLOBAL const uint32_t *first_points; /* of each leaf, and their end; NULL if each has one */
  GPCL_GLOBAL uint64_t *cells;
  GPCL_GLOBAL uint32_t *first_bad;
  uint32_t leaf_count;
  uint32_t point_count;
} gpcl_gpc_list_cell_args;

GPCL_RULE void gpcl_gpc_list_cell(uint32_t point, const gpcl_gpc_list_cell_args *args) {
  uint32_t leaf = point;
  if (args->first_points) {
    if (point == 0 && args->first_points[args->leaf_count] != args->point_count)
      gpcl_atomic_min(args->first_bad, 0u);
    leaf = 0;
    for (uint32_t left = args->leaf_count; left > 1; left -= left / 2)
      leaf += args->first_points[leaf + left / 2] <= point ? left / 2 : 0;
  }
  args->cells[point] = args->leaves[leaf].place;
}

#endif
