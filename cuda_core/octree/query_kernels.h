/* Kernels that find a position's leaf and point, and the points in a box. */
#ifndef GPCL_OCTREE_QUERY_KERNELS_H
#define GPCL_OCTREE_QUERY_KERNELS_H

#include "octree/layout.h"

#define GPCL_OCTREE_QUERY_KERNELS(X)                                                               \
  X(octree_find_position, 6)                                                                       \
  X(octree_search_box, 5)

typedef struct gpcl_octree_find_position_args {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint32_t *names; /* NULL: each entry is its own index */
  GPCL_GLOBAL const uint8_t *queries;
  GPCL_GLOBAL uint32_t *leaves; /* either may be NULL */
  GPCL_GLOBAL uint32_t *indices;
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
    inside &= (key >= gpcl_octree_order(args->cube.low[axis], wide)) &
              (key <= gpcl_octree_order(args->cube.high[axis], wide));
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

/* A query on a split's plane tries the left side first, where the earlier entries are. In place of
 * a stack, the next descent passes over the slots that are `done`. */
GPCL_RULE uint32_t gpcl_octree_search_kd(const gpcl_octree_find_position_args *args,
                                         const gpcl_spot *query, gpcl_kd_range root, bool wide) {
  for (uint32_t done = root.begin;;) {
    gpcl_kd_range range = root;
    uint32_t untried = 0;
    for (uint32_t middle = gpcl_kd_middle(range); middle; middle = gpcl_kd_middle(range)) {
      const uint32_t split = middle / GPCL_FAN, axis = args->data[args->layout.axes + split];
      const uint64_t plane =
          gpcl_octree_order(gpcl_real_at(args->data + args->layout.planes, split, wide), wide);
      const uint64_t key = gpcl_octree_order(query->bits[axis], wide);
      const bool goes_left = (key <= plane) & (done < middle);
      untried = goes_left & (key == plane) ? middle : untried;
      range.begin = goes_left ? range.begin : middle;
      range.end = goes_left ? middle : range.end;
    }
    const uint32_t entry =
        gpcl_octree_match(args->tree + gpcl_leaf_offset(range.begin / GPCL_FAN, wide), query, wide);
    if (entry != GPCL_NONE || !untried)
      return entry;
    done = untried;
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
  if (!args->indices)
    return;
  uint32_t entry = GPCL_NONE;
  if (leaf != GPCL_NONE) {
    GPCL_GLOBAL const uint32_t *begin =
        GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.begin);
    const gpcl_kd_range range = {begin[leaf], begin[leaf + 1]};
    entry = args->flat_leaves ? gpcl_octree_scan_leaf(args, &query, range, wide)
                              : gpcl_octree_search_kd(args, &query, range, wide);
  }
  args->indices[i] = args->names && entry != GPCL_NONE ? args->names[entry] : entry;
}

GPCL_RULE void gpcl_octree_find_position(uint32_t i, const gpcl_octree_find_position_args *args) {
  if (args->cube.wide)
    gpcl_octree_answer(i, args, true);
  else
    gpcl_octree_answer(i, args, false);
}

/* An item serves one box in one part of the slots, so that a few large boxes still fill a GPU. */
typedef struct gpcl_octree_search_box_args {
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint64_t *bounds; /* six order keys for each box */
  GPCL_GLOBAL uint32_t *places; /* for each item: its count; with `entries`, its first place */
  GPCL_GLOBAL uint32_t *entries;
  GPCL_GLOBAL uint32_t *rows; /* the box of each entry */
  gpcl_tree_shape shape;
  uint32_t parts;
  uint32_t blocks; /* in a part */
} gpcl_octree_search_box_args;

/* Whether the box meets a lane of a block, or with `high_rows` of a group. */
GPCL_RULE bool gpcl_octree_meets(GPCL_GLOBAL const uint64_t *bounds,
                                 GPCL_GLOBAL const uint8_t *members, uint32_t lane,
                                 uint32_t high_rows, bool wide) {
  for (uint32_t axis = 0; axis < 3; axis++) {
    const uint32_t low = axis * GPCL_FAN + lane, high = low + high_rows * GPCL_FAN;
    if (gpcl_octree_order(gpcl_real_at(members, low, wide), wide) > bounds[3 + axis] ||
        gpcl_octree_order(gpcl_real_at(members, high, wide), wide) < bounds[axis])
      return false;
  }
  return true;
}

/* Goes through the blocks in order, and leaps over each node of the search tree that it misses. */
GPCL_RULE void gpcl_octree_search_box(uint32_t i, const gpcl_octree_search_box_args *args) {
  const bool wide = args->shape.wide;
  const gpcl_tree tree = {args->tree, args->shape};
  const uint32_t box = i / args->parts, first = i % args->parts * args->blocks;
  const uint32_t end = GPCL_MIN(first + args->blocks, args->shape.leaves);
  GPCL_GLOBAL const uint64_t *bounds = args->bounds + 6 * (uint64_t)box;
  uint32_t place = args->entries ? args->places[i] : 0, level = args->shape.levels - 1;
  for (uint32_t block = first; block < end;) {
    const uint32_t node = block >> GPCL_FAN_BITS * level;
    const bool meets = gpcl_octree_meets(bounds, gpcl_group_at(&tree, level, node / GPCL_FAN, wide),
                                         node % GPCL_FAN, 3, wide);
    if (meets && level > 0) {
      level--;
      continue;
    }
    GPCL_GLOBAL const uint8_t *members = gpcl_leaf_at(&tree, block, wide);
    for (uint32_t lane = 0; meets && lane < GPCL_FAN; lane++) {
      if (!gpcl_octree_meets(bounds, members, lane, 0, wide))
        continue;
      if (args->entries) {
        args->entries[place] = gpcl_leaf_entry(members, lane, wide);
        args->rows[place] = box;
      }
      place++;
    }
    block = (node + 1) << GPCL_FAN_BITS * level;
    level += (node + 1) % GPCL_FAN == 0 && level + 1 < args->shape.levels;
  }
  if (!args->entries)
    args->places[i] = place;
}

#endif
