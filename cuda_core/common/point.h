/* Points, their positions and their bounds, as kernels see them. */
#ifndef GPCL_COMMON_POINT_H
#define GPCL_COMMON_POINT_H

#include "common/bits.h"

/* A marker is a byte for each point that says whether the steps so far have kept it. */
enum {
  GPCL_REMOVED = 0,
  GPCL_KEPT = 1,
  GPCL_IGNORED = 2 /* dropped, but not listed as removed */
};

typedef struct gpcl_layout {
  uint32_t stride;
  uint32_t offset[3]; /* of x, y and z */
  uint32_t size[3];   /* 4 for a float, 8 for a double */
} gpcl_layout;

/* Evenly spaced points in engine memory. */
typedef struct gpcl_points {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL uint8_t *markers; /* NULL until a step drops any */
  gpcl_layout layout;
  uint32_t count;
} gpcl_points;

/* The bits of x, y and z, each in its own type. */
typedef struct gpcl_position {
  uint64_t bits[3];
} gpcl_position;

GPCL_RULE bool gpcl_has_doubles(const gpcl_layout *layout) {
  return (layout->size[0] | layout->size[1] | layout->size[2]) != 4;
}

/* False if the position is not finite. */
GPCL_RULE bool gpcl_read_position(GPCL_GLOBAL const uint8_t *points, const gpcl_layout *layout,
                                  uint32_t i, gpcl_position *position) {
  GPCL_GLOBAL const uint8_t *point = points + (uint64_t)i * layout->stride;
  bool finite = true;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = layout->size[axis] == 8 ? 8 : 4;
    position->bits[axis] = gpcl_load(point + layout->offset[axis], size);
    finite &= gpcl_is_finite(position->bits[axis], size);
  }
  return finite;
}

/* False also if an earlier step dropped the point. `markers` is NULL when there was none. */
GPCL_RULE bool gpcl_read_kept_position(GPCL_GLOBAL const uint8_t *points,
                                       GPCL_GLOBAL const uint8_t *markers,
                                       const gpcl_layout *layout, uint32_t i,
                                       gpcl_position *position) {
  const bool finite = gpcl_read_position(points, layout, i, position);
  return finite && (!markers || markers[i] == GPCL_KEPT);
}

/* A bounding box, as the gpcl_order_key() of each coordinate, so that floats and doubles are
 * compared alike. `low` is above `high` while the box holds no point. */
typedef struct gpcl_bounds {
  uint64_t low[3];
  uint64_t high[3];
} gpcl_bounds;

GPCL_RULE void gpcl_clear_bounds(gpcl_bounds *bounds) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds->low[axis] = ~(uint64_t)0;
    bounds->high[axis] = 0;
  }
}

GPCL_RULE void gpcl_widen_bounds(gpcl_bounds *bounds, const gpcl_position *position,
                                 const gpcl_layout *layout) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t key = gpcl_order_key(position->bits[axis], layout->size[axis], GPCL_REAL);
    bounds->low[axis] = GPCL_MIN(bounds->low[axis], key);
    bounds->high[axis] = GPCL_MAX(bounds->high[axis], key);
  }
}

GPCL_RULE void gpcl_join_bounds(gpcl_bounds *bounds, const gpcl_bounds *other) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds->low[axis] = GPCL_MIN(bounds->low[axis], other->low[axis]);
    bounds->high[axis] = GPCL_MAX(bounds->high[axis], other->high[axis]);
  }
}

/* Where a point starts in a cloud whose rows are padded; `width` is 0 when they are not. */
GPCL_RULE uint64_t gpcl_point_offset(uint32_t index, uint32_t stride, uint32_t width,
                                     uint64_t row_stride) {
  if (width == 0)
    return (uint64_t)index * stride;
  return index / width * row_stride + (uint64_t)(index % width) * stride;
}

#endif
