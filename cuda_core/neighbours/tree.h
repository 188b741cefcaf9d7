/* The search tree: spots, 32 to a leaf, under boxes 32 to a group. It has no pointers, so a tree
 * from one back end serves on another. Any order of the spots gives the same answers; one that
 * keeps neighbours together gives them quickly.
 *
 * Node n of level 0 is the box of leaf n; node n of a higher level is the box of group n of the
 * level below. Leaves and groups hold a row for each quantity and a lane for each member, so that a
 * warp, or a few vector instructions, measure all 32 at once. */
#ifndef GPCL_NEIGHBOURS_TREE_H
#define GPCL_NEIGHBOURS_TREE_H

#include "neighbours/spot.h"

#define GPCL_FAN_BITS 5u
#define GPCL_FAN 32u
#define GPCL_MOST_TREE_LEVELS 5 /* for 2^30 points */

/* A leaf has x, y and z, then a row of entries. A group has the boxes' low x, y and z and high x, y
 * and z, then two rows of words. */
#define GPCL_LEAF_REAL_ROWS 3u
#define GPCL_GROUP_REAL_ROWS 6u
enum {
  GPCL_EARLIEST_ROW, /* the lowest entry in the box; GPCL_NONE if the box is empty */
  GPCL_HELD_ROW      /* the points in the box */
};

typedef struct gpcl_tree_shape {
  uint32_t count;  /* of spots, present or not */
  uint32_t leaves; /* at least 1 */
  uint32_t levels; /* the highest has one group */
  uint32_t wide;
} gpcl_tree_shape;

typedef struct gpcl_tree {
  GPCL_GLOBAL const uint8_t *data;
  gpcl_tree_shape shape;
} gpcl_tree;

GPCL_RULE uint64_t gpcl_leaf_offset(uint32_t leaf, bool wide) {
  return (uint64_t)leaf * (GPCL_FAN * (GPCL_LEAF_REAL_ROWS * gpcl_real_size(wide) + 4));
}

/* Groups follow the leaves, numbered as in a heap. */
GPCL_RULE uint64_t gpcl_group_offset(const gpcl_tree_shape *shape, uint32_t level, uint32_t group,
                                     bool wide) {
  const uint32_t powers_of_fan = 0x108421, depth = shape->levels - 1 - level;
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a tree has few levels. */
  const uint32_t above = powers_of_fan & ((1u << GPCL_FAN_BITS * depth) - 1);
  return gpcl_leaf_offset(shape->leaves, wide) +
         (uint64_t)(above + group) * (GPCL_FAN * (GPCL_GROUP_REAL_ROWS * gpcl_real_size(wide) + 8));
}

GPCL_RULE uint32_t gpcl_nodes_in_level(const gpcl_tree_shape *shape, uint32_t level) {
  return ((shape->leaves - 1) >> GPCL_FAN_BITS * level) + 1;
}

GPCL_RULE GPCL_GLOBAL const uint8_t *gpcl_leaf_at(const gpcl_tree *tree, uint32_t leaf, bool wide) {
  return tree->data + gpcl_leaf_offset(leaf, wide);
}

GPCL_RULE GPCL_GLOBAL const uint8_t *gpcl_group_at(const gpcl_tree *tree, uint32_t level,
                                                   uint32_t group, bool wide) {
  return tree->data + gpcl_group_offset(&tree->shape, level, group, wide);
}

/* Where a lane of a row of words lies, counted in words from the start of its leaf or group. */
GPCL_RULE uint32_t gpcl_word_place(uint32_t real_rows, uint32_t row, uint32_t lane, bool wide) {
  return (real_rows * gpcl_real_size(wide) / 4 + row) * GPCL_FAN + lane;
}

GPCL_RULE uint32_t gpcl_leaf_entry(GPCL_GLOBAL const uint8_t *leaf, uint32_t lane, bool wide) {
  return ((GPCL_GLOBAL const uint32_t *)leaf)[gpcl_word_place(GPCL_LEAF_REAL_ROWS, 0, lane, wide)];
}

GPCL_RULE uint32_t gpcl_group_word(GPCL_GLOBAL const uint8_t *group, uint32_t row, uint32_t lane,
                                   bool wide) {
  const uint32_t place = gpcl_word_place(GPCL_GROUP_REAL_ROWS, row, lane, wide);
  return ((GPCL_GLOBAL const uint32_t *)group)[place];
}

GPCL_RULE gpcl_spot gpcl_tree_spot(const gpcl_tree *tree, uint32_t slot, bool wide) {
  GPCL_GLOBAL const uint8_t *leaf = gpcl_leaf_at(tree, slot / GPCL_FAN, wide);
  gpcl_spot spot;
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++)
    spot.bits[axis] = gpcl_real_at(leaf, axis * GPCL_FAN + slot % GPCL_FAN, wide);
  spot.entry = gpcl_leaf_entry(leaf, slot % GPCL_FAN, wide);
  return spot;
}

#endif
