/* The index of a ball query: the points sorted by bucket, and within one by row. */
#ifndef GPCL_BALL_QUERY_INDEX_KERNELS_H
#define GPCL_BALL_QUERY_INDEX_KERNELS_H

#include "backend/kernel.h"
#include "ball_query/cells.h"

#define GPCL_BALL_QUERY_INDEX_KERNELS(X)                                                           \
  X(ball_key, 5)                                                                                   \
  X(ball_bound_stretch, 3)
GPCL_BALL_QUERY_INDEX_KERNELS(GPCL_DECLARE_KERNEL)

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

/* Item i also empties bucket i, which saves a launch. Points that are not finite get a last bucket
 * that no ball meets. */
GPCL_RULE void gpcl_ball_key(uint32_t i, const gpcl_ball_key_args *args) {
  const gpcl_batch_shape *shape = &args->shape;
  uint32_t bucket = gpcl_batch_table_size(shape, GPCL_BALL_POINTS_PER_BUCKET);
  if (i < bucket)
    args->ranges[i].begin = args->ranges[i].end = 0;
  if (i >= shape->rows[GPCL_POINT_SIDE])
    return;
  const gpcl_site site = gpcl_read_site(args->points, shape->width[GPCL_POINT_SIDE], i);
  if (gpcl_site_is_finite(site)) {
    const uint32_t cloud = gpcl_batch_cloud_of(args->starts, shape, GPCL_POINT_SIDE, i);
    const gpcl_batch_range rows = gpcl_batch_rows(args->starts, shape, GPCL_POINT_SIDE, cloud);
    bucket = gpcl_ball_bucket(
        &args->grid, gpcl_batch_table_part(rows, cloud, GPCL_BALL_POINTS_PER_BUCKET), site, 0);
  }
  args->keys[i] = bucket;
  args->rows[i] = i;
}

/* Sorted points under one box. Balls that just miss a heap of duplicates step over it by these. */
#define GPCL_BALL_STRETCH 128u

typedef struct gpcl_ball_bound_stretch_args {
  GPCL_GLOBAL const uint32_t *keys;
  GPCL_GLOBAL const gpcl_site *sites;
  GPCL_GLOBAL gpcl_site_box *boxes;
  uint32_t count;
} gpcl_ball_bound_stretch_args;

GPCL_RULE bool gpcl_ball_fills_stretch(GPCL_GLOBAL const uint32_t *keys, uint32_t count,
                                       uint32_t stretch) {
  const uint32_t first = stretch * GPCL_BALL_STRETCH, last = first + GPCL_BALL_STRETCH - 1;
  return last < count && keys[first] == keys[last];
}

/* A stretch that is not filled by one bucket gets a box that every ball meets. */
GPCL_RULE void gpcl_ball_bound_stretch(uint32_t stretch, const gpcl_ball_bound_stretch_args *args) {
  gpcl_site_box box = gpcl_site_cube(-INFINITY);
  if (gpcl_ball_fills_stretch(args->keys, args->count, stretch)) {
    GPCL_GLOBAL const gpcl_site *sites = args->sites + stretch * GPCL_BALL_STRETCH;
    box = gpcl_site_cube(INFINITY);
    for (uint32_t i = 0; i < GPCL_BALL_STRETCH; i++)
      gpcl_widen_site_box(&box, sites[i]);
  }
  args->boxes[stretch] = box;
}

#endif
