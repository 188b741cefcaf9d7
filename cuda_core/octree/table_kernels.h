/* Kernels that describe nodes and leaves. Unwanted results are NULL. */
#ifndef GPCL_OCTREE_TABLE_KERNELS_H
#define GPCL_OCTREE_TABLE_KERNELS_H

#include "octree/layout.h"
#include "voxel/mean.h"

#define GPCL_OCTREE_TABLE_KERNELS(X)                                                               \
  X(octree_describe_node, 7)                                                                       \
  X(octree_find_neighbour, 7)                                                                      \
  X(octree_describe_leaf, 4)                                                                       \
  X(octree_average, 6)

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
} gpcl_octree_describe_node_args, gpcl_octree_find_neighbour_args;

/* The place in `level` of the node with this key, or GPCL_NONE. */
GPCL_RULE uint32_t gpcl_octree_find_node(const gpcl_octree_describe_node_args *args, uint64_t key,
                                         uint32_t level) {
  uint32_t above;
  const gpcl_octree_place at = gpcl_octree_descend(args->data, &args->layout, key, level, &above);
  return at.level == level ? at.node - GPCL_OCTREE_PART(const uint32_t, args->data, 0)[level]
                           : GPCL_NONE;
}

GPCL_RULE void gpcl_octree_describe_node(uint32_t i, const gpcl_octree_describe_node_args *args) {
  const uint32_t node = args->first + i;
  const uint64_t key = GPCL_OCTREE_PART(const uint64_t, args->data, args->layout.keys)[node];
  const uint32_t label = GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.labels)[node];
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
    args->leaves[i] = GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.leaves)[node];
}

/* An item for each neighbour of each node. */
GPCL_RULE void gpcl_octree_find_neighbour(uint32_t i, const gpcl_octree_find_neighbour_args *args) {
  const uint32_t node = args->first + i / GPCL_OCTREE_NEIGHBOURS, way = i % GPCL_OCTREE_NEIGHBOURS;
  const uint64_t key = GPCL_OCTREE_PART(const uint64_t, args->data, args->layout.keys)[node];
  const uint32_t x = gpcl_morton_axis(key, 0) + way / 9 - 1;
  const uint32_t y = gpcl_morton_axis(key, 1) + way / 3 % 3 - 1;
  const uint32_t z = gpcl_morton_axis(key, 2) + way % 3 - 1;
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
  const uint32_t leaf = GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.leaves)[i];
  if (leaf == GPCL_NONE)
    return;
  GPCL_GLOBAL const uint32_t *begin =
      GPCL_OCTREE_PART(const uint32_t, args->data, args->layout.begin);
  uint32_t level = 0;
  while (GPCL_OCTREE_PART(const uint32_t, args->data, 0)[level + 1] <= i)
    level++;
  if (args->keys)
    args->keys[leaf] = GPCL_OCTREE_PART(const uint64_t, args->data, args->layout.keys)[i];
  if (args->levels)
    args->levels[leaf] = level;
  if (args->counts)
    args->counts[leaf] = begin[leaf + 1] - begin[leaf];
}

/* So that no thread sums a large leaf alone, each run of this many slots is summed first. */
#define GPCL_OCTREE_PIECE 256u

/* The passes of a mean; see voxel/mean.h. */
enum { GPCL_SCALE_PIECES, GPCL_SCALE_LEAVES, GPCL_SUM_PIECES, GPCL_SUM_LEAVES };

typedef struct gpcl_octree_average_args {
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint8_t *points; /* NULL: `element.offset` is an axis of the tree's positions */
  GPCL_GLOBAL uint32_t *largest;     /* of each piece; then of the leaf that it lies in */
  GPCL_GLOBAL gpcl_sum *sums;        /* of each piece */
  GPCL_GLOBAL uint8_t *means;
  gpcl_tree_shape shape;
  gpcl_element element;
  uint32_t stride;
  uint32_t mean_stride;
  uint32_t pass;
} gpcl_octree_average_args;

GPCL_RULE uint64_t gpcl_octree_value(const gpcl_octree_average_args *args, uint32_t slot) {
  const bool wide = args->shape.wide;
  GPCL_GLOBAL const uint8_t *block = args->tree + gpcl_leaf_offset(slot / GPCL_FAN, wide);
  if (!args->points)
    return gpcl_real_at(block, args->element.offset * GPCL_FAN + slot % GPCL_FAN, wide);
  const uint64_t entry = gpcl_leaf_entry(block, slot % GPCL_FAN, wide);
  return gpcl_load(args->points + entry * args->stride + args->element.offset, args->element.size);
}

/* The slots to take in one step: a whole piece, if the range is a leaf's and has one there. */
GPCL_RULE uint32_t gpcl_octree_stride(uint32_t slot, uint32_t end, bool of_leaf) {
  return of_leaf && slot % GPCL_OCTREE_PIECE == 0 && end - slot >= GPCL_OCTREE_PIECE
             ? GPCL_OCTREE_PIECE
             : 1;
}

/* An item for each whole piece or each leaf. What a piece across leaves gives is never read. */
GPCL_RULE void gpcl_octree_average(uint32_t i, const gpcl_octree_average_args *args) {
  const bool of_leaf = args->pass == GPCL_SCALE_LEAVES || args->pass == GPCL_SUM_LEAVES;
  const uint32_t begin = of_leaf ? args->begin[i] : i * GPCL_OCTREE_PIECE;
  const uint32_t end = of_leaf ? args->begin[i + 1] : begin + GPCL_OCTREE_PIECE;
  uint32_t largest = args->pass == GPCL_SUM_PIECES ? args->largest[i] : 0;
  for (uint32_t slot = begin, step; args->pass != GPCL_SUM_PIECES && slot < end; slot += step) {
    step = gpcl_octree_stride(slot, end, of_leaf);
    const uint32_t magnitude =
        step > 1 ? args->largest[slot / GPCL_OCTREE_PIECE]
                 : gpcl_magnitude(gpcl_octree_value(args, slot), args->element.size);
    largest = GPCL_MAX(largest, magnitude);
  }
  if (args->pass < GPCL_SUM_PIECES) {
    for (uint32_t piece = GPCL_DIVIDE_UP(begin, GPCL_OCTREE_PIECE); piece < end / GPCL_OCTREE_PIECE;
         piece++)
      args->largest[piece] = largest;
    return;
  }
  gpcl_sum sum = {0, 0};
  for (uint32_t slot = begin, step; slot < end; slot += step) {
    step = gpcl_octree_stride(slot, end, of_leaf);
    const gpcl_sum addend =
        step > 1 ? args->sums[slot / GPCL_OCTREE_PIECE]
                 : gpcl_addend(gpcl_octree_value(args, slot), args->element, largest);
    sum.low += addend.low;
    sum.high += addend.high;
  }
  if (of_leaf)
    gpcl_store(args->means + (uint64_t)i * args->mean_stride, args->element.size,
               gpcl_mean(sum, GPCL_MAX(end - begin, 1u), args->element, largest));
  else
    args->sums[i] = sum;
}

#endif
