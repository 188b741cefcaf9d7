/* The search of the index, by a warp for each centre. Its lanes hold the 32 lowest rows hit so far,
 * in order. A bucket is in order too, so the warp leaves it at the first row that is too high.
 * Bound by the latency of the cache. */
#include "backend/cuda/entry.cuh"
#include "ball_query/cuda_kernels.h"

/* Merges in the rows of the lanes in `hit_lanes`, which ascend. */
GPCL_RULE uint32_t gpcl_ball_keep_lowest(uint32_t lowest, uint32_t row, uint32_t hit_lanes) {
  __shared__ uint32_t of_block[GPCL_BALL_THREADS];
  uint32_t *packed = of_block + (threadIdx.x - GPCL_LANE);
  if (hit_lanes >> GPCL_LANE & 1)
    packed[__popc(hit_lanes & ((1u << GPCL_LANE) - 1))] = row;
  __syncwarp();
  /* The lesser of a rising and a falling sequence is bitonic, and holds the lower half of both. */
  const uint32_t mirrored = GPCL_WARP - 1 - GPCL_LANE;
  lowest = min(lowest, mirrored < __popc(hit_lanes) ? packed[mirrored] : GPCL_NONE);
  __syncwarp();
  GPCL_UNROLL
  for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2) {
    const uint32_t other = __shfl_xor_sync(GPCL_WHOLE_WARP, lowest, distance);
    lowest = GPCL_LANE & distance ? max(lowest, other) : min(lowest, other);
  }
  return lowest;
}

/* The first place in `left` whose stretch the ball meets; past the end if there is none. */
GPCL_RULE uint32_t gpcl_ball_skip_stretches(const gpcl_ball_args *args, const gpcl_ball *ball,
                                            gpcl_batch_range left) {
  for (uint32_t first = left.begin / GPCL_BALL_STRETCH;; first += GPCL_WARP) {
    const uint32_t stretch = first + GPCL_LANE;
    const uint32_t stops = __ballot_sync(GPCL_WHOLE_WARP, stretch * GPCL_BALL_STRETCH >= left.end ||
                                                              gpcl_ball_meets(args, ball, stretch));
    if (stops)
      return max(left.begin, (first + __ffs(stops) - 1) * GPCL_BALL_STRETCH);
  }
}

/* Only the lowest `wanted` lanes of the result count. */
GPCL_RULE uint32_t gpcl_ball_search_bucket(const gpcl_ball_args *args, const gpcl_ball *ball,
                                           gpcl_batch_range left, uint32_t wanted,
                                           uint32_t lowest) {
  const uint32_t rounds = 4;
  uint32_t too_high = __shfl_sync(GPCL_WHOLE_WARP, lowest, wanted - 1);
  while (left.begin < left.end) {
    gpcl_site sites[rounds];
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const uint32_t at = left.begin + round * GPCL_WARP + GPCL_LANE;
      const gpcl_site none = {0, 0, 0, GPCL_NONE};
      sites[round] = at < left.end ? args->sites[at] : none;
    }
    uint32_t any_hit = 0;
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const gpcl_site site = sites[round];
      const uint32_t hit_lanes =
          __ballot_sync(GPCL_WHOLE_WARP, site.row < too_high && gpcl_ball_holds(args, ball, site));
      if (hit_lanes) {
        lowest = gpcl_ball_keep_lowest(lowest, site.row, hit_lanes);
        too_high = __shfl_sync(GPCL_WHOLE_WARP, lowest, wanted - 1);
      }
      if (__any_sync(GPCL_WHOLE_WARP, site.row >= too_high))
        return lowest;
      any_hit |= hit_lanes;
    }
    left.begin += rounds * GPCL_WARP;
    if (!any_hit && left.end - left.begin > 2 * GPCL_BALL_STRETCH)
      left.begin = gpcl_ball_skip_stretches(args, ball, left);
  }
  return lowest;
}

/* Each of the first lanes gets one corner's bucket, unless a lane before it has the same. */
GPCL_RULE gpcl_batch_range gpcl_ball_deal_buckets(const gpcl_ball_args *args,
                                                  const gpcl_ball *ball) {
  const gpcl_batch_range none = {0, 0};
  if (!gpcl_site_is_finite(ball->centre))
    return none;
  const uint32_t bucket = gpcl_ball_corner(args, ball, GPCL_LANE);
  bool wanted = GPCL_LANE < GPCL_BALL_CORNERS;
  GPCL_UNROLL
  for (uint32_t lane = 0; lane < GPCL_BALL_CORNERS - 1; lane++)
    wanted &= __shfl_sync(GPCL_WHOLE_WARP, bucket, lane) != bucket || lane >= GPCL_LANE;
  return wanted ? args->ranges[bucket] : none;
}

/* Most buckets hold a few points of unrelated cells. Four lanes for each look at them all at once.
 * Gives the lanes whose bucket may have a hit. */
GPCL_RULE uint32_t gpcl_ball_sift_buckets(const gpcl_ball_args *args, const gpcl_ball *ball,
                                          gpcl_batch_range mine) {
  const uint32_t lanes_each = GPCL_WARP / GPCL_BALL_CORNERS, rounds = 2;
  const uint32_t begin = __shfl_sync(GPCL_WHOLE_WARP, mine.begin, GPCL_LANE % GPCL_BALL_CORNERS);
  const uint32_t end = __shfl_sync(GPCL_WHOLE_WARP, mine.end, GPCL_LANE % GPCL_BALL_CORNERS);
  bool may_hit = end - begin > lanes_each * rounds;
  GPCL_UNROLL
  for (uint32_t round = 0; round < rounds; round++) {
    const uint32_t at = begin + round * lanes_each + GPCL_LANE / GPCL_BALL_CORNERS;
    may_hit |= at < end && gpcl_ball_holds(args, ball, args->sites[at]);
  }
  const uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, may_hit);
  return (lanes | lanes >> 8 | lanes >> 16 | lanes >> 24) & 0xFF;
}

GPCL_RULE uint32_t gpcl_ball_place_after(const gpcl_site *sites, gpcl_batch_range left,
                                         uint32_t row) {
  while (left.begin < left.end) {
    const uint32_t middle = (left.begin + left.end) / 2;
    if (sites[middle].row <= row)
      left.begin = middle + 1;
    else
      left.end = middle;
  }
  return left.begin;
}

GPCL_ENTRY(GPCL_BALL_THREADS) ball_search_by_warp(const gpcl_ball_cuda_args launch) {
  const gpcl_ball_args args = launch.ball;
  const uint32_t centre = blockIdx.x * GPCL_BALL_WARPS + threadIdx.x / GPCL_WARP;
  if (centre >= args.shape.rows[GPCL_CENTRE_SIDE] || !*launch.demand)
    return;
  const gpcl_ball ball = gpcl_ball_at(&args, centre);
  gpcl_batch_range mine = gpcl_ball_deal_buckets(&args, &ball);
  uint32_t hits = 0;
  for (;;) {
    const uint32_t wanted = min(args.nsample - hits, GPCL_WARP);
    uint32_t lowest = GPCL_NONE;
    for (uint32_t lanes = gpcl_ball_sift_buckets(&args, &ball, mine); lanes; lanes &= lanes - 1) {
      const gpcl_batch_range left = {__shfl_sync(GPCL_WHOLE_WARP, mine.begin, __ffs(lanes) - 1),
                                     __shfl_sync(GPCL_WHOLE_WARP, mine.end, __ffs(lanes) - 1)};
      lowest = gpcl_ball_search_bucket(&args, &ball, left, wanted, lowest);
    }
    const uint32_t found = min(__popc(__ballot_sync(GPCL_WHOLE_WARP, lowest != GPCL_NONE)), wanted);
    if (GPCL_LANE < found)
      ball.slots[hits + GPCL_LANE] = lowest - ball.rows.begin;
    hits += found;
    if (found < wanted || hits == args.nsample)
      break;
    mine.begin = gpcl_ball_place_after(args.sites, mine,
                                       __shfl_sync(GPCL_WHOLE_WARP, lowest, GPCL_WARP - 1));
  }
  __syncwarp();
  gpcl_ball_finish(&args, &ball, hits, GPCL_LANE, GPCL_WARP);
}
