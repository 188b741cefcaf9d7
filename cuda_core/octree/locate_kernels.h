/* Looking up a position: down the octree's labels to its leaf, and then down that leaf's k-d planes
 * to its block and point. */
#ifndef GPCL_OCTREE_LOCATE_KERNELS_H
#define GPCL_OCTREE_LOCATE_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"

#define GPCL_OCTREE_LOCATE_KERNELS(X) X(octree_find_position, 7)
GPCL_OCTREE_LOCATE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_octree_find_position_args {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint32_t *index_of_entry; /* NULL: each entry is its own index */
  GPCL_GLOBAL const uint8_t *queries;
  GPCL_GLOBAL uint32_t *leaves; /* unwanted results are NULL */
  GPCL_GLOBAL uint32_t *indices;
  GPCL_GLOBAL uint32_t *start_leaves; /* the block whose k-d cell holds the query */
  gpcl_octree_layout layout;
  gpcl_octree_cube cube;
  gpcl_layout query_layout;
  uint32_t flat_leaves;
} gpcl_octree_find_position_args;

/* GPCL_NONE for a query in no leaf. An invalid query's NaNs order above every bound. */
GPCL_RULE uint32_t gpcl_octree_leaf_of(const gpcl_octree_find_position_args *args,
                                       const gpcl_tree_point *query, bool is_double) {
  bool inside = true;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t key = gpcl_octree_order_key(query->bits[axis], is_double);
    const uint64_t low = gpcl_octree_order_key(args->cube.low[axis], is_double);
    const uint64_t high = gpcl_octree_order_key(args->cube.high[axis], is_double);
    inside &= (key >= low) & (key <= high);
  }
  if (!inside)
    return GPCL_NONE;
  uint32_t node;
  gpcl_octree_descend(args->data, &args->layout, gpcl_octree_key_of(&args->cube, query, is_double),
                      args->cube.depth, &node);
  return GPCL_OCTREE_ARRAY(const uint32_t, args->data, args->layout.leaves)[node];
}

/* The lowest entry in a block with exactly the query's position, or GPCL_NONE. Equal positions
 * share a leaf, so it is safe to test all 32 lanes, even those of other leaves. That lets the CPU's
 * compiler vectorise the loop. */
GPCL_RULE uint32_t gpcl_octree_match(GPCL_GLOBAL const uint8_t *block, const gpcl_tree_point *query,
                                     bool is_double) {
  uint32_t min_entry = GPCL_NONE;
  for (uint64_t lane = 0; lane < GPCL_FANOUT; lane++) {
    uint32_t differing = 0;
    GPCL_UNROLL
    for (uint64_t axis = 0; axis < 3; axis++) {
      const uint64_t bits = gpcl_real_at(block, axis * GPCL_FANOUT + lane, is_double);
      differing |=
          is_double ? bits != query->bits[axis] : (uint32_t)bits ^ (uint32_t)query->bits[axis];
    }
    const uint32_t entry = GPCL_OCTREE_ARRAY(
        const uint32_t, block, 0)[gpcl_word_offset(GPCL_LEAF_REAL_ROWS, 0, 0, is_double) + lane];
    const uint32_t candidate = entry | (0u - (uint32_t)(differing != 0));
    min_entry = GPCL_MIN(min_entry, candidate);
  }
  return min_entry;
}

/* The first block, from slot `done` on, whose k-d cell contains the query. A query on a plane is in
 * the cells on both sides, and goes left. `*untried` becomes the last split where it did so, or
 * 0. */
GPCL_RULE uint32_t gpcl_octree_descend_kd(const gpcl_octree_find_position_args *args,
                                          const gpcl_tree_point *query, gpcl_kd_range range,
                                          uint32_t done, uint32_t *untried, bool is_double) {
  *untried = 0;
  for (uint32_t middle = gpcl_kd_middle(range); middle; middle = gpcl_kd_middle(range)) {
    const uint32_t split = middle / GPCL_FANOUT, axis = args->data[args->layout.axes + split];
    const uint64_t plane = gpcl_octree_order_key(
        gpcl_real_at(args->data + args->layout.planes, split, is_double), is_double);
    const uint64_t key = gpcl_octree_order_key(query->bits[axis], is_double);
    const bool goes_left = (key <= plane) & (done < middle);
    *untried = (goes_left & (key == plane)) ? middle : *untried;
    range.begin = goes_left ? range.begin : middle;
    range.end = goes_left ? middle : range.end;
  }
  return range.begin / GPCL_FANOUT;
}

/* Tries every block that may hold the query, from left to right, because lower entries are on the
 * left. */
GPCL_RULE uint32_t gpcl_octree_search_kd(const gpcl_octree_find_position_args *args,
                                         const gpcl_tree_point *query, gpcl_kd_range root,
                                         bool is_double) {
  for (uint32_t untried = 0;;) {
    const uint32_t block = gpcl_octree_descend_kd(args, query, root, untried, &untried, is_double);
    const uint32_t entry =
        gpcl_octree_match(args->tree + gpcl_leaf_offset(block, is_double), query, is_double);
    if (entry != GPCL_NONE || !untried)
      return entry;
  }
}

GPCL_RULE uint32_t gpcl_octree_scan_leaf(const gpcl_octree_find_position_args *args,
                                         const gpcl_tree_point *query, gpcl_kd_range leaf,
                                         bool is_double) {
  uint32_t entry = GPCL_NONE;
  for (uint32_t block = leaf.begin / GPCL_FANOUT;
       entry == GPCL_NONE && block * GPCL_FANOUT < leaf.end; block++)
    entry = gpcl_octree_match(args->tree + gpcl_leaf_offset(block, is_double), query, is_double);
  return entry;
}

GPCL_RULE void gpcl_octree_look_up(uint32_t i, const gpcl_octree_find_position_args *args,
                                   bool is_double) {
  const gpcl_tree_point query =
      gpcl_read_tree_point(args->queries, 0, &args->query_layout, i, is_double);
  const uint32_t leaf = gpcl_octree_leaf_of(args, &query, is_double);
  if (args->leaves)
    args->leaves[i] = leaf;
  uint32_t entry = GPCL_NONE, start_leaf = GPCL_NONE, untried;
  if (leaf != GPCL_NONE) {
    GPCL_GLOBAL const uint32_t *begin =
        GPCL_OCTREE_ARRAY(const uint32_t, args->data, args->layout.begin);
    const gpcl_kd_range range = {begin[leaf], begin[leaf + 1]};
    if (args->start_leaves)
      start_leaf = args->flat_leaves
                       ? range.begin / GPCL_FANOUT
                       : gpcl_octree_descend_kd(args, &query, range, 0, &untried, is_double);
    if (args->indices)
      entry = args->flat_leaves ? gpcl_octree_scan_leaf(args, &query, range, is_double)
                                : gpcl_octree_search_kd(args, &query, range, is_double);
  }
  if (args->start_leaves)
    args->start_leaves[i] = start_leaf;
  if (args->indices)
    args->indices[i] =
        args->index_of_entry && entry != GPCL_NONE ? args->index_of_entry[entry] : entry;
}

GPCL_RULE void gpcl_octree_find_position(uint32_t i, const gpcl_octree_find_position_args *args) {
  if (args->cube.is_double)
    gpcl_octree_look_up(i, args, true);
  else
    gpcl_octree_look_up(i, args, false);
}

#endif
