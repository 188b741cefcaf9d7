/* Kernels that build the hash grid: the points sorted by bucket, and within each bucket by row. */
#ifndef GPCL_BALL_QUERY_GRID_KERNELS_H
#define GPCL_BALL_QUERY_GRID_KERNELS_H

#include "backend/kernel.h"
#include "ball_query/cells.h"

#define GPCL_BALL_QUERY_GRID_KERNELS(X)                                                            \
  X(ball_key, 5)                                                                                   \
  X(ball_bound_segment, 3)
GPCL_BALL_QUERY_GRID_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ball_key_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *rows;
  GPCL_GLOBAL gpcl_batch_range *ranges;
  gpcl_batch_shape shape;
  gpcl_ball_grid grid;
} gpcl_ball_key_args;

GPCL_RULE uint32_t gpcl_ball_key_items(const gpcl_batch_shape *shape) {
  const uint32_t buckets = gpcl_batch_table_size(shape, GPCL_BALL_POINTS_PER_BUCKET);
  return GPCL_MAX(shape->rows[GPCL_POINT_SIDE], buckets);
}

/* Gives point i its bucket as a sort key. Item i also clears the range of bucket i, which saves a
 * launch. Points that are not finite go to an extra bucket that no ball searches. */
GPCL_RULE void gpcl_ball_key(uint32_t i, const gpcl_ball_key_args *args) {
  const gpcl_batch_shape *shape = &args->shape;
  uint32_t bucket = gpcl_batch_table_size(shape, GPCL_BALL_POINTS_PER_BUCKET);
  if (i < bucket)
    args->ranges[i].begin = args->ranges[i].end = 0;
  if (i >= shape->rows[GPCL_POINT_SIDE])
    return;
  const gpcl_batch_point point =
      gpcl_read_batch_point(args->points, shape->width[GPCL_POINT_SIDE], i);
  if (gpcl_batch_is_finite(point)) {
    const uint32_t cloud = gpcl_batch_cloud_of(args->starts, shape, GPCL_POINT_SIDE, i);
    const gpcl_batch_range rows = gpcl_batch_rows(args->starts, shape, GPCL_POINT_SIDE, cloud);
    bucket = gpcl_ball_bucket(
        &args->grid, gpcl_batch_table_part(rows, cloud, GPCL_BALL_POINTS_PER_BUCKET), point, 0);
  }
  args->keys[i] = bucket;
  args->rows[i] = i;
}

/* A segment is this many consecutive sorted points, with a bounding box. Drivers write missing
 * returns as thousands of equal points; a ball that just misses those skips them by their boxes. */
#define GPCL_BALL_SEGMENT 128u

typedef struct gpcl_ball_bound_segment_args {
  GPCL_GLOBAL const uint32_t *keys;
  GPCL_GLOBAL const gpcl_batch_point *sorted;
  GPCL_GLOBAL gpcl_batch_box *boxes;
  uint32_t count;
} gpcl_ball_bound_segment_args;

GPCL_RULE bool gpcl_ball_segment_is_one_bucket(GPCL_GLOBAL const uint32_t *keys, uint32_t count,
                                               uint32_t segment) {
  const uint32_t first = segment * GPCL_BALL_SEGMENT, last = first + GPCL_BALL_SEGMENT - 1;
  return last < count && keys[first] == keys[last];
}

/* A segment that is not all of one bucket gets an infinite box, so it is never skipped. */
GPCL_RULE void gpcl_ball_bound_segment(uint32_t segment, const gpcl_ball_bound_segment_args *args) {
  gpcl_batch_box box = gpcl_batch_infinite_box();
  if (gpcl_ball_segment_is_one_bucket(args->keys, args->count, segment)) {
    GPCL_GLOBAL const gpcl_batch_point *sorted = args->sorted + segment * GPCL_BALL_SEGMENT;
    box = gpcl_batch_empty_box();
    for (uint32_t i = 0; i < GPCL_BALL_SEGMENT; i++)
      gpcl_widen_batch_box(&box, sorted[i]);
  }
  args->boxes[segment] = box;
}

#endif
