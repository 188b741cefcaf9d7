/* A stretch of the cloud with its positions as three arrays, which plain loops take in vectors. */
#ifndef GPCL_CLOUD_STRETCH_CPU_H
#define GPCL_CLOUD_STRETCH_CPU_H

#include "backend/cpu/lanes.h"
#include "backend/cpu/wide.h"

/* With all that is made of them, so many points stay in the first cache. */
#define GPCL_STRETCH_POINTS 256

typedef struct gpcl_stretch {
  _Alignas(32) float axis[3][GPCL_STRETCH_POINTS];
  uint32_t first;
  uint32_t count;
} gpcl_stretch;

/* The processor's own prefetching stops at the end of each page. */
GPCL_RULE void gpcl_fetch_later_points(const gpcl_points *points, size_t i) {
  const size_t stride = points->layout.stride, page = 4096, line = 64;
  const uintptr_t later = (uintptr_t)points->data + i * stride + page;
  __builtin_prefetch((const void *)later);
  if (GPCL_LANES * stride > line)
    __builtin_prefetch((const void *)(later + line));
}

/* For float positions. A point that a step has dropped reads as a NaN, as do the places from the
 * stretch's end to that of a vector. */
GPCL_RULE void gpcl_read_stretch(const gpcl_points *given, gpcl_stretch *stretch) {
  const gpcl_points points = *given;
  const uint32_t first = stretch->first, count = stretch->count;
  const uint32_t stop =
      gpcl_suits_lanes(&points.layout) ? GPCL_MIN(count + 1, points.count - first) : 0;
  uint32_t k = 0;
  for (; gpcl_lanes_fit(k, stop); k += GPCL_LANES) {
    gpcl_floats p[3];
    gpcl_fetch_later_points(&points, first + k);
    gpcl_read_lanes(points.data, &points.layout, first + k, p);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      memcpy(&stretch->axis[axis][k], &p[axis], sizeof p[axis]);
  }
  for (; k < count; k++)
    for (int axis = 0; axis < 3; axis++)
      memcpy(&stretch->axis[axis][k],
             points.data + (size_t)(first + k) * points.layout.stride + points.layout.offset[axis],
             sizeof(float));
  for (k = count; k < gpcl_whole_vectors(count); k++)
    stretch->axis[0][k] = stretch->axis[1][k] = stretch->axis[2][k] = NAN;
  for (size_t j = 0; points.markers && j < count; j++)
    stretch->axis[0][j] = points.markers[first + j] == GPCL_KEPT ? stretch->axis[0][j] : NAN;
}

/* All ones if the point is finite and kept. Zero times an infinity or a NaN is a NaN. */
GPCL_RULE uint32_t gpcl_kept_mask(const gpcl_stretch *stretch, size_t k) {
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): whole vectors are set. */
  return -(uint32_t)(stretch->axis[0][k] * 0.0f * stretch->axis[1][k] * stretch->axis[2][k] ==
                     0.0f);
}

GPCL_RULE float gpcl_mask_float(float value, uint32_t mask) {
  return gpcl_as_float(gpcl_float_bits(value) & mask);
}

#endif
