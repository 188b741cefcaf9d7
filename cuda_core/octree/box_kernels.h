/* The kernel that finds the points in a box. */
#ifndef GPCL_OCTREE_BOX_KERNELS_H
#define GPCL_OCTREE_BOX_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"

#define GPCL_OCTREE_BOX_KERNELS(X)                                                                 \
  X(octree_search_box, 5)                                                                          \
  X(octree_describe_box, 3)
GPCL_OCTREE_BOX_KERNELS(GPCL_DECLARE_KERNEL)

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
