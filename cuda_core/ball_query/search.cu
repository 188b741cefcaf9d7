/* The search of the hash grid on CUDA, with one warp for each centre. The lanes hold the rows of
 * the 32 lowest hits so far, sorted. A bucket is sorted by row too, so the warp leaves it at the
 * first row that is too high. A larger `nsample` takes several passes. Bound by cache latency. */
#include "backend/cuda/entry.cuh"
#include "ball_query/cuda_kernels.h"

/* Merges the `row` of each lane in `hit_lanes` into `lowest`. Both ascend across the lanes. */
GPCL_RULE uint32_t gpcl_ball_keep_lowest(uint32_t lowest, uint32_t row, uint32_t hit_lanes) {
  __shared__ uint32_t of_block[GPCL_BALL_THREADS];
  uint32_t *packed = of_block + (threadIdx.x - GPCL_LANE);
  if (hit_lanes >> GPCL_LANE & 1)
    packed[__popc(hit_lanes & ((1u << GPCL_LANE) - 1))] = row;
  __syncwarp();
  /* The element-wise minimum of an ascending and a descending sequence holds the lower half of
   * their union. It is bitonic, so the five steps below sort it. */
  const uint32_t reversed = GPCL_WARP - 1 - GPCL_LANE;
  lowest = min(lowest, reversed < __popc(hit_lanes) ? packed[reversed] : GPCL_NONE);
  __syncwarp();
  GPCL_UNROLL
  for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2) {
    const uint32_t other = __shfl_xor_sync(GPCL_WHOLE_WARP, lowest, distance);
    lowest = GPCL_LANE & distance ? max(lowest, other) : min(lowest, other);
  }
  return lowest;
}

/* Skips the segments whose boxes the ball misses, testing 32 at once. Returns the new start of
 * `remaining`, which may be past its end. */
GPCL_RULE uint32_t gpcl_ball_skip_segments(const gpcl_ball_args *args, const gpcl_ball *ball,
                                           gpcl_batch_range remaining) {
  for (uint32_t first = remaining.begin / GPCL_BALL_SEGMENT;; first += GPCL_WARP) {
    const uint32_t segment = first + GPCL_LANE;
    const uint32_t stops =
        __ballot_sync(GPCL_WHOLE_WARP, segment * GPCL_BALL_SEGMENT >= remaining.end ||
                                           gpcl_ball_overlaps_segment(args, ball, segment));
    if (stops)
      return max(remaining.begin, (first + __ffs(stops) - 1) * GPCL_BALL_SEGMENT);
  }
}

/* Merges one bucket's hits into `lowest`. Only the first `wanted` lanes of the result are valid. */
GPCL_RULE uint32_t gpcl_ball_search_bucket(const gpcl_ball_args *args, const gpcl_ball *ball,
                                           gpcl_batch_range remaining, uint32_t wanted,
                                           uint32_t lowest) {
  const uint32_t rounds = 4;
  uint32_t too_high = __shfl_sync(GPCL_WHOLE_WARP, lowest, wanted - 1);
  while (remaining.begin < remaining.end) {
    gpcl_batch_point sorted[rounds];
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const uint32_t at = remaining.begin + round * GPCL_WARP + GPCL_LANE;
      const gpcl_batch_point none = {0, 0, 0, GPCL_NONE};
      sorted[round] = at < remaining.end ? args->sorted[at] : none;
    }
    uint32_t any_hit = 0;
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const gpcl_batch_point point = sorted[round];
      const uint32_t hit_lanes = __ballot_sync(
          GPCL_WHOLE_WARP, point.row < too_high && gpcl_ball_contains(args, ball, point));
      if (hit_lanes) {
        lowest = gpcl_ball_keep_lowest(lowest, point.row, hit_lanes);
        too_high = __shfl_sync(GPCL_WHOLE_WARP, lowest, wanted - 1);
      }
      if (__any_sync(GPCL_WHOLE_WARP, point.row >= too_high))
        return lowest;
      any_hit |= hit_lanes;
    }
    remaining.begin += rounds * GPCL_WARP;
    if (!any_hit && remaining.end - remaining.begin > 2 * GPCL_BALL_SEGMENT)
      remaining.begin = gpcl_ball_skip_segments(args, ball, remaining);
  }
  return lowest;
}

/* Lane i < 8 gets the bucket of octant i, or an empty range if an earlier lane has the same
 * bucket. */
GPCL_RULE gpcl_batch_range gpcl_ball_bucket_of_lane(const gpcl_ball_args *args,
                                                    const gpcl_ball *ball) {
  const gpcl_batch_range none = {0, 0};
  if (!gpcl_batch_is_finite(ball->centre))
    return none;
  const uint32_t bucket = gpcl_ball_octant_bucket(args, ball, GPCL_LANE);
  bool wanted = GPCL_LANE < GPCL_BALL_OCTANTS;
  GPCL_UNROLL
  for (uint32_t lane = 0; lane < GPCL_BALL_OCTANTS - 1; lane++)
    wanted &= __shfl_sync(GPCL_WHOLE_WARP, bucket, lane) != bucket || lane >= GPCL_LANE;
  return wanted ? args->ranges[bucket] : none;
}

/* Most buckets hold only a few points, from unrelated cells. This tests all eight buckets at once,
 * with four lanes each, and returns a bit for each bucket that may have a hit. */
GPCL_RULE uint32_t gpcl_ball_screen_buckets(const gpcl_ball_args *args, const gpcl_ball *ball,
                                            gpcl_batch_range mine) {
  const uint32_t lanes_each = GPCL_WARP / GPCL_BALL_OCTANTS, rounds = 2;
  const uint32_t begin = __shfl_sync(GPCL_WHOLE_WARP, mine.begin, GPCL_LANE % GPCL_BALL_OCTANTS);
  const uint32_t end = __shfl_sync(GPCL_WHOLE_WARP, mine.end, GPCL_LANE % GPCL_BALL_OCTANTS);
  bool may_hit = end - begin > lanes_each * rounds;
  GPCL_UNROLL
  for (uint32_t round = 0; round < rounds; round++) {
    const uint32_t at = begin + round * lanes_each + GPCL_LANE / GPCL_BALL_OCTANTS;
    may_hit |= at < end && gpcl_ball_contains(args, ball, args->sorted[at]);
  }
  const uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, may_hit);
  return (lanes | lanes >> 8 | lanes >> 16 | lanes >> 24) & 0xFF;
}

/* The first point of `remaining` whose row is above `row`. */
GPCL_RULE uint32_t gpcl_ball_upper_bound(const gpcl_batch_point *sorted, gpcl_batch_range remaining,
                                         uint32_t row) {
  while (remaining.begin < remaining.end) {
    const uint32_t middle = (remaining.begin + remaining.end) / 2;
    if (sorted[middle].row <= row)
      remaining.begin = middle + 1;
    else
      remaining.end = middle;
  }
  return remaining.begin;
}

GPCL_ENTRY(GPCL_BALL_THREADS) ball_search_by_warp(const gpcl_ball_cuda_args launch) {
  const gpcl_ball_args args = launch.ball;
  const uint32_t centre = blockIdx.x * GPCL_BALL_WARPS + threadIdx.x / GPCL_WARP;
  if (centre >= args.shape.rows[GPCL_CENTRE_SIDE] || !*launch.grid_items)
    return;
  const gpcl_ball ball = gpcl_ball_at(&args, centre);
  gpcl_batch_range mine = gpcl_ball_bucket_of_lane(&args, &ball);
  uint32_t hits = 0;
  for (;;) {
    const uint32_t wanted = min(args.nsample - hits, GPCL_WARP);
    uint32_t lowest = GPCL_NONE;
    for (uint32_t lanes = gpcl_ball_screen_buckets(&args, &ball, mine); lanes; lanes &= lanes - 1) {
      const gpcl_batch_range remaining = {
          __shfl_sync(GPCL_WHOLE_WARP, mine.begin, __ffs(lanes) - 1),
          __shfl_sync(GPCL_WHOLE_WARP, mine.end, __ffs(lanes) - 1)};
      lowest = gpcl_ball_search_bucket(&args, &ball, remaining, wanted, lowest);
    }
    const uint32_t found = min(__popc(__ballot_sync(GPCL_WHOLE_WARP, lowest != GPCL_NONE)), wanted);
    if (GPCL_LANE < found)
      ball.slots[hits + GPCL_LANE] = lowest - ball.rows.begin;
    hits += found;
    if (found < wanted || hits == args.nsample)
      break;
    mine.begin = gpcl_ball_upper_bound(args.sorted, mine,
                                       __shfl_sync(GPCL_WHOLE_WARP, lowest, GPCL_WARP - 1));
  }
  __syncwarp();
  gpcl_ball_finish(&args, &ball, hits, GPCL_LANE, GPCL_WARP);
}
