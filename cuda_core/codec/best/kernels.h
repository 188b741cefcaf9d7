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
  X(gpc_open_lane, 3)                                                                              \
  X(gpc_make_children, 7)                                                                          \
  X(gpc_put_repeats, 3)                                                                            \
  X(gpc_finish_lane, 5)                                                                            \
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

typedef struct gpcl_gpc_open_lane_args {
  GPCL_GLOBAL const uint8_t *frame;
  GPCL_GLOBAL const uint32_t *offsets; /* of each stream, and of the end of the last */
  GPCL_GLOBAL gpcl_gpc_lane *lanes;
} gpcl_gpc_open_lane_args;

GPCL_RULE void gpcl_gpc_open_lane(uint32_t i, const gpcl_gpc_open_lane_args *args) {
  const uint32_t begin = args->offsets[i], end = args->offsets[i + 1];
  const gpcl_stream_reader reader = gpcl_open_stream(args->frame + begin, end - begin, 0);
  const gpcl_gpc_lane lane = {begin + reader.next, end, reader.state};
  args->lanes[i] = lane;
}

typedef struct gpcl_gpc_make_children_args {
  GPCL_GLOBAL const gpcl_gpc_node *parents;
  GPCL_GLOBAL const uint8_t *halves;
  GPCL_GLOBAL const uint32_t *first_children;  /* and their end */
  GPCL_GLOBAL const gpcl_gpc_network *network; /* the children's; NULL if they are leaves */
  GPCL_GLOBAL const uint64_t *sorted_cells;    /* NULL when decoding */
  GPCL_GLOBAL uint32_t *first_bad;             /* NULL when encoding */
  GPCL_GLOBAL gpcl_gpc_node *children;
  uint64_t bit;   /* of a cell, that the parents split on */
  uint32_t share; /* of the children's level */
  uint32_t parent_count;
  uint32_t child_count;
  uint32_t unused;
} gpcl_gpc_make_children_args;

/* A child's neighbours are among the children of its parent's neighbours. `side` is 1 for the high
 * child. */
GPCL_RULE void gpcl_gpc_link_child(const gpcl_gpc_make_children_args *args,
                                   GPCL_GLOBAL const gpcl_gpc_node *parent, uint32_t side,
                                   GPCL_GLOBAL gpcl_gpc_node *child) {
  GPCL_GLOBAL const gpcl_gpc_network *network = args->network;
  const uint32_t neighbours = parent->neighbours;
  const uint32_t crowd = (3 * parent->crowd + GPCL_GPC_CROWD_UNIT * (neighbours - 1)) / 4;
  gpcl_gpc_row sums = network->share[args->share];
  gpcl_gpc_add_row(&sums, &network->crowd[crowd / GPCL_GPC_CROWD_UNIT]);
  GPCL_GLOBAL const gpcl_gpc_legacy *legacies = network->above[side];
  GPCL_GLOBAL const uint32_t *from = parent->links;
  GPCL_GLOBAL uint32_t *to = child->links;
  const uint64_t one_in_both_links = (((uint64_t)1 << 32) + 1) << GPCL_GPC_OFFSET_BITS;
  do {
    /* The loads all come first. After a store, a GPU's compiler would have each wait its turn. */
    uint64_t links[GPCL_GPC_LINK_BATCH], counts[GPCL_GPC_LINK_BATCH];
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_GPC_LINK_BATCH; i++) {
      const uint32_t link = *from++, other = link >> GPCL_GPC_OFFSET_BITS;
      GPCL_GLOBAL const gpcl_gpc_legacy *legacy =
          &legacies[gpcl_gpc_offset_of(link) + args->halves[other]];
      gpcl_gpc_add_row(&sums, &legacy->row);
      links[i] = legacy->links + args->first_children[other] * one_in_both_links;
      counts[i] = legacy->link_count;
    }
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_GPC_LINK_BATCH; i++) {
      to[0] = (uint32_t)links[i];
      to[1] = (uint32_t)(links[i] >> 32);
      to += counts[i];
    }
  } while (from < parent->links + neighbours);
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GPC_LINK_BATCH; i++)
    to[i] = GPCL_GPC_NO_LINK;
  child->sums = sums;
  child->crowd = crowd;
  child->neighbours = (uint32_t)(to - child->links);
}

/* A damaged frame may give more children than its header has made room for. Then none is made, and
 * every later kernel does nothing. */
GPCL_RULE bool gpcl_gpc_level_is_sound(const gpcl_gpc_make_children_args *args) {
  if (gpcl_atomic_load(args->first_bad) != GPCL_NONE)
    return false;
  if (args->first_children[args->parent_count] == args->child_count)
    return true;
  gpcl_atomic_min(args->first_bad, 0u);
  return false;
}

GPCL_RULE void gpcl_gpc_make_children(uint32_t i, const gpcl_gpc_make_children_args *args) {
  if (args->first_bad && !gpcl_gpc_level_is_sound(args))
    return;
  GPCL_GLOBAL const gpcl_gpc_node *parent = &args->parents[i];
  GPCL_GLOBAL gpcl_gpc_node *child = &args->children[args->first_children[i]];
  const uint32_t halves = args->halves[i];
  gpcl_gpc_fetch_ahead(parent);
  gpcl_gpc_fetch_ahead(child);
  const uint32_t side = 1 - halves % 2; /* of the first child */
  const uint64_t place = parent->place, corner_bit = args->sorted_cells ? 0 : args->bit;
  child->place = place | side * corner_bit;
  if (args->network)
    gpcl_gpc_link_child(args, parent, side, child);
  if (halves != GPCL_GPC_BOTH_HALVES)
    return;
  child[1].place = place | corner_bit;
  if (args->sorted_cells) {
    const uint64_t begin = (uint32_t)place, end = place >> 32;
    const uint64_t middle =
        gpcl_gpc_find_half(args->sorted_cells, (uint32_t)begin, (uint32_t)end, args->bit);
    child[0].place = middle << 32 | begin;
    child[1].place = end << 32 | middle;
  }
  if (args->network)
    gpcl_gpc_link_child(args, parent, 1, child + 1);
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
  GPCL_GLOBAL const uint32_t *cdf;
  GPCL_GLOBAL const gpcl_gpc_lane *lanes;
  GPCL_GLOBAL uint32_t *points_in_leaf;
  GPCL_GLOBAL uint32_t *first_bad;
  uint32_t leaf_count;
  uint32_t run; /* 0 if every leaf has one point */
} gpcl_gpc_finish_lane_args;

GPCL_RULE void gpcl_gpc_finish_lane(uint32_t lane, const gpcl_gpc_finish_lane_args *args) {
  gpcl_stream_reader reader = gpcl_gpc_resume_lane(&args->lanes[lane], args->frame, args->cdf);
  const uint32_t end = GPCL_MIN((lane + 1) * args->run, args->leaf_count);
  for (uint32_t leaf = lane * args->run, recent = 0; leaf < end; leaf++) {
    const uint64_t repeats = gpcl_get_number(&reader, GPCL_GPC_BEST_REPEAT_CONTEXT, &recent);
    /* A damaged count stays too large, and does not wrap. */
    args->points_in_leaf[leaf] =
        (uint32_t)GPCL_MIN(repeats, (uint64_t)GPCL_GPC_MOST_BEST_POINTS) + 1;
  }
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
    /* Every sum is checked, since the last alone may have wrapped around to the right total. */
    const bool overruns =
        point < args->leaf_count && args->first_points[point] >= args->point_count;
    if (overruns || (point == 0 && args->first_points[args->leaf_count] != args->point_count))
      gpcl_atomic_min(args->first_bad, 0u);
    leaf = 0;
    for (uint32_t left = args->leaf_count; left > 1; left -= left / 2)
      leaf += args->first_points[leaf + left / 2] <= point ? left / 2 : 0;
  }
  args->cells[point] = args->leaves[leaf].place;
}

#endif
