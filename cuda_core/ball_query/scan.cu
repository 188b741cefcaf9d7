/* The linear scan on CUDA. A block streams a cloud through shared memory one tile at a time, and
 * each warp tests its centres against 32 points at once. Bound by arithmetic: eight operations for
 * each pair of centre and point. */
#include "backend/cuda/entry.cuh"
#include "ball_query/cuda_kernels.h"

#define GPCL_BALL_LOADS (GPCL_BALL_TILE / GPCL_BALL_THREADS)
#define GPCL_BALL_ROUNDS 4u /* tests of 32 points between two votes on whether any was a hit */

/* Loads this thread's part of a tile into registers. Rows past the end are NaN, which is in no
 * ball. */
GPCL_RULE void gpcl_ball_fetch_tile(const gpcl_ball_args *args, uint32_t first, uint32_t end,
                                    gpcl_batch_point *fetched) {
  GPCL_UNROLL
  for (uint32_t load = 0; load < GPCL_BALL_LOADS; load++) {
    const uint32_t row = first + load * GPCL_BALL_THREADS + threadIdx.x;
    const gpcl_batch_point padding = {NAN, NAN, NAN, row};
    fetched[load] =
        row < end ? gpcl_read_batch_point(args->points, args->shape.width[GPCL_POINT_SIDE], row)
                  : padding;
  }
}

/* Tests GPCL_BALL_ROUNDS points from each lane and appends the hits in order. Returns the new
 * number of hits, which may exceed `nsample`. */
GPCL_RULE uint32_t gpcl_ball_list_hits(const gpcl_ball_args *args, const gpcl_ball *ball,
                                       const gpcl_batch_point *sorted, uint32_t hits) {
  bool is_hit[GPCL_BALL_ROUNDS], any = false;
  GPCL_UNROLL
  for (uint32_t round = 0; round < GPCL_BALL_ROUNDS; round++) {
    is_hit[round] = gpcl_ball_contains(args, ball, sorted[round]);
    any |= is_hit[round];
  }
  if (!__any_sync(GPCL_WHOLE_WARP, any && hits < args->nsample))
    return hits;
  GPCL_UNROLL
  for (uint32_t round = 0; round < GPCL_BALL_ROUNDS; round++) {
    const uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, is_hit[round]);
    const uint32_t slot = hits + __popc(lanes & ((1u << GPCL_LANE) - 1));
    if (is_hit[round] && slot < args->nsample)
      ball->slots[slot] = sorted[round].row - ball->rows.begin;
    hits += __popc(lanes);
  }
  return hits;
}

GPCL_RULE bool gpcl_ball_any_not_full(const gpcl_ball_args *args, const uint32_t *hits) {
  bool not_full = false;
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_BALL_CENTRES_PER_WARP; i++)
    not_full |= hits[i] < args->nsample;
  return not_full;
}

/* Scans `rows` for the block's `centres`, which all belong to that cloud. True if one of this
 * warp's balls is not full. */
GPCL_RULE bool gpcl_ball_scan_cloud(const gpcl_ball_args *args, gpcl_batch_range centres,
                                    gpcl_batch_range rows) {
  __shared__ gpcl_batch_point tile[GPCL_BALL_TILE];
  const uint32_t mine = centres.begin + threadIdx.x / GPCL_WARP * GPCL_BALL_CENTRES_PER_WARP;
  gpcl_ball balls[GPCL_BALL_CENTRES_PER_WARP];
  uint32_t hits[GPCL_BALL_CENTRES_PER_WARP];
  gpcl_batch_point fetched[GPCL_BALL_LOADS];
  gpcl_ball_fetch_tile(args, rows.begin, rows.end, fetched);
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_BALL_CENTRES_PER_WARP; i++) {
    balls[i] = gpcl_ball_at(args, min(mine + i, centres.end - 1));
    hits[i] = mine + i < centres.end ? 0 : args->nsample;
  }
  for (uint32_t first = rows.begin;
       first < rows.end && __syncthreads_or(gpcl_ball_any_not_full(args, hits));
       first += GPCL_BALL_TILE) {
    GPCL_UNROLL
    for (uint32_t load = 0; load < GPCL_BALL_LOADS; load++)
      tile[load * GPCL_BALL_THREADS + threadIdx.x] = fetched[load];
    __syncthreads();
    gpcl_ball_fetch_tile(args, first + GPCL_BALL_TILE, rows.end, fetched);
    const uint32_t filled = min(rows.end - first, GPCL_BALL_TILE);
    for (uint32_t at = 0; at < filled && gpcl_ball_any_not_full(args, hits);
         at += GPCL_BALL_ROUNDS * GPCL_WARP) {
      gpcl_batch_point sorted[GPCL_BALL_ROUNDS];
      GPCL_UNROLL
      for (uint32_t round = 0; round < GPCL_BALL_ROUNDS; round++)
        sorted[round] = tile[at + round * GPCL_WARP + GPCL_LANE];
      GPCL_UNROLL
      for (uint32_t i = 0; i < GPCL_BALL_CENTRES_PER_WARP; i++)
        hits[i] = gpcl_ball_list_hits(args, &balls[i], sorted, hits[i]);
    }
  }
  __syncwarp();
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_BALL_CENTRES_PER_WARP; i++)
    if (mine + i < centres.end)
      gpcl_ball_finish(args, &balls[i], min(hits[i], args->nsample), GPCL_LANE, GPCL_WARP);
  return gpcl_ball_any_not_full(args, hits);
}

/* Scans the first `most` points for the block's centres. True if that left one of this warp's
 * balls unfinished. */
GPCL_RULE bool gpcl_ball_scan_centres(const gpcl_ball_args *args, uint32_t first, uint32_t most) {
  const gpcl_batch_shape *shape = &args->shape;
  const uint32_t end = min(first + GPCL_BALL_CENTRES_PER_BLOCK, shape->rows[GPCL_CENTRE_SIDE]);
  bool unfinished = false;
  for (gpcl_batch_range centres = {first, 0}; centres.begin < end; centres.begin = centres.end) {
    const uint32_t cloud =
        gpcl_batch_cloud_of(args->starts, shape, GPCL_CENTRE_SIDE, centres.begin);
    centres.end = min(gpcl_batch_rows(args->starts, shape, GPCL_CENTRE_SIDE, cloud).end, end);
    gpcl_batch_range rows = gpcl_batch_rows(args->starts, shape, GPCL_POINT_SIDE, cloud);
    const bool cut_short = rows.end - rows.begin > most;
    rows.end = cut_short ? rows.begin + most : rows.end;
    unfinished |= gpcl_ball_scan_cloud(args, centres, rows) && cut_short;
  }
  return unfinished;
}

GPCL_ENTRY(GPCL_BALL_THREADS) ball_scan_tiles(const gpcl_ball_args args) {
  gpcl_ball_scan_centres(&args, blockIdx.x * GPCL_BALL_CENTRES_PER_BLOCK, GPCL_NONE);
}

/* A few blocks loop over all centres, and all stop as soon as one finds an unfinished ball. That is
 * the usual outcome, and it then costs the time of only one tile. */
GPCL_ENTRY(GPCL_BALL_THREADS) ball_scan_first_tile(const gpcl_ball_cuda_args args) {
  const gpcl_batch_shape *shape = &args.ball.shape;
  for (uint32_t first = blockIdx.x * GPCL_BALL_CENTRES_PER_BLOCK;
       first < shape->rows[GPCL_CENTRE_SIDE]; first += gridDim.x * GPCL_BALL_CENTRES_PER_BLOCK) {
    const bool grid_is_needed = threadIdx.x == 0 && *(volatile uint32_t *)args.grid_items;
    if (__syncthreads_or(gpcl_ball_scan_centres(&args.ball, first, GPCL_BALL_TILE) ||
                         grid_is_needed)) {
      if (threadIdx.x == 0 && !grid_is_needed)
        *args.grid_items = gpcl_ball_key_items(shape);
      return;
    }
  }
}
