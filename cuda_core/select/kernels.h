/* Kernels that transform or test one point. A test changes only the markers of points that are
 * still kept, so tests can be chained without compacting the cloud between them. */
#ifndef GPCL_SELECT_KERNELS_H
#define GPCL_SELECT_KERNELS_H

#include "backend/kernel.h"
#include "select/regions.h"

#define GPCL_SELECT_KERNELS(X)                                                                     \
  X(move_point, 2)                                                                                 \
  X(test_box, 3)                                                                                   \
  X(test_range, 3)                                                                                 \
  X(test_limits, 3)
GPCL_SELECT_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_move_point_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL uint8_t *moved; /* may be `points` */
  gpcl_matrix matrix;
  gpcl_layout layout;
} gpcl_move_point_args;

/* Leaves a point that is not finite as it is, as PCL does. */
GPCL_RULE void gpcl_move_point(uint32_t i, const gpcl_move_point_args *args) {
  const gpcl_layout *layout = &args->layout;
  const uint64_t start = (uint64_t)i * layout->stride;
  if (args->moved != args->points)
    gpcl_copy_record(args->moved + start, args->points + start, layout->stride);
  gpcl_position position;
  if (!gpcl_read_position(args->points, layout, i, &position))
    return;
#if GPCL_HAS_DOUBLE
  if (gpcl_has_doubles(layout)) {
    double p[3];
    gpcl_position_as_doubles(&position, layout, p);
    gpcl_transform_doubles(p, &args->matrix);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      position.bits[axis] =
          layout->size[axis] == 8 ? gpcl_double_bits(p[axis]) : gpcl_float_bits((float)p[axis]);
  } else
#endif
  {
    float p[3];
    gpcl_position_as_floats(&position, p);
    gpcl_transform_floats(p, &args->matrix);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      position.bits[axis] = gpcl_float_bits(p[axis]);
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = layout->size[axis];
    const uint64_t nan = size == 8 ? GPCL_DOUBLE_NAN : GPCL_FLOAT_NAN, bits = position.bits[axis];
    gpcl_store(args->moved + start + layout->offset[axis], size,
               gpcl_is_nan(bits, size) ? nan : bits);
  }
}

/* The arguments that all tests share. */
typedef struct gpcl_test {
  GPCL_GLOBAL const uint8_t *points;
  /* The markers so far: NULL for the first test, then `markers`. */
  GPCL_GLOBAL const uint8_t *before;
  GPCL_GLOBAL uint8_t *markers;
  gpcl_layout layout;
  uint32_t negative;
  uint32_t non_finite_marker;
} gpcl_test;

/* False if there is nothing left to test: the point was dropped before, or is not finite and has
 * now been marked. */
GPCL_RULE bool gpcl_begin_test(uint32_t i, const gpcl_test *test, gpcl_position *position) {
  if (test->before && test->before[i] != GPCL_KEPT)
    return false;
  if (gpcl_read_position(test->points, &test->layout, i, position))
    return true;
  test->markers[i] = (uint8_t)test->non_finite_marker;
  return false;
}

GPCL_RULE void gpcl_end_test(uint32_t i, const gpcl_test *test, int outside) {
  test->markers[i] = (uint32_t)outside == test->negative ? GPCL_KEPT : GPCL_REMOVED;
}

GPCL_RULE void gpcl_test_region(uint32_t i, const gpcl_test *test, const gpcl_box_rule *box,
                                const gpcl_range_rule *range) {
  gpcl_position position;
  if (!gpcl_begin_test(i, test, &position))
    return;
#if GPCL_HAS_DOUBLE
  if (gpcl_has_doubles(&test->layout)) {
    double p[3];
    gpcl_position_as_doubles(&position, &test->layout, p);
    gpcl_end_test(i, test, gpcl_outside_region_doubles(p, box, range));
    return;
  }
#endif
  float p[3];
  gpcl_position_as_floats(&position, p);
  gpcl_end_test(i, test, gpcl_outside_region_floats(p, box, range));
}

typedef struct gpcl_test_box_args {
  gpcl_test test;
  gpcl_box_rule box;
} gpcl_test_box_args;

GPCL_RULE void gpcl_test_box(uint32_t i, const gpcl_test_box_args *args) {
  gpcl_test_region(i, &args->test, &args->box, 0);
}

typedef struct gpcl_test_range_args {
  gpcl_test test;
  gpcl_range_rule range;
} gpcl_test_range_args;

GPCL_RULE void gpcl_test_range(uint32_t i, const gpcl_test_range_args *args) {
  gpcl_test_region(i, &args->test, 0, &args->range);
}

typedef struct gpcl_test_limits_args {
  gpcl_test test;
  uint64_t low; /* inclusive, as order keys: exact for every type, with no doubles */
  uint64_t high;
  gpcl_element element; /* of size 0 to test the position alone */
  uint32_t keep_non_finite;
} gpcl_test_limits_args;

GPCL_RULE void gpcl_test_limits(uint32_t i, const gpcl_test_limits_args *args) {
  const gpcl_test *test = &args->test;
  const uint32_t size = args->element.size, kind = args->element.kind;
  gpcl_position position;
  if (!gpcl_begin_test(i, test, &position))
    return;
  if (size == 0) {
    test->markers[i] = GPCL_KEPT;
    return;
  }
  const uint64_t bits =
      gpcl_load(test->points + (uint64_t)i * test->layout.stride + args->element.offset, size);
  if (kind == GPCL_REAL &&
      (args->keep_non_finite ? gpcl_is_nan(bits, size) : !gpcl_is_finite(bits, size))) {
    test->markers[i] = args->keep_non_finite ? GPCL_KEPT : GPCL_REMOVED;
    return;
  }
  const uint64_t key = gpcl_order_key(bits, size, kind);
  gpcl_end_test(i, test, (key < args->low) | (key > args->high));
}

#endif
