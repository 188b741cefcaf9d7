/* What every kernel that only CUDA has is written with. All are compiled as one file. */
#ifndef GPCL_BACKEND_CUDA_ENTRY_CUH
#define GPCL_BACKEND_CUDA_ENTRY_CUH

#include "common/portable.h"

/* Takes the most threads in a block, and optionally the blocks wanted on a multiprocessor. */
#define GPCL_ENTRY(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)

#define GPCL_WARP 32u
#define GPCL_WHOLE_WARP 0xFFFFFFFFu
#define GPCL_LANE (threadIdx.x % GPCL_WARP)

#endif
