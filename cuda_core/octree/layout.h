/* An octree's nodes and splits, as one block of bytes with no pointers. Its points lie apart, in a
 * search tree (neighbours/tree.h), leaf after leaf; a "slot" is a place among them.
 *
 * A leaf's k-d tree is implicit: gpcl_kd_middle() says where a range of slots splits. Ranges split
 * only between blocks of GPCL_FAN slots, so a block's number names the split before it. */
#ifndef GPCL_OCTREE_LAYOUT_H
#define GPCL_OCTREE_LAYOUT_H

#include "common/morton.h"
#include "neighbours/tree.h"

/* The head has the first node of each level, and of two more as if they existed. */
#define GPCL_OCTREE_HEAD_WORDS 32u

typedef struct gpcl_octree_cube {
  uint64_t low[3]; /* the bits of reals */
  uint64_t high[3];
  uint64_t scale; /* cells for each half unit */
  uint32_t depth;
  uint32_t wide;
} gpcl_octree_cube;

/* Where each array starts, in bytes. */
typedef struct gpcl_octree_layout {
  uint64_t keys;   /* for each node */
  uint64_t planes; /* a real for each split */
  uint64_t labels; /* for each node */
  uint64_t leaves; /* for each node: its number as a leaf, or GPCL_NONE */
  uint64_t begin;  /* for each leaf its first slot, then the end of the last */
  uint64_t axes;   /* a byte for each split */
} gpcl_octree_layout;

#define GPCL_OCTREE_PART(type, data, offset) ((GPCL_GLOBAL type *)((data) + (offset)))

/* Coordinates are halved first, so that no difference overflows. */
GPCL_RULE uint32_t gpcl_octree_cell(const gpcl_octree_cube *cube, uint64_t bits, int axis,
                                    bool wide) {
  const uint32_t last = (1u << cube->depth) - 1;
#if GPCL_HAS_DOUBLE
  if (wide) {
    const double place = (gpcl_as_double(bits) * 0.5 - gpcl_as_double(cube->low[axis]) * 0.5) *
                         gpcl_as_double(cube->scale);
    return (uint32_t)(int32_t)GPCL_MIN(place, (double)last);
  }
#endif
  const float place = (gpcl_as_float(bits) * 0.5f - gpcl_as_float(cube->low[axis]) * 0.5f) *
                      gpcl_as_float(cube->scale);
  return (uint32_t)(int32_t)GPCL_MIN(place, (float)last);
}

/* In the last level, for a spot in the cube. */
GPCL_RULE uint64_t gpcl_octree_key_of(const gpcl_octree_cube *cube, const gpcl_spot *spot,
                                      bool wide) {
  return gpcl_morton_code(gpcl_octree_cell(cube, spot->bits[0], 0, wide),
                          gpcl_octree_cell(cube, spot->bits[1], 1, wide),
                          gpcl_octree_cell(cube, spot->bits[2], 2, wide));
}

GPCL_RULE uint64_t gpcl_octree_order(uint64_t bits, bool wide) {
  return gpcl_order_key(bits, gpcl_real_size(wide), GPCL_REAL);
}

/* A node, counted over all levels. */
typedef struct gpcl_octree_place {
  uint32_t node;
  uint32_t level;
} gpcl_octree_place;

/* Follows a key of `level` from the root, until that level or an empty node. `*above` becomes the
 * last non-empty node on the way, or the root. */
GPCL_RULE gpcl_octree_place gpcl_octree_descend(GPCL_GLOBAL const uint8_t *data,
                                                const gpcl_octree_layout *layout, uint64_t key,
                                                uint32_t level, uint32_t *above) {
  GPCL_GLOBAL const uint32_t *first = GPCL_OCTREE_PART(const uint32_t, data, 0);
  GPCL_GLOBAL const uint32_t *labels = GPCL_OCTREE_PART(const uint32_t, data, layout->labels);
  gpcl_octree_place at = {0, 0};
  *above = 0;
  for (uint32_t label = labels[0]; label; label = labels[at.node]) {
    *above = at.node;
    if (at.level == level)
      break;
    at.level++;
    at.node = first[at.level] + 8 * (label - 1) + (uint32_t)(key >> 3 * (level - at.level) & 7);
  }
  return at;
}

/* A split leaves at most three quarters of 2^30 slots, but for the last two. */
#define GPCL_KD_MOST_HEIGHT 64

typedef struct gpcl_kd_range {
  uint32_t begin;
  uint32_t end;
} gpcl_kd_range;

/* 0 for a range within one block. Otherwise the roundest slot in its middle half, which keeps the
 * tree balanced and lets its nodes coincide with the search tree's boxes. */
GPCL_RULE uint32_t gpcl_kd_middle(gpcl_kd_range range) {
  const uint32_t quarter = (range.end - range.begin) / 4;
  uint32_t low = range.begin + quarter, high = range.end - 1 - quarter;
  if ((low ^ high) < GPCL_FAN) {
    low = range.begin;
    high = range.end - 1;
  }
  return (low ^ high) < GPCL_FAN ? 0 : high & ~0u << (63 - gpcl_leading_zeros(low ^ high));
}

/* Narrows the range to the side that holds `slot`. False if it does not split. */
GPCL_RULE bool gpcl_kd_step(gpcl_kd_range *range, uint32_t slot) {
  const uint32_t middle = gpcl_kd_middle(*range);
  if (middle && slot < middle)
    range->end = middle;
  else if (middle)
    range->begin = middle;
  return middle != 0;
}

#endif
