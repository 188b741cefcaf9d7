/* The kernel that finds the points in a box. */
#ifndef GPCL_OCTREE_BOX_KERNELS_H
#define GPCL_OCTREE_BOX_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"

#define GPCL_OCTREE_BOX_KERNELS(X)                                                                 \
  X(octree_search_box, 5)                                                                          \
  X(octree_describe_box, 3)
GPCL_OCTREE_BOX_KERNELS(GPCL_DECLARE_KERNEL)

/* An item searches one part of the blocks for one box, so that even a few large boxes fill a GPU.
 * The kernel runs twice: without `entries` to count, and with them to list. */
typedef struct gpcl_octree_search_box_args {
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint64_t *bounds; /* six order keys for each box */
  GPCL_GLOBAL uint32_t *offsets; /* for each item: gets its count, or gives where its list starts */
  GPCL_GLOBAL uint32_t *entries;
  GPCL_GLOBAL uint32_t *rows; /* the box of each entry */
  gpcl_tree_shape shape;
  uint32_t parts;
  uint32_t blocks; /* in a part */
} gpcl_octree_search_box_args;

/* True if the box overlaps one member: a point of a block if `high_rows` is 0, or a box of a branch
 * if it is 3. */
GPCL_RULE bool gpcl_octree_overlaps(GPCL_GLOBAL const uint64_t *bounds,
                                    GPCL_GLOBAL const uint8_t *members, uint32_t lane,
                                    uint32_t high_rows, bool is_double) {
  for (uint32_t axis = 0; axis < 3; axis++) {
    const uint32_t low = axis * GPCL_FANOUT + lane, high = low + high_rows * GPCL_FANOUT;
    if (gpcl_octree_order_key(gpcl_real_at(members, low, is_double), is_double) >
            bounds[3 + axis] ||
        gpcl_octree_order_key(gpcl_real_at(members, high, is_double), is_double) < bounds[axis])
      return false;
  }
  return true;
}

/* A traversal with no stack. It goes through the blocks in order, and skips all those under any
 * node of the search tree that the box misses. */
GPCL_RULE void gpcl_octree_search_box(uint32_t i, const gpcl_octree_search_box_args *args) {
  const bool is_double = args->shape.is_double;
  const gpcl_tree tree = {args->tree, args->shape};
  const uint32_t box = i / args->parts, first = i % args->parts * args->blocks;
  const uint32_t end = GPCL_MIN(first + args->blocks, args->shape.leaves);
  GPCL_GLOBAL const uint64_t *bounds = args->bounds + 6 * (uint64_t)box;
  uint32_t offset = args->entries ? args->offsets[i] : 0, level = args->shape.levels - 1;
  for (uint32_t block = first; block < end;) {
    const uint32_t node = block >> GPCL_FANOUT_BITS * level;
    const bool overlaps =
        gpcl_octree_overlaps(bounds, gpcl_branch_at(&tree, level, node / GPCL_FANOUT, is_double),
                             node % GPCL_FANOUT, 3, is_double);
    if (overlaps && level > 0) {
      level--;
      continue;
    }
    GPCL_GLOBAL const uint8_t *members = gpcl_leaf_at(&tree, block, is_double);
    for (uint32_t lane = 0; overlaps && lane < GPCL_FANOUT; lane++) {
      if (!gpcl_octree_overlaps(bounds, members, lane, 0, is_double))
        continue;
      if (args->entries) {
        args->entries[offset] = gpcl_leaf_entry(members, lane, is_double);
        args->rows[offset] = box;
      }
      offset++;
    }
    block = (node + 1) << GPCL_FANOUT_BITS * level;
    level += (node + 1) % GPCL_FANOUT == 0 && level + 1 < args->shape.levels;
  }
  if (!args->entries)
    args->offsets[i] = offset;
}

typedef struct gpcl_octree_describe_box_args {
  GPCL_GLOBAL const uint32_t *offsets; /* where each item's points start, then the total */
  GPCL_GLOBAL uint32_t *counts;        /* may be NULL, as may the next */
  GPCL_GLOBAL uint32_t *begin;
  uint32_t parts;
} gpcl_octree_describe_box_args;

GPCL_RULE void gpcl_octree_describe_box(uint32_t box, const gpcl_octree_describe_box_args *args) {
  const uint32_t begin = args->offsets[box * args->parts];
  if (args->counts)
    args->counts[box] = args->offsets[(box + 1) * args->parts] - begin;
  if (args->begin)
    args->begin[box] = begin;
}

#endif
