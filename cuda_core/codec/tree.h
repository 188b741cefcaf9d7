/* The occupancy of a block of sorted cells, depth first. It is an octree taken one axis at a time:
 * six symbols to a node rather than 255, so a small table can afford a rich context. */
#ifndef GPCL_CODEC_TREE_H
#define GPCL_CODEC_TREE_H

#include "codec/leaf.h"
#include "entropy/number.h"

#define GPCL_GPC_MOST_DEPTH (3 * GPCL_GPC_AXIS_BITS)
#define GPCL_GPC_DEPTH_BITS 6
#define GPCL_GPC_MOST_BLOCK_BITS 10
#define GPCL_GPC_HIGHEST_LEVEL 11u /* of an axis's bits that have contexts of their own */

/* A node's symbol. To "both" are added 1 if the low half has several points, and 2 if the high. */
enum { GPCL_GPC_LOW_ONLY, GPCL_GPC_HIGH_ONLY, GPCL_GPC_BOTH, GPCL_GPC_NODE_SYMBOLS = 6 };

enum {
  GPCL_GPC_SPLIT_CONTEXTS = 4 * 7,
  GPCL_GPC_LEAF_MODEL = 3 * (GPCL_GPC_HIGHEST_LEVEL + 1) * GPCL_GPC_SPLIT_CONTEXTS,
  GPCL_GPC_REPEAT_MODEL = GPCL_GPC_LEAF_MODEL + GPCL_GPC_LEAF_CONTEXTS,
  GPCL_GPC_TREE_CONTEXTS = GPCL_GPC_REPEAT_MODEL + GPCL_NUMBER_CONTEXTS
};

GPCL_RULE uint32_t gpcl_gpc_full_depth(const gpcl_gpc_space *space) {
  return space->axes[0].bits + space->axes[1].bits + space->axes[2].bits;
}

/* A high half that is still to be visited. */
typedef struct gpcl_gpc_half {
  uint64_t corner;
  uint32_t node; /* its depth, and above that whether it has several points */
  uint32_t end;  /* of its points, when encoding */
} gpcl_gpc_half;

typedef struct gpcl_gpc_walk {
  uint64_t corner; /* of the node */
  uint32_t depth;
  uint32_t many;
  uint32_t waiting;
} gpcl_gpc_walk;

/* For each depth a walk keeps a sighting of the last node there, which is most often a neighbour on
 * the same surface: its place along the axis, then four bits that are ready to add to a context.
 * Those are 4 for the low half alone, 8 for the high, and 12 + 2 for both. */
#define GPCL_GPC_UNSEEN 0xFFFFFFF0u
#define GPCL_GPC_SIGHTINGS 0xEEEE84u /* a digit for each symbol */

GPCL_RULE void gpcl_gpc_clear_sightings(uint32_t *seen, const gpcl_gpc_space *space) {
  for (uint32_t depth = 0; depth <= gpcl_gpc_full_depth(space); depth++)
    seen[depth] = GPCL_GPC_UNSEEN;
}

GPCL_RULE uint32_t gpcl_gpc_along(const gpcl_gpc_walk *walk, GPCL_GLOBAL const gpcl_gpc_depth *at) {
  return (uint32_t)(walk->corner >> at->place) & at->above;
}

GPCL_RULE uint32_t gpcl_gpc_node_context(const gpcl_gpc_walk *walk,
                                         GPCL_GLOBAL const gpcl_gpc_depth *at,
                                         const uint32_t *seen) {
  const uint32_t along = gpcl_gpc_along(walk, at), last = seen[walk->depth];
  const uint32_t in_line = 0 - (uint32_t)(last >> 4 == along);
  return at->context + (last & 12) + (seen[at->ancestor] & 2) + (along & (at->ancestor > 0)) +
         (in_line & 12);
}

/* Goes to the node's first half that has points. */
GPCL_RULE void gpcl_gpc_descend(gpcl_gpc_walk *walk, GPCL_GLOBAL const gpcl_gpc_depth *at,
                                uint32_t symbol, uint32_t *seen, gpcl_gpc_half *halves) {
  enum { FIRST_HAS_MANY = 0x2B }; /* a bit for each symbol */
  seen[walk->depth] = gpcl_gpc_along(walk, at) << 4 | (GPCL_GPC_SIGHTINGS >> 4 * symbol & 15);
  walk->depth--;
  halves[walk->waiting].corner = walk->corner | at->bit;
  halves[walk->waiting].node = walk->depth | symbol >> 2 << GPCL_GPC_DEPTH_BITS;
  walk->waiting += symbol >= GPCL_GPC_BOTH;
  walk->corner |= at->bit & (0 - (uint64_t)(symbol == GPCL_GPC_HIGH_ONLY));
  walk->many = FIRST_HAS_MANY >> symbol & 1;
}

GPCL_RULE void gpcl_gpc_resume(gpcl_gpc_walk *walk, const gpcl_gpc_half *halves) {
  walk->waiting--;
  walk->corner = halves[walk->waiting].corner;
  walk->depth = halves[walk->waiting].node & gpcl_low_mask(GPCL_GPC_DEPTH_BITS);
  walk->many = halves[walk->waiting].node >> GPCL_GPC_DEPTH_BITS;
}

/* The first of the sorted cells that has the bit, given that the last has and the first
 * has not. */
GPCL_RULE uint32_t gpcl_gpc_find_half(GPCL_GLOBAL const uint64_t *cells, uint32_t begin,
                                      uint32_t end, uint64_t bit) {
  for (uint32_t left = end - begin - 1; left > 1; left -= left / 2)
    begin += left / 2 & (0 - (uint32_t)((cells[begin + left / 2] & bit) == 0));
  return begin + 1;
}

/* A point shares each node with another, and pays at most this for its leaf or its repeats. */
#define GPCL_GPC_MOST_TREE_TOKENS(points, depth) ((points) * ((depth) / 2 + 5) + 8)

GPCL_RULE void gpcl_gpc_put_tree(gpcl_token_writer *writer, const gpcl_gpc_space *space,
                                 GPCL_GLOBAL const gpcl_gpc_depth *depths,
                                 GPCL_GLOBAL const uint64_t *cells, uint32_t count) {
  gpcl_gpc_walk walk = {0, 0, 1, 0};
  while ((cells[0] ^ cells[count - 1]) & ~depths[walk.depth].free_mask)
    walk.depth++;
  walk.corner = cells[0] & ~depths[walk.depth].free_mask;
  gpcl_put_bits(writer, walk.depth, GPCL_GPC_DEPTH_BITS);
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t free_bits = depths[walk.depth].free_bits[axis];
    gpcl_put_bits(writer, gpcl_gpc_coordinate(walk.corner, axis) >> free_bits,
                  space->axes[axis].bits - free_bits);
  }
  if (walk.depth == 0)
    return;

  gpcl_gpc_history history = {walk.corner, {0, 0}};
  gpcl_gpc_half halves[GPCL_GPC_MOST_DEPTH];
  uint32_t seen[GPCL_GPC_MOST_DEPTH + 1];
  gpcl_gpc_clear_sightings(seen, space);
  gpcl_gpc_leaf leaf = {0, depths, 0, {0, 0, 0}};
  for (uint32_t begin = 0, end = count, recent = 0;; begin = end, end = halves[walk.waiting].end) {
    const uint64_t first = cells[begin];
    while (walk.many * walk.depth > 0) {
      GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
      uint32_t symbol = (first & at->bit) != 0;
      if ((first ^ cells[end - 1]) & at->bit) {
        const uint32_t middle = gpcl_gpc_find_half(cells, begin, end, at->bit);
        symbol = GPCL_GPC_BOTH + (middle - begin > 1) + 2 * (end - middle > 1);
        halves[walk.waiting].end = end;
        end = middle;
      }
      const uint32_t context = gpcl_gpc_node_context(&walk, at, seen);
      gpcl_gpc_descend(&walk, at, symbol, seen, halves);
      gpcl_put_symbol(writer, context, symbol);
    }
    if (begin > 0)
      gpcl_gpc_put_height(writer, &history, space, &leaf, cells[begin - 1]);
    if (walk.many)
      gpcl_put_number(writer, GPCL_GPC_REPEAT_MODEL, &recent, end - begin - 2);
    GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
    leaf = gpcl_gpc_open_leaf(&history, space,
                              gpcl_gpc_put_place(writer, &history, walk.corner, at, first), at);
    if (!walk.waiting)
      break;
    gpcl_gpc_resume(&walk, halves);
  }
  gpcl_gpc_put_height(writer, &history, space, &leaf, cells[count - 1]);
}

/* False unless the stream holds exactly `count` points. It takes at most one symbol for each depth
 * to reach a point, so the time is bounded whatever the stream holds. */
GPCL_RULE bool gpcl_gpc_get_tree(gpcl_stream_reader *reader, const gpcl_gpc_space *space,
                                 GPCL_GLOBAL const gpcl_gpc_depth *depths,
                                 GPCL_GLOBAL uint64_t *cells, uint32_t count) {
  gpcl_gpc_walk walk = {0, gpcl_get_piece(reader, GPCL_GPC_DEPTH_BITS), 1, 0};
  if (walk.depth > gpcl_gpc_full_depth(space))
    return false;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t free_bits = depths[walk.depth].free_bits[axis];
    walk.corner |= gpcl_gpc_on_axis(
        gpcl_get_bits(reader, space->axes[axis].bits - free_bits) << free_bits, axis);
  }
  if (walk.depth == 0) {
    for (uint32_t i = 0; i < count; i++)
      cells[i] = walk.corner;
    return true;
  }

  gpcl_gpc_history history = {walk.corner, {0, 0}};
  gpcl_gpc_half halves[GPCL_GPC_MOST_DEPTH];
  uint32_t seen[GPCL_GPC_MOST_DEPTH + 1];
  gpcl_gpc_clear_sightings(seen, space);
  gpcl_gpc_leaf leaf = {0, depths, 0, {0, 0, 0}};
  uint32_t done = 0;
  for (uint32_t recent = 0;;) {
    while (walk.many * walk.depth > 0) {
      GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
      const uint32_t context = gpcl_gpc_node_context(&walk, at, seen);
      gpcl_gpc_descend(&walk, at, gpcl_get_symbol(reader, context, GPCL_GPC_NODE_SYMBOLS), seen,
                       halves);
    }
    if (done > 0)
      cells[done - 1] = gpcl_gpc_get_height(reader, &history, space, &leaf);
    if (walk.many) {
      const uint64_t more = gpcl_get_number(reader, GPCL_GPC_REPEAT_MODEL, &recent);
      if (more >= count - done - 1)
        return false;
      for (uint32_t i = 0; i <= (uint32_t)more; i++)
        cells[done++] = walk.corner;
    }
    GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
    leaf = gpcl_gpc_open_leaf(&history, space,
                              gpcl_gpc_get_place(reader, &history, walk.corner, at), at);
    if (++done == count || !walk.waiting)
      break;
    gpcl_gpc_resume(&walk, halves);
  }
  cells[done - 1] = gpcl_gpc_get_height(reader, &history, space, &leaf);
  return done == count && !walk.waiting;
}

#endif
