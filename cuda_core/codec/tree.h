/* Codes a block of sorted cells as the occupancy of a tree, depth first. It is an octree that
 * splits one axis at a time. A node then has one of 6 symbols, not of 255, so its frequency table
 * is small and there can be many contexts.
 *
 * A node's context is its axis and bit, and the last node seen at the same depth, which is usually
 * a neighbour on the same surface. With ancestry, it also includes the previous split on the same
 * axis. A node with a single point is a leaf (leaf.h). */
#ifndef GPCL_CODEC_TREE_H
#define GPCL_CODEC_TREE_H

#include "codec/leaf.h"
#include "entropy/number.h"

#define GPCL_GPC_MOST_DEPTH (3 * GPCL_GPC_AXIS_BITS)
#define GPCL_GPC_DEPTH_BITS 6
#define GPCL_GPC_MOST_BLOCK_BITS 10
#define GPCL_GPC_HIGHEST_LEVEL 11u /* an axis's higher bits share this one's contexts */

/* A node's symbol says which halves have points. To GPCL_GPC_BOTH, add 1 if the low half has
 * several, and 2 if the high half has. */
enum { GPCL_GPC_LOW_ONLY, GPCL_GPC_HIGH_ONLY, GPCL_GPC_BOTH, GPCL_GPC_NODE_SYMBOLS = 6 };

enum {
  GPCL_GPC_SPLIT_CONTEXTS = 4 * 7, /* cases of ancestor * cases of neighbour */
  GPCL_GPC_FIRST_LEAF_CONTEXT = 3 * (GPCL_GPC_HIGHEST_LEVEL + 1) * GPCL_GPC_SPLIT_CONTEXTS,
  GPCL_GPC_FIRST_REPEAT_CONTEXT = GPCL_GPC_FIRST_LEAF_CONTEXT + GPCL_GPC_LEAF_CONTEXTS,
  GPCL_GPC_TREE_CONTEXTS = GPCL_GPC_FIRST_REPEAT_CONTEXT + GPCL_NUMBER_CONTEXTS
};

GPCL_RULE uint32_t gpcl_gpc_full_depth(const gpcl_gpc_space *space) {
  return space->axes[0].bits + space->axes[1].bits + space->axes[2].bits;
}

/* An element of the traversal's stack: a high half that is still to be visited. */
typedef struct gpcl_gpc_half {
  uint64_t corner;
  uint32_t node; /* its depth, and above that whether it has several points */
  uint32_t end;  /* of its points, when encoding */
} gpcl_gpc_half;

typedef struct gpcl_gpc_walk {
  uint64_t corner; /* of the node */
  uint32_t depth;
  uint32_t many;    /* 1 if the node has several points */
  uint32_t stacked; /* the halves on the stack */
} gpcl_gpc_walk;

/* seen[depth] describes the last node at that depth: its position along the axis, above four bits
 * that are ready to be added to a context. Those are 4 if only its low half had points, 8 if only
 * its high half, and 12 + 2 if both. */
#define GPCL_GPC_UNSEEN 0xFFFFFFF0u
#define GPCL_GPC_SEEN_BITS 0xEEEE84u /* those bits, a hexadecimal digit for each symbol */

GPCL_RULE void gpcl_gpc_clear_seen(uint32_t *seen, const gpcl_gpc_space *space) {
  for (uint32_t depth = 0; depth <= gpcl_gpc_full_depth(space); depth++)
    seen[depth] = GPCL_GPC_UNSEEN;
}

GPCL_RULE uint32_t gpcl_gpc_along(const gpcl_gpc_walk *walk, GPCL_GLOBAL const gpcl_gpc_depth *at) {
  return (uint32_t)(walk->corner >> at->above_shift) & at->above;
}

GPCL_RULE uint32_t gpcl_gpc_node_context(const gpcl_gpc_walk *walk,
                                         GPCL_GLOBAL const gpcl_gpc_depth *at,
                                         const uint32_t *seen) {
  const uint32_t along = gpcl_gpc_along(walk, at), last = seen[walk->depth];
  const uint32_t in_line = 0 - (uint32_t)(last >> 4 == along);
  return at->context + (last & 12) + (seen[at->ancestor] & 2) + (along & (at->ancestor > 0)) +
         (in_line & 12);
}

/* Goes to the node's first half that has points, and stacks the other if it has any. */
GPCL_RULE void gpcl_gpc_descend(gpcl_gpc_walk *walk, GPCL_GLOBAL const gpcl_gpc_depth *at,
                                uint32_t symbol, uint32_t *seen, gpcl_gpc_half *halves) {
  enum { FIRST_HAS_MANY = 0x2B }; /* a bit for each symbol */
  seen[walk->depth] = gpcl_gpc_along(walk, at) << 4 | (GPCL_GPC_SEEN_BITS >> 4 * symbol & 15);
  walk->depth--;
  halves[walk->stacked].corner = walk->corner | at->bit;
  halves[walk->stacked].node = walk->depth | symbol >> 2 << GPCL_GPC_DEPTH_BITS;
  walk->stacked += symbol >= GPCL_GPC_BOTH;
  walk->corner |= at->bit & (0 - (uint64_t)(symbol == GPCL_GPC_HIGH_ONLY));
  walk->many = FIRST_HAS_MANY >> symbol & 1;
}

GPCL_RULE void gpcl_gpc_resume(gpcl_gpc_walk *walk, const gpcl_gpc_half *halves) {
  walk->stacked--;
  walk->corner = halves[walk->stacked].corner;
  walk->depth = halves[walk->stacked].node & gpcl_low_mask(GPCL_GPC_DEPTH_BITS);
  walk->many = halves[walk->stacked].node >> GPCL_GPC_DEPTH_BITS;
}

/* The first of the sorted cells that has `bit` set. The first cell must lack it, and the last have
 * it. */
GPCL_RULE uint32_t gpcl_gpc_find_half(GPCL_GLOBAL const uint64_t *cells, uint32_t begin,
                                      uint32_t end, uint64_t bit) {
  for (uint32_t left = end - begin - 1; left > 1; left -= left / 2)
    begin += left / 2 & (0 - (uint32_t)((cells[begin + left / 2] & bit) == 0));
  return begin + 1;
}

/* A node has at least two points, so a point accounts for half a token at each depth. Its leaf or
 * its repeats take at most 5, and the block's first corner at most 8. */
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
  gpcl_gpc_clear_seen(seen, space);
  gpcl_gpc_leaf leaf = {0, depths, 0, {0, 0, 0}};
  for (uint32_t begin = 0, end = count, recent = 0;; begin = end, end = halves[walk.stacked].end) {
    const uint64_t first = cells[begin];
    while (walk.many * walk.depth > 0) {
      GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
      uint32_t symbol = (first & at->bit) != 0;
      if ((first ^ cells[end - 1]) & at->bit) {
        const uint32_t middle = gpcl_gpc_find_half(cells, begin, end, at->bit);
        symbol = GPCL_GPC_BOTH + (middle - begin > 1) + 2 * (end - middle > 1);
        halves[walk.stacked].end = end;
        end = middle;
      }
      const uint32_t context = gpcl_gpc_node_context(&walk, at, seen);
      gpcl_gpc_descend(&walk, at, symbol, seen, halves);
      gpcl_put_symbol(writer, context, symbol);
    }
    if (begin > 0)
      gpcl_gpc_put_height(writer, &history, space, &leaf, cells[begin - 1]);
    if (walk.many)
      gpcl_put_number(writer, GPCL_GPC_FIRST_REPEAT_CONTEXT, &recent, end - begin - 2);
    GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
    leaf = gpcl_gpc_open_leaf(&history, space,
                              gpcl_gpc_put_xy(writer, &history, walk.corner, at, first), at);
    if (!walk.stacked)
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
  gpcl_gpc_walk walk = {0, gpcl_get_short_bits(reader, GPCL_GPC_DEPTH_BITS), 1, 0};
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
  gpcl_gpc_clear_seen(seen, space);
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
      const uint64_t more = gpcl_get_number(reader, GPCL_GPC_FIRST_REPEAT_CONTEXT, &recent);
      if (more >= count - done - 1)
        return false;
      for (uint32_t i = 0; i <= (uint32_t)more; i++)
        cells[done++] = walk.corner;
    }
    GPCL_GLOBAL const gpcl_gpc_depth *at = &depths[walk.depth];
    leaf =
        gpcl_gpc_open_leaf(&history, space, gpcl_gpc_get_xy(reader, &history, walk.corner, at), at);
    if (++done == count || !walk.stacked)
      break;
    gpcl_gpc_resume(&walk, halves);
  }
  cells[done - 1] = gpcl_gpc_get_height(reader, &history, space, &leaf);
  return done == count && !walk.stacked;
}

#endif
