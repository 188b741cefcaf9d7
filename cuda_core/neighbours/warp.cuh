/* What the lanes of a warp do together in the neighbour kernels. */
#ifndef GPCL_NEIGHBOURS_WARP_CUH
#define GPCL_NEIGHBOURS_WARP_CUH

#include "backend/cuda/entry.cuh"
#include "neighbours/cuda_kernels.h"

/* The shuffle tells the compiler that all lanes agree, so that branches on it keep them together.
 */
GPCL_RULE uint32_t gpcl_warp_item(void) {
  return __shfl_sync(GPCL_WHOLE_WARP, blockIdx.x * GPCL_SEARCH_WARPS + threadIdx.x / GPCL_WARP, 0);
}

GPCL_RULE uint32_t gpcl_least_of_lanes(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(GPCL_WHOLE_WARP, value);
#else
  for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2)
    value = min(value, __shfl_xor_sync(GPCL_WHOLE_WARP, value, distance));
  return value;
#endif
}

GPCL_RULE uint32_t gpcl_sum_of_lanes(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(GPCL_WHOLE_WARP, value);
#else
  for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(GPCL_WHOLE_WARP, value, distance);
  return value;
#endif
}

#endif
