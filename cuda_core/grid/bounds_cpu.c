/* The bounding box, in vector instructions. */
#include "backend/cpu/lanes.h"

uint32_t gpcl_cpu_widen_bounds(const gpcl_points *points, uint32_t begin, uint32_t end,
                               gpcl_bounds *bounds) {
  const gpcl_layout layout = points->layout;
  if (!gpcl_suits_lanes(&layout))
    return begin;
  const gpcl_floats infinity = {INFINITY, INFINITY, INFINITY, INFINITY};
  gpcl_floats low[3] = {infinity, infinity, infinity}, high[3] = {-infinity, -infinity, -infinity};
  uint32_t i = begin;
  for (; gpcl_lanes_fit(i, end); i += GPCL_LANES) {
    gpcl_floats p[3];
    const gpcl_ints kept = gpcl_read_lanes(points->data, &layout, i, p) &
                           (gpcl_read_markers(points->markers, i) == GPCL_KEPT);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      const gpcl_floats or_nan = (gpcl_floats)((gpcl_ints)p[axis] | ~kept);
      low[axis] = gpcl_lower(or_nan, low[axis]);
      high[axis] = gpcl_higher(or_nan, high[axis]);
    }
  }
  for (int lane = 0; lane < GPCL_LANES; lane++) {
    if (low[0][lane] > high[0][lane])
      continue;
    gpcl_position corners[2];
    for (int axis = 0; axis < 3; axis++) {
      corners[0].bits[axis] = gpcl_float_bits(low[axis][lane]);
      corners[1].bits[axis] = gpcl_float_bits(high[axis][lane]);
    }
    gpcl_widen_bounds(bounds, &corners[0], &layout);
    gpcl_widen_bounds(bounds, &corners[1], &layout);
  }
  return i;
}
