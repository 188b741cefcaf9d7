#include "transform_loss.h"

#include "io/positions.h"

static gpcl_io_bounds move_box(const gpcl_io_bounds *box, const double *matrix) {
  gpcl_io_bounds moved;
  for (size_t axis = 0; axis < 3; axis++) {
    const double *row = matrix + 4 * axis;
    moved.min[axis] = moved.max[axis] = row[3];
    for (int i = 0; i < 3; i++) {
      moved.min[axis] += fmin(row[i] * box->min[i], row[i] * box->max[i]);
      moved.max[axis] += fmax(row[i] * box->min[i], row[i] * box->max[i]);
    }
  }
  return moved;
}

/* Such a matrix can bring a far cloud home with no rounding at all. */
static bool is_float_shift(const double *matrix) {
  for (int i = 0; i < 12; i++)
    if (matrix[i] != (i % 4 == 3 ? io_round_to_float(matrix[i]) : i % 5 == 0))
      return false;
  return true;
}

void warn_of_transform_loss(const gpcl_cloud *cloud, const double *const *matrices, size_t count,
                            gpcl_io_report *report) {
  gpcl_io_bounds box = io_empty_bounds();
  if (count == 0 || !io_choose_position_type(cloud, GPCL_POSITIONS_DOUBLES) ||
      io_extend_bounds(&box, cloud) == 0)
    return;
  for (size_t i = 0; i < count; i++) {
    const bool starts_far = io_bounds_need_doubles(&box);
    box = move_box(&box, matrices[i]);
    if (io_bounds_need_doubles(&box) || (starts_far && !is_float_shift(matrices[i]))) {
      io_warn(report, "this far from 0, float32 positions lose a millimetre or more as they are "
                      "moved; --doubles keeps them in float64");
      return;
    }
  }
}
