/* Launches the transform, and the box and range tests. The caller's doubles are first rounded to
 * the type that the kernels compute in: float, unless the cloud has doubles. */
#include "select/kernels.h"
#include "select/select.h"

/* The tolerance of Eigen's isIdentity() for floats. PCL skips a transform that passes that test. */
#define IDENTITY_TOLERANCE 1e-5f

static uint32_t arithmetic_size(const gpcl_source *source) {
  return gpcl_has_doubles(&source->points.layout) ? 8 : 4;
}

static gpcl_matrix to_matrix(const double *rows, uint32_t size) {
  gpcl_matrix matrix;
  for (int i = 0; i < 12; i++)
    matrix.at[i / 4][i % 4] = gpcl_real_bits(rows[i], size);
  return matrix;
}

/* With doubles only an exact identity is skipped, since 1e-5 of a UTM coordinate is tens of
 * metres. */
static bool is_identity(const double *rows, uint32_t size) {
  for (int i = 0; i < 12; i++) {
    const float wanted = i / 4 == i % 4 ? 1.0f : 0.0f, value = (float)rows[i];
    const float scale = wanted == 1 ? fminf(fabsf(value), 1) : 1;
    if (size == 8 ? rows[i] != wanted : fabsf(value - wanted) > scale * IDENTITY_TOLERANCE)
      return false;
  }
  return true;
}

/* The transpose of Rz(yaw) Ry(pitch) Rx(roll). */
static void invert_rotation(const double angles[3], uint32_t size, double rows[12]) {
  double c[3], s[3];
  for (int axis = 0; axis < 3; axis++) {
    const double angle = gpcl_real_value(gpcl_real_bits(angles[axis], size), size);
    c[axis] = cos(angle);
    s[axis] = sin(angle);
  }
  const double rotation[3][3] = {
      {c[2] * c[1], c[2] * s[1] * s[0] - s[2] * c[0], c[2] * s[1] * c[0] + s[2] * s[0]},
      {s[2] * c[1], s[2] * s[1] * s[0] + c[2] * c[0], s[2] * s[1] * c[0] - c[2] * s[0]},
      {-s[1], c[1] * s[0], c[1] * c[0]}};
  for (int i = 0; i < 12; i++)
    rows[i] = i % 4 == 3 ? 0 : rotation[i % 4][i / 4];
}

gpcl_status gpcl_prepare_test(gpcl_engine *engine, gpcl_points *points, bool negative,
                              uint32_t non_finite_marker, gpcl_test *test) {
  const uint8_t *before = points->markers;
  if (!before)
    GPCL_TRY(GPCL_SCRATCH(engine, points->count, &points->markers));
  *test = (gpcl_test){.points = points->data,
                      .before = before,
                      .markers = points->markers,
                      .layout = points->layout,
                      .negative = negative,
                      .non_finite_marker = non_finite_marker};
  return GPCL_OK;
}

gpcl_status gpcl_apply_transform(gpcl_engine *engine, gpcl_source *source, const double *matrix) {
  gpcl_points *points = &source->points;
  const uint8_t *before = points->data;
  if (!source->own_copy)
    GPCL_TRY(gpcl_take(engine, GPCL_POOL_COPIES, (size_t)points->count * points->layout.stride,
                       &source->own_copy));
  points->data = source->own_copy;
  return GPCL_LAUNCH(engine, move_point, gpcl_exactly(points->count), .points = before,
                     .moved = source->own_copy, .layout = points->layout,
                     .matrix = to_matrix(matrix, arithmetic_size(source)));
}

gpcl_status gpcl_apply_box(gpcl_engine *engine, gpcl_source *source, const gpcl_box *box) {
  const uint32_t size = arithmetic_size(source);
  double from_angles[12];
  invert_rotation(box->rotation, size, from_angles);
  const double *inverse = box->inverse_rotation ? box->inverse_rotation : from_angles;
  gpcl_box_rule rule = {.inverse_rotation = to_matrix(inverse, size),
                        .transforms = box->transform && !is_identity(box->transform, size),
                        .rotates = !is_identity(inverse, size)};
  if (rule.transforms)
    rule.transform = to_matrix(box->transform, size);
  for (int axis = 0; axis < 3; axis++) {
    rule.translation[axis] = gpcl_real_bits(box->translation[axis], size);
    rule.min[axis] = gpcl_real_bits(box->min[axis], size);
    rule.max[axis] = gpcl_real_bits(box->max[axis], size);
  }
  gpcl_test test;
  GPCL_TRY(gpcl_prepare_test(engine, &source->points, box->negative, GPCL_IGNORED, &test));
  return GPCL_LAUNCH(engine, test_box, gpcl_exactly(source->points.count), .test = test,
                     .box = rule);
}

static uint64_t squared(double length, uint32_t size) {
  return size == 8 ? gpcl_double_bits(length * length)
                   : gpcl_float_bits((float)length * (float)length);
}

gpcl_status gpcl_apply_range(gpcl_engine *engine, gpcl_source *source, const gpcl_range *range) {
  const uint32_t size = arithmetic_size(source);
  gpcl_test test;
  GPCL_TRY(gpcl_prepare_test(engine, &source->points, range->negative, GPCL_REMOVED, &test));
  return GPCL_LAUNCH(engine, test_range, gpcl_exactly(source->points.count), .test = test,
                     .range = {squared(range->min, size), squared(range->max, size)});
}
