/* Sort keys that put each cloud in Morton order, so that a tile's points lie close together. The
 * order affects only the speed of sampling, so the divisions here need not round alike on every
 * device. */
#ifndef GPCL_SAMPLING_ORDER_KERNELS_H
#define GPCL_SAMPLING_ORDER_KERNELS_H

#include "backend/kernel.h"
#include "batch/point.h"
#include "batch/shape.h"
#include "common/morton.h"

#define GPCL_SAMPLING_ORDER_KERNELS(X)                                                             \
  X(sampling_measure_cloud, 3)                                                                     \
  X(sampling_key, 5)
GPCL_SAMPLING_ORDER_KERNELS(GPCL_DECLARE_KERNEL)

/* The centre and size of a cloud. They are medians because outliers would stretch a bounding
 * box. */
typedef struct gpcl_sampling_cloud {
  float middle[3];
  float spread;
  uint32_t first_finite; /* a row, or GPCL_NONE */
} gpcl_sampling_cloud;

/* The medians are taken over this many evenly spaced rows. */
#define GPCL_SAMPLING_PROBES 24u

GPCL_RULE float gpcl_sampling_median(const float *values, uint32_t count, float if_none) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t below = 0, at_most = 0;
    for (uint32_t other = 0; other < count; other++) {
      /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `count` are set. */
      below += values[other] < values[i];
      at_most += values[other] <= values[i];
    }
    if (below <= count / 2 && count / 2 < at_most)
      return values[i];
  }
  return if_none;
}

typedef struct gpcl_sampling_measure_cloud_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL gpcl_sampling_cloud *clouds;
  gpcl_batch_shape shape;
} gpcl_sampling_measure_cloud_args;

GPCL_RULE void gpcl_sampling_measure_cloud(uint32_t cloud,
                                           const gpcl_sampling_measure_cloud_args *args) {
  const gpcl_batch_range rows = gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud);
  const uint32_t step = GPCL_DIVIDE_UP(rows.end - rows.begin, GPCL_SAMPLING_PROBES);
  float probes[3][GPCL_SAMPLING_PROBES], offsets[GPCL_SAMPLING_PROBES];
  uint32_t finite = 0, apart = 0;
  for (uint32_t row = rows.begin; row < rows.end; row += step) {
    const gpcl_batch_point point =
        gpcl_read_batch_point(args->points, args->shape.width[GPCL_POINT_SIDE], row);
    probes[0][finite] = point.x;
    probes[1][finite] = point.y;
    probes[2][finite] = point.z;
    finite += gpcl_batch_is_finite(point);
  }
  gpcl_sampling_cloud measured;
  for (int axis = 0; axis < 3; axis++)
    measured.middle[axis] = gpcl_sampling_median(probes[axis], finite, 0);
  for (uint32_t i = 0; i < finite; i++) {
    offsets[apart] = 0;
    for (int axis = 0; axis < 3; axis++)
      offsets[apart] += fabsf(probes[axis][i] - measured.middle[axis]);
    apart += offsets[apart] > 0; /* duplicates of the centre say nothing about the spread */
  }
  measured.spread = gpcl_sampling_median(offsets, apart, 1);
  measured.first_finite = GPCL_NONE;
  args->clouds[cloud] = measured;
}

#define GPCL_SAMPLING_AXIS_BITS 10
#define GPCL_SAMPLING_CODE_BITS (3 * GPCL_SAMPLING_AXIS_BITS)

/* Maps an unbounded axis to 1,024 cells. They widen away from the centre, as the gaps between a
 * lidar's points do. */
GPCL_RULE uint32_t gpcl_sampling_cell(float offset, float spread) {
  const float half_way = 1 << (GPCL_SAMPLING_AXIS_BITS - 1);
  const float cell = half_way + half_way * (offset / (fabsf(offset) + spread));
  return (uint32_t)gpcl_batch_clamp(cell, 0, 2 * half_way - 1); /* a NaN becomes 0 */
}

typedef struct gpcl_sampling_key_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL gpcl_sampling_cloud *clouds;
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *rows;
  gpcl_batch_shape shape;
  uint32_t code_bits; /* of the Morton code that fit in a key, below the cloud's number */
} gpcl_sampling_key_args;

/* Also finds each cloud's first finite point. */
GPCL_RULE void gpcl_sampling_key(uint32_t row, const gpcl_sampling_key_args *args) {
  const uint32_t width = args->shape.width[GPCL_POINT_SIDE];
  const uint32_t cloud = gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_POINT_SIDE, row);
  GPCL_GLOBAL gpcl_sampling_cloud *measured = &args->clouds[cloud];
  const gpcl_batch_point point = gpcl_read_batch_point(args->points, width, row);
  const uint64_t code =
      gpcl_morton_code(gpcl_sampling_cell(point.x - measured->middle[0], measured->spread),
                       gpcl_sampling_cell(point.y - measured->middle[1], measured->spread),
                       gpcl_sampling_cell(point.z - measured->middle[2], measured->spread));
  args->keys[row] =
      cloud << args->code_bits | (uint32_t)code >> (GPCL_SAMPLING_CODE_BITS - args->code_bits);
  args->rows[row] = row;
  if (gpcl_batch_is_finite(point) &&
      (row == gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud).begin ||
       !gpcl_batch_is_finite(gpcl_read_batch_point(args->points, width, row - 1))))
    gpcl_atomic_min(&measured->first_finite, row);
}

#endif
