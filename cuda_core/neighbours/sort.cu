/* The first ten rounds of the merge sort, in shared memory. Bound by its comparisons. */
#include "backend/cuda/entry.cuh"
#include "neighbours/cuda_kernels.h"
#include "neighbours/sort_kernels.h"

/* In each round a thread counts the spots of the other run that go before its own. */
GPCL_ENTRY(GPCL_SPOT_TILE) sort_spot_tile(const gpcl_gather_spot_args args) {
  __shared__ uint4 tile[GPCL_SPOT_TILE];
  const uint32_t i = blockIdx.x * GPCL_SPOT_TILE + threadIdx.x;
  gpcl_spot spot = i < args.count
                       ? gpcl_read_spot(args.points, args.markers, &args.layout, i, false)
                       : gpcl_absent_spot(GPCL_NONE, false);
  gpcl_set_spot((uint8_t *)tile, threadIdx.x, &spot, false);
  __syncthreads();
  for (uint32_t run = 1; run < GPCL_SPOT_TILE; run *= 2) {
    const uint32_t other = (threadIdx.x ^ run) & ~(run - 1);
    const bool in_right = threadIdx.x & run;
    uint32_t before = 0;
    for (uint32_t left = run; left > 0; left /= 2) {
      const uint32_t step = GPCL_MAX(left / 2, 1u);
      const gpcl_spot tried = gpcl_spot_at((uint8_t *)tile, other + before + step - 1, false);
      const gpcl_spot of_right = in_right ? spot : tried, of_left = in_right ? tried : spot;
      before += gpcl_spot_precedes(&of_right, &of_left, false) != in_right ? step : 0;
    }
    __syncthreads();
    gpcl_set_spot((uint8_t *)tile, (threadIdx.x & ~run) + before, &spot, false);
    __syncthreads();
    spot = gpcl_spot_at((uint8_t *)tile, threadIdx.x, false);
  }
  if (i < args.count)
    ((uint4 *)args.spots)[i] = tile[threadIdx.x];
}
