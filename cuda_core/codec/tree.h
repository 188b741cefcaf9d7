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

/* A node's depth is the number of its cell's bits that are still free. */
typedef struct gpcl_gpc_depth {
  uint64_t free_mask;
  uint32_t free_bits; /* a byte for each axis */
  uint32_t place;     /* of the bit that the node splits on, in the cell */
  uint32_t above;     /* masks that axis's bits above it, once they are shifted down */
  uint32_t context;
  uint32_t ancestry; /* 1 if the last split on the axis is part of the context, else 0 */
  uint32_t unused;
} gpcl_gpc_depth;

typedef struct gpcl_gpc_walk {
  uint64_t corner;       /* of the node */
  uint64_t forks;        /* the bits of the corner at which both halves had points */
  uint64_t waiting;      /* a bit for the depth of each high half still to visit */
  uint64_t waiting_many; /* and whether that has several points */
  uint32_t depth;
  uint32_t many;
} gpcl_gpc_walk;

/* `seen` holds, for each depth, its last node's place along the axis and 1 + which halves it had.
 * That node is most often a neighbour, on the same surface. */
GPCL_RULE uint32_t gpcl_gpc_node_context(const gpcl_gpc_walk *walk, const gpcl_gpc_depth *at,
                                         uint32_t seen, uint32_t *along) {
  *along = (uint32_t)(walk->corner >> (at->place + 1)) & at->above;
  const uint32_t halves = seen & 3, in_line = (uint32_t)(seen >> 2 == *along) & (halves > 0);
  const uint32_t forked = (uint32_t)(walk->forks >> (at->place + 1)) & at->above & at->ancestry;
  return at->context + (halves + 3 * in_line) * 4 + 2 * forked + (*along & at->ancestry);
}

GPCL_RULE uint32_t gpcl_gpc_sighting(uint32_t along, uint32_t symbol) {
  return along << 2 | (GPCL_MIN(symbol, (uint32_t)GPCL_GPC_BOTH) + 1);
}

/* Goes to the node's first half that has points. */
GPCL_RULE void gpcl_gpc_descend(gpcl_gpc_walk *walk, uint32_t place, uint32_t symbol) {
  const uint64_t both = symbol >= GPCL_GPC_BOTH;
  walk->depth--;
  walk->corner |= (uint64_t)(symbol == GPCL_GPC_HIGH_ONLY) << place;
  walk->forks |= both << place;
  walk->waiting |= both << walk->depth;
  walk->waiting_many |= (uint64_t)(symbol >> 2) << walk->depth;
  walk->many = (uint32_t)(both ^ 1) | (symbol & 1);
}

/* Goes to the deepest half that waits. */
GPCL_RULE void gpcl_gpc_resume(gpcl_gpc_walk *walk, GPCL_GLOBAL const gpcl_gpc_depth *depths) {
  const uint64_t bit = walk->waiting & (0 - walk->waiting);
  walk->depth = 63 - gpcl_leading_zeros(bit);
  walk->many = (walk->waiting_many & bit) != 0;
  walk->waiting ^= bit;
  walk->waiting_many &= ~bit;
  const uint64_t free_mask = depths[walk->depth].free_mask;
  walk->corner = (walk->corner | depths[walk->depth + 1].free_mask) & ~free_mask;
  walk->forks &= ~free_mask;
}

GPCL_RULE uint32_t gpcl_gpc_free_bits(uint32_t free_bits, int axis) {
  return free_bits >> 8 * axis & 0xFF;
}

/* The first of the sorted cells that has the bit at `place`, given that the last has and the first
 * has not. */
GPCL_RULE uint32_t gpcl_gpc_find_half(GPCL_GLOBAL const uint64_t *cells, uint32_t begin,
                                      uint32_t end, uint32_t place) {
  for (uint32_t left = end - begin - 1; left > 1; left -= left / 2)
    begin += left / 2 & ((uint32_t)(cells[begin + left / 2] >> place & 1) - 1);
  return begin + 1;
}

/* A point shares each node with another, and pays at most this for its leaf or its repeats. */
#define GPCL_GPC_MOST_TREE_TOKENS(points, depth) ((points) * ((depth) / 2 + 5) + 8)

GPCL_RULE void gpcl_gpc_put_tree(gpcl_token_writer *writer, const gpcl_gpc_space *space,
                                 GPCL_GLOBAL const gpcl_gpc_depth *depths,
                                 GPCL_GLOBAL const uint64_t *cells, uint32_t count) {
  gpcl_gpc_walk walk = {0, 0, 0, 0, 0, 1};
  while ((cells[0] ^ cells[count - 1]) & ~depths[walk.depth].free_mask)
    walk.depth++;
  walk.corner = cells[0] & ~depths[walk.depth].free_mask;
  gpcl_put_bits(writer, walk.depth, GPCL_GPC_DEPTH_BITS);
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t free_bits = gpcl_gpc_free_bits(depths[walk.depth].free_bits, axis);
    gpcl_put_bits(writer, gpcl_gpc_coordinate(walk.corner, axis) >> free_bits,
                  space->axes[axis].bits - free_bits);
  }
  if (walk.depth == 0)
    return;

  gpcl_gpc_history history = {walk.corner, {0, 0, 0, 0}};
  uint32_t seen[GPCL_GPC_MOST_DEPTH + 1], ends[GPCL_GPC_MOST_DEPTH + 1];
  for (uint32_t depth = 0; depth <= walk.depth; depth++)
    seen[depth] = 0;
  uint32_t recent = 0;
  for (uint32_t begin = 0, end = count;; begin = end, end = ends[walk.depth]) {
    const uint64_t first = cells[begin];
    while (walk.many && walk.depth > 0) {
      const gpcl_gpc_depth at = depths[walk.depth];
      uint32_t symbol = (uint32_t)(first >> at.place & 1), along;
      if ((first ^ cells[end - 1]) >> at.place & 1) {
        const uint32_t middle = gpcl_gpc_find_half(cells, begin, end, at.place);
        symbol = GPCL_GPC_BOTH + (middle - begin > 1) + 2 * (end - middle > 1);
        ends[walk.depth - 1] = end;
        end = middle;
      }
      gpcl_put_symbol(writer, gpcl_gpc_node_context(&walk, &at, seen[walk.depth], &along), symbol);
      seen[walk.depth] = gpcl_gpc_sighting(along, symbol);
      gpcl_gpc_descend(&walk, at.place, symbol);
    }
    if (walk.many)
      gpcl_put_number(writer, GPCL_GPC_REPEAT_MODEL, &recent, end - begin - 2);
    gpcl_gpc_put_leaf(writer, GPCL_GPC_LEAF_MODEL, &history, space, walk.corner,
                      depths[walk.depth].free_bits, first);
    if (!walk.waiting)
      return;
    gpcl_gpc_resume(&walk, depths);
  }
}

/* False unless the stream holds exactly `count` points. It takes at most one symbol for each depth
 * to reach a point, so the time is bounded whatever the stream holds. */
GPCL_RULE bool gpcl_gpc_get_tree(gpcl_stream_reader *reader, const gpcl_gpc_space *space,
                                 GPCL_GLOBAL const gpcl_gpc_depth *depths,
                                 GPCL_GLOBAL uint64_t *cells, uint32_t count) {
  gpcl_gpc_walk walk = {0, 0, 0, 0, gpcl_get_piece(reader, GPCL_GPC_DEPTH_BITS), 1};
  if (walk.depth > space->axes[0].bits + space->axes[1].bits + space->axes[2].bits)
    return false;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t free_bits = gpcl_gpc_free_bits(depths[walk.depth].free_bits, axis);
    walk.corner |= gpcl_gpc_on_axis(
        gpcl_get_bits(reader, space->axes[axis].bits - free_bits) << free_bits, axis);
  }
  if (walk.depth == 0) {
    for (uint32_t i = 0; i < count; i++)
      cells[i] = walk.corner;
    return true;
  }

  gpcl_gpc_history history = {walk.corner, {0, 0, 0, 0}};
  uint32_t seen[GPCL_GPC_MOST_DEPTH + 1];
  for (uint32_t depth = 0; depth <= walk.depth; depth++)
    seen[depth] = 0;
  for (uint32_t done = 0, recent = 0; done < count;) {
    while (walk.many && walk.depth > 0) {
      const gpcl_gpc_depth at = depths[walk.depth];
      uint32_t along;
      const uint32_t context = gpcl_gpc_node_context(&walk, &at, seen[walk.depth], &along);
      const uint32_t symbol = gpcl_get_symbol(reader, context, GPCL_GPC_NODE_SYMBOLS);
      seen[walk.depth] = gpcl_gpc_sighting(along, symbol);
      gpcl_gpc_descend(&walk, at.place, symbol);
    }
    if (walk.many) {
      const uint64_t more = gpcl_get_number(reader, GPCL_GPC_REPEAT_MODEL, &recent);
      if (more >= count - done - 1)
        return false;
      for (uint32_t i = 0; i <= (uint32_t)more; i++)
        cells[done++] = walk.corner;
    }
    cells[done++] = gpcl_gpc_get_leaf(reader, GPCL_GPC_LEAF_MODEL, &history, space, walk.corner,
                                      depths[walk.depth].free_bits);
    if (!walk.waiting)
      return done == count;
    gpcl_gpc_resume(&walk, depths);
  }
  return false;
}

#endif
