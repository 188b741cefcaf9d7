/* Kernels that turn ordered points into a tree: first the leaves, then the boxes level by level. */
#ifndef GPCL_NEIGHBOURS_TREE_KERNELS_H
#define GPCL_NEIGHBOURS_TREE_KERNELS_H

#include "backend/kernel.h"
#include "neighbours/tree.h"

#define GPCL_NEIGHBOURS_TREE_KERNELS(X)                                                            \
  X(fill_tree_slot, 2)                                                                             \
  X(bound_tree_node, 1)
GPCL_NEIGHBOURS_TREE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_fill_tree_slot_args {
  GPCL_GLOBAL const uint8_t *tree_points;
  GPCL_GLOBAL uint8_t *tree;
  gpcl_tree_shape shape;
} gpcl_fill_tree_slot_args;

/* An item for each lane of each leaf. */
GPCL_RULE void gpcl_fill_tree_slot(uint32_t i, const gpcl_fill_tree_slot_args *args) {
  const bool is_double = args->shape.is_double;
  const gpcl_tree_point point = i < args->shape.count
                                    ? gpcl_load_tree_point(args->tree_points, i, is_double)
                                    : gpcl_invalid_tree_point(GPCL_NONE, is_double);
  GPCL_GLOBAL uint8_t *leaf = args->tree + gpcl_leaf_offset(i / GPCL_FANOUT, is_double);
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++)
    gpcl_set_real(leaf, axis * GPCL_FANOUT + i % GPCL_FANOUT, point.bits[axis], is_double);
  gpcl_set_real(leaf, gpcl_word_offset(GPCL_LEAF_REAL_ROWS, 0, i % GPCL_FANOUT, is_double),
                point.entry, false);
}

typedef struct gpcl_bound_tree_node_args {
  GPCL_GLOBAL uint8_t *tree;
  gpcl_tree_shape shape;
  uint32_t level;
} gpcl_bound_tree_node_args;

/* Bounds are order keys (see common/bits.h), so integer minima and maxima serve. An empty box runs
 * from infinity to minus infinity. */
typedef struct gpcl_tree_box {
  uint64_t low[3];
  uint64_t high[3];
  uint32_t min_entry;
  uint32_t point_count;
} gpcl_tree_box;

GPCL_RULE gpcl_tree_box gpcl_empty_box(bool is_double) {
  const uint32_t size = gpcl_real_size(is_double);
  const uint64_t top = gpcl_sign_bit(size) + gpcl_infinity(size);
  const uint64_t bottom = gpcl_sign_bit(size) - gpcl_infinity(size);
  const gpcl_tree_box box = {{top, top, top}, {bottom, bottom, bottom}, GPCL_NONE, 0};
  return box;
}

/* The box of one member of the leaf or branch that `node` bounds. */
GPCL_RULE gpcl_tree_box gpcl_member_box(const gpcl_tree *tree, uint32_t level, uint32_t node,
                                        uint32_t lane, bool is_double) {
  const uint32_t size = gpcl_real_size(is_double), high_rows = level ? 3 : 0;
  GPCL_GLOBAL const uint8_t *members = level ? gpcl_branch_at(tree, level - 1, node, is_double)
                                             : gpcl_leaf_at(tree, node, is_double);
  gpcl_tree_box box;
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    const uint32_t low = axis * GPCL_FANOUT + lane, high = low + high_rows * GPCL_FANOUT;
    box.low[axis] = gpcl_order_key(gpcl_real_at(members, low, is_double), size, GPCL_REAL);
    box.high[axis] = gpcl_order_key(gpcl_real_at(members, high, is_double), size, GPCL_REAL);
  }
  box.min_entry = level ? gpcl_branch_word(members, GPCL_MIN_ENTRY_ROW, lane, is_double)
                        : gpcl_leaf_entry(members, lane, is_double);
  box.point_count = level ? gpcl_branch_word(members, GPCL_POINT_COUNT_ROW, lane, is_double)
                          : gpcl_is_finite(gpcl_real_at(members, lane, is_double), size);
  return box.point_count ? box : gpcl_empty_box(is_double);
}

GPCL_RULE void gpcl_join_boxes(gpcl_tree_box *box, const gpcl_tree_box *other) {
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    box->low[axis] = GPCL_MIN(box->low[axis], other->low[axis]);
    box->high[axis] = GPCL_MAX(box->high[axis], other->high[axis]);
  }
  box->min_entry = GPCL_MIN(box->min_entry, other->min_entry);
  box->point_count += other->point_count;
}

GPCL_RULE void gpcl_set_tree_box(const gpcl_bound_tree_node_args *args, uint32_t node,
                                 const gpcl_tree_box *box, bool is_double) {
  const uint32_t size = gpcl_real_size(is_double), lane = node % GPCL_FANOUT,
                 rows = GPCL_BRANCH_REAL_ROWS;
  GPCL_GLOBAL uint8_t *branch =
      args->tree + gpcl_branch_offset(&args->shape, args->level, node / GPCL_FANOUT, is_double);
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    const uint32_t low = axis * GPCL_FANOUT + lane, high = low + 3 * GPCL_FANOUT;
    gpcl_set_real(branch, low, gpcl_real_of_key(box->low[axis], size), is_double);
    gpcl_set_real(branch, high, gpcl_real_of_key(box->high[axis], size), is_double);
  }
  gpcl_set_real(branch, gpcl_word_offset(rows, GPCL_MIN_ENTRY_ROW, lane, is_double), box->min_entry,
                false);
  gpcl_set_real(branch, gpcl_word_offset(rows, GPCL_POINT_COUNT_ROW, lane, is_double),
                box->point_count, false);
}

GPCL_RULE void gpcl_bound_members(uint32_t node, const gpcl_bound_tree_node_args *args,
                                  bool is_double) {
  const gpcl_tree tree = {args->tree, args->shape};
  gpcl_tree_box box = gpcl_empty_box(is_double);
  if (node < gpcl_nodes_in_level(&args->shape, args->level)) {
    for (uint32_t lane = 0; lane < GPCL_FANOUT; lane++) {
      const gpcl_tree_box member = gpcl_member_box(&tree, args->level, node, lane, is_double);
      gpcl_join_boxes(&box, &member);
    }
  }
  gpcl_set_tree_box(args, node, &box, is_double);
}

/* An item for each lane of each branch of the level. */
GPCL_RULE void gpcl_bound_tree_node(uint32_t i, const gpcl_bound_tree_node_args *args) {
  if (args->shape.is_double)
    gpcl_bound_members(i, args, true);
  else
    gpcl_bound_members(i, args, false);
}

#endif
