/* Kernels that turn points into sorted keys, leaves and nodes. */
#ifndef GPCL_OCTREE_BUILD_KERNELS_H
#define GPCL_OCTREE_BUILD_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"

#define GPCL_OCTREE_BUILD_KERNELS(X)                                                               \
  X(octree_key_point, 4)                                                                           \
  X(octree_high_word, 3)                                                                           \
  X(octree_mark_leaf, 3)                                                                           \
  X(octree_list_leaf, 3)                                                                           \
  X(octree_mark_node, 7)                                                                           \
  X(octree_count_level, 7)                                                                         \
  X(octree_write_node, 7)
GPCL_OCTREE_BUILD_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_octree_key_point_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL uint64_t *keys;
  GPCL_GLOBAL uint32_t *words;
  GPCL_GLOBAL uint32_t *entries;
  gpcl_octree_cube cube;
  gpcl_layout layout;
} gpcl_octree_key_point_args;

/* A point that is not finite gets the key after all cells. */
GPCL_RULE void gpcl_octree_key_point(uint32_t i, const gpcl_octree_key_point_args *args) {
  const bool is_double = args->cube.is_double;
  const gpcl_tree_point point =
      is_double ? gpcl_read_tree_point(args->points, 0, &args->layout, i, true)
                : gpcl_read_tree_point(args->points, 0, &args->layout, i, false);
  const uint64_t key = gpcl_tree_point_is_valid(&point, is_double)
                           ? gpcl_octree_key_of(&args->cube, &point, is_double)
                           : (uint64_t)1 << 3 * args->cube.depth;
  args->keys[i] = key;
  args->words[i] = (uint32_t)key;
  args->entries[i] = i;
}

typedef struct gpcl_octree_high_word_args {
  GPCL_GLOBAL const uint64_t *keys;
  GPCL_GLOBAL const uint32_t *entries;
  GPCL_GLOBAL uint32_t *words;
} gpcl_octree_high_word_args;

GPCL_RULE void gpcl_octree_high_word(uint32_t i, const gpcl_octree_high_word_args *args) {
  args->words[i] = (uint32_t)(args->keys[args->entries[i]] >> 32);
}

typedef struct gpcl_octree_mark_leaf_args {
  GPCL_GLOBAL const uint64_t *keys; /* of each slot */
  GPCL_GLOBAL uint8_t *markers;
  /* Two for each slot: the first level at which it is a node's first point, and its leaf's
   * level. */
  GPCL_GLOBAL uint8_t *levels;
  uint32_t count;
  uint32_t depth;
  uint32_t max_leaf_points;
} gpcl_octree_mark_leaf_args;

GPCL_RULE uint32_t gpcl_octree_lower_bound(GPCL_GLOBAL const uint64_t *keys, uint32_t begin,
                                           uint32_t end, uint64_t key) {
  while (begin < end) {
    const uint32_t middle = (begin + end) / 2;
    if (keys[middle] < key)
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

/* The first level at which the node of slot i has at most `max_leaf_points`. Only that many slots
 * on either side need searching, since a node that extends beyond them is too full anyway. */
GPCL_RULE uint32_t gpcl_octree_leaf_level(uint32_t i, const gpcl_octree_mark_leaf_args *args) {
  const uint32_t most = args->max_leaf_points;
  uint32_t begin = i - GPCL_MIN(i, most), end = i + 1 + GPCL_MIN(args->count - i - 1, most);
  for (uint32_t level = 0; most && level < args->depth; level++) {
    const uint64_t cells = (uint64_t)1 << 3 * (args->depth - level);
    const uint64_t first = args->keys[i] & ~(cells - 1);
    begin = gpcl_octree_lower_bound(args->keys, begin, i, first);
    end = gpcl_octree_lower_bound(args->keys, i, end, first + cells);
    if (end - begin <= most)
      return level;
  }
  return args->depth;
}

/* Marks the first slot of each leaf, and the slot after the last: one item more than slots. */
GPCL_RULE void gpcl_octree_mark_leaf(uint32_t i, const gpcl_octree_mark_leaf_args *args) {
  const uint64_t invalid = (uint64_t)1 << 3 * args->depth;
  const uint64_t key = i < args->count ? args->keys[i] : invalid;
  const uint64_t differing = i ? key ^ args->keys[i - 1] : invalid;
  const uint32_t start = args->depth + 1 - GPCL_DIVIDE_UP(gpcl_bit_length(differing), 3);
  const uint32_t level = key == invalid || !differing ? 0 : gpcl_octree_leaf_level(i, args);
  args->levels[2 * (uint64_t)i] = (uint8_t)start;
  args->levels[2 * (uint64_t)i + 1] = (uint8_t)level;
  args->markers[i] = start <= level;
}

typedef struct gpcl_octree_list_leaf_args {
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *ranks;
  GPCL_GLOBAL uint32_t *begin;
} gpcl_octree_list_leaf_args;

GPCL_RULE void gpcl_octree_list_leaf(uint32_t i, const gpcl_octree_list_leaf_args *args) {
  if (args->markers[i])
    args->begin[args->ranks[i]] = i;
}

/* The table has a row for each level and a column for each leaf, and marks the first leaf of each
 * non-empty node. Its prefix sum, `ranks`, numbers the nodes of all levels at once. */
typedef struct gpcl_octree_table_args {
  GPCL_GLOBAL const uint64_t *keys;
  GPCL_GLOBAL const uint8_t *levels;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL uint8_t *markers;
  GPCL_GLOBAL uint32_t *ranks;
  GPCL_GLOBAL uint32_t *level_starts;
  GPCL_GLOBAL uint8_t *data;
  gpcl_octree_layout layout;
  uint32_t leaves;
  uint32_t depth;
} gpcl_octree_table_args, gpcl_octree_mark_node_args, gpcl_octree_count_level_args,
    gpcl_octree_write_node_args;

GPCL_RULE void gpcl_octree_mark_node(uint32_t i, const gpcl_octree_mark_node_args *args) {
  const uint32_t level = i / args->leaves;
  GPCL_GLOBAL const uint8_t *levels = args->levels + 2 * (uint64_t)args->begin[i % args->leaves];
  args->markers[i] = levels[0] <= level && level <= levels[1];
}

/* An item for each word of the level starts. */
GPCL_RULE void gpcl_octree_count_level(uint32_t i, const gpcl_octree_count_level_args *args) {
  const uint32_t above = GPCL_MIN(i - 1, args->depth + 1) * args->leaves;
  args->level_starts[i] = i ? 1 + 8 * args->ranks[above] : 0;
}

/* A non-empty node writes its label, and its children's keys. */
GPCL_RULE void gpcl_octree_write_node(uint32_t i, const gpcl_octree_write_node_args *args) {
  if (!args->markers[i])
    return;
  const uint32_t level = i / args->leaves, leaf = i % args->leaves, rank = args->ranks[i];
  const uint64_t slot = args->begin[leaf], key = args->keys[slot] >> 3 * (args->depth - level);
  const uint32_t node =
      level ? 1 + 8 * (args->ranks[i - args->leaves + 1] - 1) + (uint32_t)(key & 7) : 0;
  GPCL_GLOBAL uint64_t *keys = GPCL_OCTREE_ARRAY(uint64_t, args->data, args->layout.keys);
  GPCL_GLOBAL uint32_t *labels = GPCL_OCTREE_ARRAY(uint32_t, args->data, args->layout.labels);
  GPCL_GLOBAL uint32_t *leaves = GPCL_OCTREE_ARRAY(uint32_t, args->data, args->layout.leaves);
  labels[node] = rank - args->ranks[i - leaf] + 1;
  if (level == args->levels[2 * slot + 1])
    leaves[node] = leaf;
  for (uint32_t child = 0; level < args->depth && child < 8; child++)
    keys[1 + 8 * rank + child] = key << 3 | child;
}

#endif
