/* What the neighbour kernels with a warp for each item share. */
#ifndef GPCL_NEIGHBOURS_WARP_CUH
#define GPCL_NEIGHBOURS_WARP_CUH

#include "backend/cuda/entry.cuh"
#include "neighbours/cuda_kernels.h"

/* The warp's item. The shuffle proves to the compiler that all lanes have the same value, so
 * branches on it are compiled as uniform. */
GPCL_RULE uint32_t gpcl_warp_item(void) {
  return __shfl_sync(GPCL_WHOLE_WARP, blockIdx.x * GPCL_SEARCH_WARPS + threadIdx.x / GPCL_WARP, 0);
}

#endif
