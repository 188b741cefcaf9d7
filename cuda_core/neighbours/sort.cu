/* The merge sort of spots, through shared memory. Bound by the latency of its binary searches. */
#include "backend/cuda/entry.cuh"
#include "neighbours/cuda_kernels.h"
#include "neighbours/sort_kernels.h"

/* How many of the other run's spots go before this one. `top` is a power of two above half their
 * `count`. */
GPCL_RULE uint32_t gpcl_count_before(const gpcl_spot *spot, bool in_right, const uint4 *other,
                                     uint32_t count, uint32_t top) {
  uint32_t before = 0;
  for (uint32_t step = top; step > 0; step /= 2) {
    if (before + step > count)
      continue;
    const gpcl_spot tried = gpcl_spot_at((const uint8_t *)other, before + step - 1, false);
    const gpcl_spot of_right = in_right ? *spot : tried, of_left = in_right ? tried : *spot;
    before += gpcl_spot_precedes(&of_right, &of_left, false) != in_right ? step : 0;
  }
  return before;
}

/* Gathers the spots, with no `entries`, and does the rounds that fit a block. */
GPCL_ENTRY(GPCL_SPOT_TILE) sort_spot_tile(const gpcl_gather_spot_args args) {
  __shared__ uint4 tile[GPCL_SPOT_TILE];
  const uint32_t i = blockIdx.x * GPCL_SPOT_TILE + threadIdx.x;
  gpcl_spot spot = i < args.count
                       ? gpcl_read_spot(args.points, args.markers, &args.layout, i, false)
                       : gpcl_absent_spot(GPCL_NONE, false);
  gpcl_set_spot((uint8_t *)tile, threadIdx.x, &spot, false);
  __syncthreads();
  for (uint32_t run = 1; run < GPCL_SPOT_TILE; run *= 2) {
    const uint4 *other = tile + ((threadIdx.x ^ run) & ~(run - 1));
    const uint32_t before = gpcl_count_before(&spot, threadIdx.x & run, other, run, run);
    __syncthreads();
    gpcl_set_spot((uint8_t *)tile, (threadIdx.x & ~run) + before, &spot, false);
    __syncthreads();
    spot = gpcl_spot_at((uint8_t *)tile, threadIdx.x, false);
  }
  if (i < args.count)
    ((uint4 *)args.spots)[i] = tile[threadIdx.x];
}

/* Settles `left`, trying a place for each lane at once. */
GPCL_RULE void gpcl_warp_settle_cut(const uint8_t *spots, gpcl_merge_cut *cut) {
  while (cut->left < cut->most) {
    const uint32_t step = GPCL_DIVIDE_UP(cut->most - cut->left, GPCL_WARP);
    const uint32_t tried = cut->left + GPCL_LANE * step;
    const bool goes_before =
        tried < cut->most && !gpcl_overtakes(spots, cut->sum - tried - 1, tried, false);
    const uint32_t lanes = __popc(__ballot_sync(GPCL_WHOLE_WARP, goes_before));
    cut->most = min(cut->most, cut->left + lanes * step);
    cut->left += lanes ? (lanes - 1) * step + 1 : 0;
  }
}

/* A later round. Two warps find what the block's places take from each run. */
GPCL_ENTRY(GPCL_MERGE_TILE) merge_spot_tile(const gpcl_merge_spots_args args) {
  __shared__ uint4 tile[GPCL_MERGE_TILE];
  __shared__ uint32_t lefts[2];
  const uint32_t begin = blockIdx.x * GPCL_MERGE_TILE, warp = threadIdx.x / GPCL_WARP;
  const uint32_t size = min(args.count - begin, GPCL_MERGE_TILE);
  gpcl_merge_cut cut = gpcl_begin_cut(&args, begin, warp ? begin + size : begin);
  if (warp < 2) {
    gpcl_warp_settle_cut(args.from, &cut);
    if (GPCL_LANE == 0)
      lefts[warp] = cut.left;
  }
  __syncthreads();
  const uint32_t left = lefts[0], right = begin + cut.middle - left, from_left = lefts[1] - left;
  const bool in_right = threadIdx.x >= from_left;
  const uint32_t rank = in_right ? threadIdx.x - from_left : threadIdx.x;
  if (threadIdx.x < size)
    tile[threadIdx.x] = ((const uint4 *)args.from)[(in_right ? right : left) + rank];
  __syncthreads();
  if (threadIdx.x >= size)
    return;
  const gpcl_spot spot = gpcl_spot_at((uint8_t *)tile, threadIdx.x, false);
  const uint32_t before =
      gpcl_count_before(&spot, in_right, in_right ? tile : tile + from_left,
                        in_right ? from_left : size - from_left, GPCL_MERGE_TILE / 2);
  ((uint4 *)args.to)[begin + rank + before] = tile[threadIdx.x];
}
