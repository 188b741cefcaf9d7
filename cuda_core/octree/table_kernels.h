/* Kernels that describe nodes and leaves. Unwanted results are NULL. */
#ifndef GPCL_OCTREE_TABLE_KERNELS_H
#define GPCL_OCTREE_TABLE_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"

#define GPCL_OCTREE_TABLE_KERNELS(X)                                                               \
  X(octree_describe_node, 7)                                                                       \
  X(octree_find_neighbour, 7)                                                                      \
  X(octree_describe_leaf, 4)
GPCL_OCTREE_TABLE_KERNELS(GPCL_DECLARE_KERNEL)

/* The 3 x 3 x 3 cells around a node, itself included. */
#define GPCL_OCTREE_NEIGHBOURS 27u

typedef struct gpcl_octree_level_args {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL uint64_t *keys;
  GPCL_GLOBAL uint32_t *labels;
  GPCL_GLOBAL uint32_t *parents;
  GPCL_GLOBAL uint32_t *children;
  GPCL_GLOBAL uint32_t *leaves;
  GPCL_GLOBAL uint32_t *neighbours;
  gpcl_octree_layout layout;
  uint32_t first; /* the level's first node */
  uint32_t level;
  uint32_t depth;
} gpcl_octree_level_args, gpcl_octree_describe_node_args, gpcl_octree_find_neighbour_args;

/* The number, within `level`, of the node with this key. GPCL_NONE if there is none. */
GPCL_RULE uint32_t gpcl_octree_find_node(const gpcl_octree_level_args *args, uint64_t key,
                                         uint32_t level) {
  uint32_t above;
  const gpcl_octree_position at =
      gpcl_octree_descend(args->data, &args->layout, key, level, &above);
  return at.level == level ? at.node - GPCL_OCTREE_ARRAY(const uint32_t, args->data, 0)[level]
                           : GPCL_NONE;
}

GPCL_RULE void gpcl_octree_describe_node(uint32_t i, const gpcl_octree_describe_node_args *args) {
  const uint32_t node = args->first + i;
  const uint64_t key = GPCL_OCTREE_ARRAY(const uint64_t, args->data, args->layout.keys)[node];
  const uint32_t label = GPCL_OCTREE_ARRAY(const uint32_t, args->data, args->layout.labels)[node];
  if (args->keys)
    args->keys[i] = key;
  if (args->labels)
    args->labels[i] = label;
  if (args->parents)
    args->parents[i] =
        args->level ? gpcl_octree_find_node(args, key >> 3, args->level - 1) : GPCL_NONE;
  if (args->children)
    args->children[i] = label && args->level < args->depth ? 8 * (label - 1) : GPCL_NONE;
  if (args->leaves)
    args->leaves[i] = GPCL_OCTREE_ARRAY(const uint32_t, args->data, args->layout.leaves)[node];
}

/* An item for each neighbour of each node. */
GPCL_RULE void gpcl_octree_find_neighbour(uint32_t i, const gpcl_octree_find_neighbour_args *args) {
  const uint32_t node = args->first + i / GPCL_OCTREE_NEIGHBOURS,
                 direction = i % GPCL_OCTREE_NEIGHBOURS;
  const uint64_t key = GPCL_OCTREE_ARRAY(const uint64_t, args->data, args->layout.keys)[node];
  const uint32_t x = gpcl_morton_axis(key, 0) + direction / 9 - 1;
  const uint32_t y = gpcl_morton_axis(key, 1) + direction / 3 % 3 - 1;
  const uint32_t z = gpcl_morton_axis(key, 2) + direction % 3 - 1;
  args->neighbours[i] = (x | y | z) >> args->level
                            ? GPCL_NONE
                            : gpcl_octree_find_node(args, gpcl_morton_code(x, y, z), args->level);
}

typedef struct gpcl_octree_describe_leaf_args {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL uint64_t *keys;
  GPCL_GLOBAL uint32_t *levels;
  GPCL_GLOBAL uint32_t *counts;
  gpcl_octree_layout layout;
} gpcl_octree_describe_leaf_args;

/* An item for each node of every level. */
GPCL_RULE void gpcl_octree_describe_leaf(uint32_t i, const gpcl_octree_describe_leaf_args *args) {
  const uint32_t leaf = GPCL_OCTREE_ARRAY(const uint32_t, args->data, args->layout.leaves)[i];
  if (leaf == GPCL_NONE)
    return;
  GPCL_GLOBAL const uint32_t *begin =
      GPCL_OCTREE_ARRAY(const uint32_t, args->data, args->layout.begin);
  uint32_t level = 0;
  while (GPCL_OCTREE_ARRAY(const uint32_t, args->data, 0)[level + 1] <= i)
    level++;
  if (args->keys)
    args->keys[leaf] = GPCL_OCTREE_ARRAY(const uint64_t, args->data, args->layout.keys)[i];
  if (args->levels)
    args->levels[leaf] = level;
  if (args->counts)
    args->counts[leaf] = begin[leaf + 1] - begin[leaf];
}

#endif
