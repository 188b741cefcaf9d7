/* Finding one centre's hits with one thread, by a linear scan or by a search of the hash grid. */
#ifndef GPCL_BALL_QUERY_KERNELS_H
#define GPCL_BALL_QUERY_KERNELS_H

#include "backend/kernel.h"
#include "ball_query/grid_kernels.h"

#define GPCL_BALL_QUERY_KERNELS(X)                                                                 \
  X(ball_scan, 8)                                                                                  \
  X(ball_search, 8)
GPCL_BALL_QUERY_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ball_args {
  GPCL_GLOBAL const float *points; /* for a scan */
  GPCL_GLOBAL const float *centres;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL const gpcl_batch_point *sorted; /* these three for a search */
  GPCL_GLOBAL const gpcl_batch_range *ranges;
  GPCL_GLOBAL const gpcl_batch_box *boxes;
  GPCL_GLOBAL uint32_t *indices;
  GPCL_GLOBAL uint32_t *counts; /* may be NULL */
  gpcl_batch_shape shape;
  gpcl_ball_grid grid;
  float squared_radius;
  uint32_t nsample;
} gpcl_ball_args, gpcl_ball_scan_args, gpcl_ball_search_args;

typedef struct gpcl_ball {
  gpcl_batch_point centre;
  uint32_t cloud;
  gpcl_batch_range rows;       /* of the cloud's points */
  GPCL_GLOBAL uint32_t *slots; /* the centre's `nsample` elements of the result */
} gpcl_ball;

GPCL_RULE gpcl_ball gpcl_ball_at(const gpcl_ball_args *args, uint32_t centre) {
  gpcl_ball ball;
  ball.centre = gpcl_read_batch_point(args->centres, args->shape.width[GPCL_CENTRE_SIDE], centre);
  ball.cloud = gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_CENTRE_SIDE, centre);
  ball.rows = gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, ball.cloud);
  ball.slots = args->indices + centre * args->nsample;
  return ball;
}

GPCL_RULE bool gpcl_ball_contains(const gpcl_ball_args *args, const gpcl_ball *ball,
                                  gpcl_batch_point point) {
  return gpcl_batch_distance(ball->centre, point) < args->squared_radius;
}

GPCL_RULE bool gpcl_ball_overlaps_segment(const gpcl_ball_args *args, const gpcl_ball *ball,
                                          uint32_t segment) {
  return gpcl_batch_box_distance(args->boxes[segment], ball->centre) < args->squared_radius;
}

/* For a finite centre. */
GPCL_RULE uint32_t gpcl_ball_octant_bucket(const gpcl_ball_args *args, const gpcl_ball *ball,
                                           uint32_t octant) {
  return gpcl_ball_bucket(
      &args->grid, gpcl_batch_table_part(ball->rows, ball->cloud, GPCL_BALL_POINTS_PER_BUCKET),
      ball->centre, octant);
}

/* Writes the count, and pads the unused slots with the first hit, or with 0 if there is none.
 * `threads` threads share the work. */
GPCL_RULE void gpcl_ball_finish(const gpcl_ball_args *args, const gpcl_ball *ball, uint32_t hits,
                                uint32_t thread, uint32_t threads) {
  if (args->counts && thread == 0)
    args->counts[ball->centre.row] = hits;
  const uint32_t filler = hits > 0 && hits < args->nsample ? ball->slots[0] : 0;
  for (uint32_t slot = hits + thread; slot < args->nsample; slot += threads)
    ball->slots[slot] = filler;
}

/* Scans the cloud's first `most` points. True if that finished the ball: it is full, or the cloud
 * has no more points. */
GPCL_RULE bool gpcl_ball_scan_first(uint32_t centre, const gpcl_ball_args *args, uint32_t most) {
  const gpcl_ball ball = gpcl_ball_at(args, centre);
  const uint32_t size = ball.rows.end - ball.rows.begin, width = args->shape.width[GPCL_POINT_SIDE];
  uint32_t hits = 0;
  for (uint32_t i = 0; i < GPCL_MIN(size, most) && hits < args->nsample; i++)
    if (gpcl_ball_contains(args, &ball,
                           gpcl_read_batch_point(args->points, width, ball.rows.begin + i)))
      ball.slots[hits++] = i;
  gpcl_ball_finish(args, &ball, hits, 0, 1);
  return size <= most || hits == args->nsample;
}

GPCL_RULE void gpcl_ball_scan(uint32_t centre, const gpcl_ball_args *args) {
  gpcl_ball_scan_first(centre, args, GPCL_NONE);
}

/* A cursor in one bucket. `row` is its next hit if `at_hit`, and otherwise a lower bound on that.
 * It is GPCL_NONE once the bucket is exhausted. */
typedef struct gpcl_ball_cursor {
  gpcl_batch_range remaining;
  uint32_t row;
  bool at_hit;
} gpcl_ball_cursor;

/* Moves to the next hit, but stops at the end of a segment: other buckets may fill the ball before
 * this one is needed again. */
GPCL_RULE void gpcl_ball_advance(const gpcl_ball_args *args, const gpcl_ball *ball,
                                 gpcl_ball_cursor *cursor) {
  uint32_t at = cursor->remaining.begin;
  const uint32_t end = cursor->remaining.end;
  while (at % GPCL_BALL_SEGMENT == 0 && at < end &&
         !gpcl_ball_overlaps_segment(args, ball, at / GPCL_BALL_SEGMENT))
    at += GPCL_BALL_SEGMENT;
  const uint32_t stop = GPCL_MIN(end, (at / GPCL_BALL_SEGMENT + 1) * GPCL_BALL_SEGMENT);
  while (at < stop && !gpcl_ball_contains(args, ball, args->sorted[at]))
    at++;
  cursor->at_hit = at < stop;
  cursor->row = at < end ? args->sorted[at].row : GPCL_NONE;
  cursor->remaining.begin = at + cursor->at_hit;
}

/* Opens a cursor in each distinct, non-empty bucket of the ball's octants. Returns their number. */
GPCL_RULE uint32_t gpcl_ball_open_buckets(const gpcl_ball_args *args, const gpcl_ball *ball,
                                          gpcl_ball_cursor *cursors) {
  uint32_t opened = 0, begins[GPCL_BALL_OCTANTS];
  for (uint32_t octant = 0; octant < GPCL_BALL_OCTANTS; octant++) {
    const gpcl_batch_range range = args->ranges[gpcl_ball_octant_bucket(args, ball, octant)];
    bool wanted = range.begin < range.end;
    for (uint32_t other = 0; other < opened; other++)
      wanted &= begins[other] != range.begin;
    if (!wanted)
      continue;
    begins[opened] = range.begin;
    cursors[opened].remaining = range;
    gpcl_ball_advance(args, ball, &cursors[opened++]);
  }
  return opened;
}

/* Merges the buckets' hits by row, and stops once the ball is full. */
GPCL_RULE void gpcl_ball_search(uint32_t centre, const gpcl_ball_args *args) {
  const gpcl_ball ball = gpcl_ball_at(args, centre);
  gpcl_ball_cursor cursors[GPCL_BALL_OCTANTS];
  uint32_t hits = 0;
  uint32_t open =
      gpcl_batch_is_finite(ball.centre) ? gpcl_ball_open_buckets(args, &ball, cursors) : 0;
  while (open > 0 && hits < args->nsample) {
    uint32_t first = 0, row = cursors[0].row;
    for (uint32_t other = 1; other < open; other++) {
      first = cursors[other].row < row ? other : first;
      row = GPCL_MIN(cursors[other].row, row);
    }
    if (cursors[first].at_hit)
      ball.slots[hits++] = row - ball.rows.begin;
    gpcl_ball_advance(args, &ball, &cursors[first]);
    if (cursors[first].row == GPCL_NONE)
      cursors[first] = cursors[--open];
  }
  gpcl_ball_finish(args, &ball, hits, 0, 1);
}

#endif
