/* Where each cloud of a batch lies in its array.
 *
 * An operation has two sides with the same number of clouds: the points, and the centres or
 * samples. A row is one point or centre, numbered through the whole batch. `starts` holds each
 * cloud's first row and then the total, for the points and then for the centres. It is NULL if both
 * sides are dense. */
#ifndef GPCL_BATCH_SHAPE_H
#define GPCL_BATCH_SHAPE_H

#include "common/portable.h"

enum { GPCL_POINT_SIDE, GPCL_CENTRE_SIDE, GPCL_SIDES };

typedef struct gpcl_batch_shape {
  uint32_t clouds;
  uint32_t rows[GPCL_SIDES];
  uint32_t rows_per_cloud[GPCL_SIDES]; /* the mean, if there are `starts` */
  uint32_t width[GPCL_SIDES];          /* the elements in a row */
} gpcl_batch_shape;

/* [begin, end), aligned so that a GPU reads it in one load. */
typedef struct __attribute__((aligned(8))) gpcl_batch_range {
  uint32_t begin;
  uint32_t end;
} gpcl_batch_range;

GPCL_RULE gpcl_batch_range gpcl_batch_rows(GPCL_GLOBAL const uint32_t *starts,
                                           const gpcl_batch_shape *shape, int side,
                                           uint32_t cloud) {
  const uint32_t size = shape->rows_per_cloud[side], at = side * (shape->clouds + 1) + cloud;
  const gpcl_batch_range rows = {starts ? starts[at] : cloud * size,
                                 starts ? starts[at + 1] : (cloud + 1) * size};
  return rows;
}

GPCL_RULE uint32_t gpcl_batch_cloud_of(GPCL_GLOBAL const uint32_t *starts,
                                       const gpcl_batch_shape *shape, int side, uint32_t row) {
  if (!starts)
    return row / shape->rows_per_cloud[side];
  starts += side * (shape->clouds + 1);
  uint32_t cloud = 0;
  for (uint32_t end = shape->clouds; end - cloud > 1;) {
    const uint32_t middle = (cloud + end) / 2;
    if (starts[middle] <= row)
      cloud = middle;
    else
      end = middle;
  }
  return cloud;
}

/* All clouds share one table, such as a hash table, with an element for every `rows_per_element`
 * rows. This gives one cloud's part of it. No part is empty, and together they fit
 * gpcl_batch_table_size(). */
GPCL_RULE gpcl_batch_range gpcl_batch_table_part(gpcl_batch_range rows, uint32_t cloud,
                                                 uint32_t rows_per_element) {
  const gpcl_batch_range part = {rows.begin / rows_per_element + cloud,
                                 rows.end / rows_per_element + cloud + 1};
  return part;
}

GPCL_RULE uint32_t gpcl_batch_table_size(const gpcl_batch_shape *shape, uint32_t rows_per_element) {
  return shape->rows[GPCL_POINT_SIDE] / rows_per_element + shape->clouds;
}

#endif
