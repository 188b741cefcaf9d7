/* Kernels that turn sorted spots into a tree. */
#ifndef GPCL_NEIGHBOURS_TREE_KERNELS_H
#define GPCL_NEIGHBOURS_TREE_KERNELS_H

#include "backend/kernel.h"
#include "neighbours/tree.h"

#define GPCL_NEIGHBOURS_TREE_KERNELS(X)                                                            \
  X(fill_tree_slot, 2)                                                                             \
  X(bound_tree_node, 1)
GPCL_NEIGHBOURS_TREE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_fill_tree_slot_args {
  GPCL_GLOBAL const uint8_t *spots;
  GPCL_GLOBAL uint8_t *tree;
  gpcl_tree_shape shape;
} gpcl_fill_tree_slot_args;

/* An item for each lane of each leaf. */
GPCL_RULE void gpcl_fill_tree_slot(uint32_t i, const gpcl_fill_tree_slot_args *args) {
  const bool wide = args->shape.wide;
  const gpcl_spot spot = i < args->shape.count ? gpcl_spot_at(args->spots, i, wide)
                                               : gpcl_absent_spot(GPCL_NONE, wide);
  GPCL_GLOBAL uint8_t *leaf = args->tree + gpcl_leaf_offset(i / GPCL_FAN, wide);
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++)
    gpcl_set_real(leaf, axis * GPCL_FAN + i % GPCL_FAN, spot.bits[axis], wide);
  gpcl_set_real(leaf, gpcl_word_place(GPCL_LEAF_REAL_ROWS, 0, i % GPCL_FAN, wide), spot.entry,
                false);
}

typedef struct gpcl_bound_tree_node_args {
  GPCL_GLOBAL uint8_t *tree;
  gpcl_tree_shape shape;
  uint32_t level;
} gpcl_bound_tree_node_args;

/* Bounds are order keys. An empty box runs from infinity to minus infinity. */
typedef struct gpcl_tree_box {
  uint64_t low[3];
  uint64_t high[3];
  uint32_t earliest;
  uint32_t held;
} gpcl_tree_box;

GPCL_RULE gpcl_tree_box gpcl_empty_box(bool wide) {
  const uint32_t size = gpcl_real_size(wide);
  const uint64_t top = gpcl_sign_bit(size) + gpcl_infinity(size);
  const uint64_t bottom = gpcl_sign_bit(size) - gpcl_infinity(size);
  const gpcl_tree_box box = {{top, top, top}, {bottom, bottom, bottom}, GPCL_NONE, 0};
  return box;
}

/* The box of one lane of the leaf or group that `node` stands for. */
GPCL_RULE gpcl_tree_box gpcl_member_box(const gpcl_tree *tree, uint32_t level, uint32_t node,
                                        uint32_t lane, bool wide) {
  const uint32_t size = gpcl_real_size(wide), high_rows = level ? 3 : 0;
  GPCL_GLOBAL const uint8_t *members =
      level ? gpcl_group_at(tree, level - 1, node, wide) : gpcl_leaf_at(tree, node, wide);
  gpcl_tree_box box;
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    const uint32_t low = axis * GPCL_FAN + lane, high = low + high_rows * GPCL_FAN;
    box.low[axis] = gpcl_order_key(gpcl_real_at(members, low, wide), size, GPCL_REAL);
    box.high[axis] = gpcl_order_key(gpcl_real_at(members, high, wide), size, GPCL_REAL);
  }
  box.earliest = level ? gpcl_group_word(members, GPCL_EARLIEST_ROW, lane, wide)
                       : gpcl_leaf_entry(members, lane, wide);
  box.held = level ? gpcl_group_word(members, GPCL_HELD_ROW, lane, wide)
                   : gpcl_is_finite(gpcl_real_at(members, lane, wide), size);
  return box.held ? box : gpcl_empty_box(wide);
}

GPCL_RULE void gpcl_join_boxes(gpcl_tree_box *box, const gpcl_tree_box *other) {
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    box->low[axis] = GPCL_MIN(box->low[axis], other->low[axis]);
    box->high[axis] = GPCL_MAX(box->high[axis], other->high[axis]);
  }
  box->earliest = GPCL_MIN(box->earliest, other->earliest);
  box->held += other->held;
}

GPCL_RULE void gpcl_set_tree_box(const gpcl_bound_tree_node_args *args, uint32_t node,
                                 const gpcl_tree_box *box, bool wide) {
  const uint32_t size = gpcl_real_size(wide), lane = node % GPCL_FAN, rows = GPCL_GROUP_REAL_ROWS;
  GPCL_GLOBAL uint8_t *group =
      args->tree + gpcl_group_offset(&args->shape, args->level, node / GPCL_FAN, wide);
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    const uint32_t low = axis * GPCL_FAN + lane, high = low + 3 * GPCL_FAN;
    gpcl_set_real(group, low, gpcl_real_of_key(box->low[axis], size), wide);
    gpcl_set_real(group, high, gpcl_real_of_key(box->high[axis], size), wide);
  }
  gpcl_set_real(group, gpcl_word_place(rows, GPCL_EARLIEST_ROW, lane, wide), box->earliest, false);
  gpcl_set_real(group, gpcl_word_place(rows, GPCL_HELD_ROW, lane, wide), box->held, false);
}

GPCL_RULE void gpcl_bound_members(uint32_t node, const gpcl_bound_tree_node_args *args, bool wide) {
  const gpcl_tree tree = {args->tree, args->shape};
  gpcl_tree_box box = gpcl_empty_box(wide);
  if (node < gpcl_nodes_in_level(&args->shape, args->level)) {
    for (uint32_t lane = 0; lane < GPCL_FAN; lane++) {
      const gpcl_tree_box member = gpcl_member_box(&tree, args->level, node, lane, wide);
      gpcl_join_boxes(&box, &member);
    }
  }
  gpcl_set_tree_box(args, node, &box, wide);
}

/* An item for each lane of each group of the level. */
GPCL_RULE void gpcl_bound_tree_node(uint32_t i, const gpcl_bound_tree_node_args *args) {
  if (args->shape.wide)
    gpcl_bound_members(i, args, true);
  else
    gpcl_bound_members(i, args, false);
}

#endif
