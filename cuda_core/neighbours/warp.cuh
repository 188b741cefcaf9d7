/* What the lanes of a warp do together in the neighbour kernels. */
#ifndef GPCL_NEIGHBOURS_WARP_CUH
#define GPCL_NEIGHBOURS_WARP_CUH

#include "backend/cuda/entry.cuh"
#include "neighbours/cuda_kernels.h"

/* The shuffle tells the compiler that all lanes agree, so branches on it keep them together. */
GPCL_RULE uint32_t gpcl_warp_item(void) {
  return __shfl_sync(GPCL_WHOLE_WARP, blockIdx.x * GPCL_SEARCH_WARPS + threadIdx.x / GPCL_WARP, 0);
}

#endif
