/* The bounding box of each span of points, on a GPU. */
#ifndef GPCL_PRIMITIVES_BOUNDS_GROUP_KERNELS_H
#define GPCL_PRIMITIVES_BOUNDS_GROUP_KERNELS_H

#include "common/point.h"
#include "primitives/group.h"

#define GPCL_PRIMITIVES_BOUNDS_GROUP_KERNELS(X) X(bound_span, 3)
GPCL_PRIMITIVES_BOUNDS_GROUP_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_bound_span_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL gpcl_bounds *of_group;
  gpcl_layout layout;
  uint32_t count;
  uint32_t span;
} gpcl_bound_span_args;

#ifndef GPCL_ON_HOST

GPCL_RULE void gpcl_bound_span(const gpcl_bound_span_args *args, GPCL_LOCAL uint32_t *words) {
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  for (uint32_t i = GPCL_SPAN_BEGIN(args) + GPCL_THREAD; i < GPCL_SPAN_END(args);
       i += GPCL_GROUP_SIZE) {
    gpcl_position position;
    if (gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position))
      gpcl_widen_bounds(&bounds, &position, &args->layout);
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds.low[axis] = gpcl_group_min(bounds.low[axis], words);
    bounds.high[axis] = ~gpcl_group_min(~bounds.high[axis], words);
  }
  if (GPCL_THREAD == 0)
    args->of_group[GPCL_GROUP] = bounds;
}

#endif

#endif
