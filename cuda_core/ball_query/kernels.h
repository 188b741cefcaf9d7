/* A centre's hits, by a scan of its cloud or by a search of the index. */
#ifndef GPCL_BALL_QUERY_KERNELS_H
#define GPCL_BALL_QUERY_KERNELS_H

#include "backend/kernel.h"
#include "ball_query/index_kernels.h"

#define GPCL_BALL_QUERY_KERNELS(X)                                                                 \
  X(ball_scan, 8)                                                                                  \
  X(ball_search, 8)
GPCL_BALL_QUERY_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ball_args {
  GPCL_GLOBAL const float *points; /* for a scan */
  GPCL_GLOBAL const float *centres;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL const gpcl_site *sites; /* these three for a search */
  GPCL_GLOBAL const gpcl_batch_range *ranges;
  GPCL_GLOBAL const gpcl_site_box *boxes;
  GPCL_GLOBAL uint32_t *indices;
  GPCL_GLOBAL uint32_t *counts; /* may be NULL */
  gpcl_batch_shape shape;
  gpcl_ball_grid grid;
  float squared_radius;
  uint32_t nsample;
} gpcl_ball_args, gpcl_ball_scan_args, gpcl_ball_search_args;

typedef struct gpcl_ball {
  gpcl_site centre;
  uint32_t cloud;
  gpcl_batch_range rows; /* of the cloud's points */
  GPCL_GLOBAL uint32_t *slots;
} gpcl_ball;

GPCL_RULE gpcl_ball gpcl_ball_at(const gpcl_ball_args *args, uint32_t centre) {
  gpcl_ball ball;
  ball.centre = gpcl_read_site(args->centres, args->shape.width[GPCL_CENTRE_SIDE], centre);
  ball.cloud = gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_CENTRE_SIDE, centre);
  ball.rows = gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, ball.cloud);
  ball.slots = args->indices + centre * args->nsample;
  return ball;
}

GPCL_RULE bool gpcl_ball_holds(const gpcl_ball_args *args, const gpcl_ball *ball, gpcl_site site) {
  return gpcl_site_distance(ball->centre, site) < args->squared_radius;
}

GPCL_RULE bool gpcl_ball_meets(const gpcl_ball_args *args, const gpcl_ball *ball,
                               uint32_t stretch) {
  return gpcl_site_box_distance(args->boxes[stretch], ball->centre) < args->squared_radius;
}

/* For a finite centre. */
GPCL_RULE uint32_t gpcl_ball_corner(const gpcl_ball_args *args, const gpcl_ball *ball,
                                    uint32_t corner) {
  return gpcl_ball_bucket(
      &args->grid, gpcl_batch_table_part(ball->rows, ball->cloud, GPCL_BALL_POINTS_PER_BUCKET),
      ball->centre, corner);
}

/* Fills the spare slots and gives the count, as one of `threads` that do so together. */
GPCL_RULE void gpcl_ball_finish(const gpcl_ball_args *args, const gpcl_ball *ball, uint32_t hits,
                                uint32_t thread, uint32_t threads) {
  if (args->counts && thread == 0)
    args->counts[ball->centre.row] = hits;
  const uint32_t filler = hits > 0 && hits < args->nsample ? ball->slots[0] : 0;
  for (uint32_t slot = hits + thread; slot < args->nsample; slot += threads)
    ball->slots[slot] = filler;
}

/* Looks at the cloud's first `most` points. True if the rest could change nothing. */
GPCL_RULE bool gpcl_ball_scan_first(uint32_t centre, const gpcl_ball_args *args, uint32_t most) {
  const gpcl_ball ball = gpcl_ball_at(args, centre);
  const uint32_t size = ball.rows.end - ball.rows.begin, width = args->shape.width[GPCL_POINT_SIDE];
  uint32_t hits = 0;
  for (uint32_t i = 0; i < GPCL_MIN(size, most) && hits < args->nsample; i++)
    if (gpcl_ball_holds(args, &ball, gpcl_read_site(args->points, width, ball.rows.begin + i)))
      ball.slots[hits++] = i;
  gpcl_ball_finish(args, &ball, hits, 0, 1);
  return size <= most || hits == args->nsample;
}

GPCL_RULE void gpcl_ball_scan(uint32_t centre, const gpcl_ball_args *args) {
  gpcl_ball_scan_first(centre, args, GPCL_NONE);
}

/* What is left of a bucket. No hit in it comes before `row`, which is GPCL_NONE at its end. */
typedef struct gpcl_ball_cursor {
  gpcl_batch_range left;
  uint32_t row;
  bool at_hit;
} gpcl_ball_cursor;

/* Moves to the next hit, but not past the end of a stretch: the ball may fill up from other
 * buckets before this one is needed again. */
GPCL_RULE void gpcl_ball_advance(const gpcl_ball_args *args, const gpcl_ball *ball,
                                 gpcl_ball_cursor *cursor) {
  uint32_t at = cursor->left.begin;
  const uint32_t end = cursor->left.end;
  while (at % GPCL_BALL_STRETCH == 0 && at < end &&
         !gpcl_ball_meets(args, ball, at / GPCL_BALL_STRETCH))
    at += GPCL_BALL_STRETCH;
  const uint32_t stop = GPCL_MIN(end, (at / GPCL_BALL_STRETCH + 1) * GPCL_BALL_STRETCH);
  while (at < stop && !gpcl_ball_holds(args, ball, args->sites[at]))
    at++;
  cursor->at_hit = at < stop;
  cursor->row = at < end ? args->sites[at].row : GPCL_NONE;
  cursor->left.begin = at + cursor->at_hit;
}

/* Returns how many buckets have a point. */
GPCL_RULE uint32_t gpcl_ball_open_buckets(const gpcl_ball_args *args, const gpcl_ball *ball,
                                          gpcl_ball_cursor *cursors) {
  uint32_t opened = 0, begins[GPCL_BALL_CORNERS];
  for (uint32_t corner = 0; corner < GPCL_BALL_CORNERS; corner++) {
    const gpcl_batch_range range = args->ranges[gpcl_ball_corner(args, ball, corner)];
    bool wanted = range.begin < range.end;
    for (uint32_t other = 0; other < opened; other++)
      wanted &= begins[other] != range.begin;
    if (!wanted)
      continue;
    begins[opened] = range.begin;
    cursors[opened].left = range;
    gpcl_ball_advance(args, ball, &cursors[opened++]);
  }
  return opened;
}

/* Merges the buckets' hits by row, and stops once the ball is full. */
GPCL_RULE void gpcl_ball_search(uint32_t centre, const gpcl_ball_args *args) {
  const gpcl_ball ball = gpcl_ball_at(args, centre);
  gpcl_ball_cursor cursors[GPCL_BALL_CORNERS];
  uint32_t hits = 0;
  uint32_t open =
      gpcl_site_is_finite(ball.centre) ? gpcl_ball_open_buckets(args, &ball, cursors) : 0;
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
