/* The kernel that finds a position's leaf, block and point. */
#ifndef GPCL_OCTREE_LOCATE_KERNELS_H
#define GPCL_OCTREE_LOCATE_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"

#define GPCL_OCTREE_LOCATE_KERNELS(X) X(octree_find_position, 7)
GPCL_OCTREE_LOCATE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_octree_find_position_args {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint32_t *names; /* NULL: each entry is its own index */
  GPCL_GLOBAL const uint8_t *queries;
  GPCL_GLOBAL uint32_t *leaves; /* unwanted results are NULL */
  GPCL_GLOBAL uint32_t *indices;
  GPCL_GLOBAL uint32_t *homes; /* the block whose k-d cell holds the query */
  gpcl_octree_layout layout;
  gpcl_octree_cube cube;
  gpcl_layout query_layout;
  uint32_t flat_leaves;
} gpcl_octree_find_position_args;

/* An absent query's NaNs order after every bound. */
GPCL_RULE uint32_t gpcl_octree_leaf_of(const gpcl_octree_find_position_args *args,
                                       const gpcl_spot *query, bool wide) {
  bool inside = true;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t key = gpcl_octree_order(query->bits[axis], wide);
    const uint64_t low = gpcl_octree_order(args->cube.low[axis], wide);
    const uint64_t high = gpcl_octree_order(args->cube.high[axis], wide);
    inside &= (key >= low) & (key <= high);
  }
  if (!inside)
    return GPCL_NONE;
  uint32_t node;
  gpcl_octree_descend(args->data, &args->layout, gpcl_octree_key_of(&args->cube, query, wide),
                      args->cube.depth, &node);
  return GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.leaves)[node];
}

/* The earliest entry of a block at the query's position. Equal positions share a leaf, so the
 * lanes of other leaves do no harm, and the CPU's compiler can use vector instructions. */
GPCL_RULE uint32_t gpcl_octree_match(GPCL_GLOBAL const uint8_t *block, const gpcl_spot *query,
                                     bool wide) {
  uint32_t earliest = GPCL_NONE;
  for (uint64_t lane = 0; lane < GPCL_FAN; lane++) {
    uint32_t differing = 0;
    GPCL_UNROLL
    for (uint64_t axis = 0; axis < 3; axis++) {
      const uint64_t bits = gpcl_real_at(block, axis * GPCL_FAN + lane, wide);
      differing |= wide ? bits != query->bits[axis] : (uint32_t)bits ^ (uint32_t)query->bits[axis];
    }
    const uint32_t entry = GPCL_OCTREE_PART(
        const uint32_t, block, 0)[gpcl_word_place(GPCL_LEAF_REAL_ROWS, 0, 0, wide) + lane];
    const uint32_t candidate = entry | (0u - (uint32_t)(differing != 0));
    earliest = GPCL_MIN(earliest, candidate);
  }
  return earliest;
}

/* The first block after the slots that are `done` whose cell holds the query. `*untried` becomes
 * the last split that had the query on its plane and was passed on the left, or 0. */
GPCL_RULE uint32_t gpcl_octree_descend_kd(const gpcl_octree_find_position_args *args,
                                          const gpcl_spot *query, gpcl_kd_range range,
                                          uint32_t done, uint32_t *untried, bool wide) {
  *untried = 0;
  for (uint32_t middle = gpcl_kd_middle(range); middle; middle = gpcl_kd_middle(range)) {
    const uint32_t split = middle / GPCL_FAN, axis = args->data[args->layout.axes + split];
    const uint64_t plane =
        gpcl_octree_order(gpcl_real_at(args->data + args->layout.planes, split, wide), wide);
    const uint64_t key = gpcl_octree_order(query->bits[axis], wide);
    const bool goes_left = (key <= plane) & (done < middle);
    *untried = (goes_left & (key == plane)) ? middle : *untried;
    range.begin = goes_left ? range.begin : middle;
    range.end = goes_left ? middle : range.end;
  }
  return range.begin / GPCL_FAN;
}

/* A query on a split's plane tries the left side first, where the earlier entries are. */
GPCL_RULE uint32_t gpcl_octree_search_kd(const gpcl_octree_find_position_args *args,
                                         const gpcl_spot *query, gpcl_kd_range root, bool wide) {
  for (uint32_t untried = 0;;) {
    const uint32_t block = gpcl_octree_descend_kd(args, query, root, untried, &untried, wide);
    const uint32_t entry =
        gpcl_octree_match(args->tree + gpcl_leaf_offset(block, wide), query, wide);
    if (entry != GPCL_NONE || !untried)
      return entry;
  }
}

GPCL_RULE uint32_t gpcl_octree_scan_leaf(const gpcl_octree_find_position_args *args,
                                         const gpcl_spot *query, gpcl_kd_range leaf, bool wide) {
  uint32_t entry = GPCL_NONE;
  for (uint32_t block = leaf.begin / GPCL_FAN; entry == GPCL_NONE && block * GPCL_FAN < leaf.end;
       block++)
    entry = gpcl_octree_match(args->tree + gpcl_leaf_offset(block, wide), query, wide);
  return entry;
}

GPCL_RULE void gpcl_octree_answer(uint32_t i, const gpcl_octree_find_position_args *args,
                                  bool wide) {
  const gpcl_spot query = gpcl_read_spot(args->queries, 0, &args->query_layout, i, wide);
  const uint32_t leaf = gpcl_octree_leaf_of(args, &query, wide);
  if (args->leaves)
    args->leaves[i] = leaf;
  uint32_t entry = GPCL_NONE, home = GPCL_NONE, untried;
  if (leaf != GPCL_NONE) {
    GPCL_GLOBAL const uint32_t *begin =
        GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.begin);
    const gpcl_kd_range range = {begin[leaf], begin[leaf + 1]};
    if (args->homes)
      home = args->flat_leaves ? range.begin / GPCL_FAN
                               : gpcl_octree_descend_kd(args, &query, range, 0, &untried, wide);
    if (args->indices)
      entry = args->flat_leaves ? gpcl_octree_scan_leaf(args, &query, range, wide)
                                : gpcl_octree_search_kd(args, &query, range, wide);
  }
  if (args->homes)
    args->homes[i] = home;
  if (args->indices)
    args->indices[i] = args->names && entry != GPCL_NONE ? args->names[entry] : entry;
}

GPCL_RULE void gpcl_octree_find_position(uint32_t i, const gpcl_octree_find_position_args *args) {
  if (args->cube.wide)
    gpcl_octree_answer(i, args, true);
  else
    gpcl_octree_answer(i, args, false);
}

#endif
