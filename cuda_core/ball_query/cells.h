/* The grid of a ball query. A cell is a little wider than a ball, so a ball meets at most eight.
 *
 * Cells are hashed to buckets, which takes no bounding box: the host need not wait for one, and a
 * far stray costs no more than any other point. */
#ifndef GPCL_BALL_QUERY_CELLS_H
#define GPCL_BALL_QUERY_CELLS_H

#include "batch/shape.h"
#include "batch/site.h"

#define GPCL_BALL_CORNERS 8u
/* A scan of up to 131,000 points then sorts in two passes. */
#define GPCL_BALL_POINTS_PER_BUCKET 2u
#define GPCL_BALL_FRACTION_BITS 16
/* 2^40 ticks. From here on, two floats are equal or far more than a radius apart. */
#define GPCL_BALL_FAR 1099511627776.0f

/* Coordinates are counted in whole ticks, which is exact because a tick is a power of two. */
typedef struct gpcl_ball_grid {
  float ticks_per_unit;
  int32_t reach;          /* a hit is at most this many ticks from its centre, on each axis */
  int32_t cells_per_tick; /* in fixed point; twice the reach is at most one cell */
} gpcl_ball_grid;

GPCL_RULE uint32_t gpcl_ball_cell_of_tick(const gpcl_ball_grid *grid, int64_t tick) {
  return (uint32_t)((uint64_t)(tick * grid->cells_per_tick) >> GPCL_BALL_FRACTION_BITS);
}

/* A coordinate's cell, or with `beside` the other cell that a ball around it meets, if any. */
GPCL_RULE uint32_t gpcl_ball_cell(const gpcl_ball_grid *grid, float coordinate, bool beside) {
  const float scaled = coordinate * grid->ticks_per_unit;
  if (fabsf(scaled) >= GPCL_BALL_FAR)
    return gpcl_float_bits(coordinate);
  const int64_t truncated = (int64_t)scaled, tick = truncated - ((float)truncated > scaled);
  const uint32_t own = gpcl_ball_cell_of_tick(grid, tick);
  if (!beside)
    return own;
  const uint32_t below = gpcl_ball_cell_of_tick(grid, tick - grid->reach);
  return below != own ? below : gpcl_ball_cell_of_tick(grid, tick + grid->reach);
}

GPCL_RULE uint32_t gpcl_ball_stir(uint32_t hash, uint32_t cell) {
  const uint32_t product = (hash + cell) * GPCL_GOLDEN_WORD;
  return (product ^ product >> 15) * GPCL_GOLDEN_WORD;
}

/* Which of its cloud's `buckets` a finite site is in, for `corner` 0. Each bit of `corner` takes
 * the cell beside it on one axis. Corners may share a bucket. */
GPCL_RULE uint32_t gpcl_ball_bucket(const gpcl_ball_grid *grid, gpcl_batch_range buckets,
                                    gpcl_site site, uint32_t corner) {
  uint32_t hash = gpcl_ball_stir(0, gpcl_ball_cell(grid, site.x, corner & 1));
  hash = gpcl_ball_stir(hash, gpcl_ball_cell(grid, site.y, corner & 2));
  hash = gpcl_ball_stir(hash, gpcl_ball_cell(grid, site.z, corner & 4));
  return buckets.begin + (uint32_t)((uint64_t)hash * (buckets.end - buckets.begin) >> 32);
}

#endif
