/* The vocabulary of CUDA kernels: entry points, warps, and reductions across a warp. */
#ifndef GPCL_BACKEND_CUDA_ENTRY_CUH
#define GPCL_BACKEND_CUDA_ENTRY_CUH

#include "common/portable.h"

/* Takes the most threads in a block, and optionally the blocks wanted on a multiprocessor. */
#define GPCL_ENTRY(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)

#define GPCL_WARP 32u
#define GPCL_WHOLE_WARP 0xFFFFFFFFu
#define GPCL_LANE (threadIdx.x % GPCL_WARP)

/* For a loop that mostly runs once, where unrolling would only add instructions. */
#define GPCL_ROLLED _Pragma("unroll 1")

#if __CUDA_ARCH__ >= 800
#define GPCL_DEFINE_WARP_REDUCTION(name, instruction, combine)                                     \
  GPCL_RULE uint32_t name(uint32_t value) {                                                        \
    return instruction(GPCL_WHOLE_WARP, value);                                                    \
  }
#else
#define GPCL_DEFINE_WARP_REDUCTION(name, instruction, combine)                                     \
  GPCL_RULE uint32_t name(uint32_t value) {                                                        \
    for (uint32_t distance = GPCL_WARP / 2; distance > 0; distance /= 2) {                         \
      const uint32_t other = __shfl_xor_sync(GPCL_WHOLE_WARP, value, distance);                    \
      value = combine;                                                                             \
    }                                                                                              \
    return value;                                                                                  \
  }
#endif

GPCL_DEFINE_WARP_REDUCTION(gpcl_warp_max, __reduce_max_sync, max(value, other))
GPCL_DEFINE_WARP_REDUCTION(gpcl_warp_min, __reduce_min_sync, min(value, other))
GPCL_DEFINE_WARP_REDUCTION(gpcl_warp_sum, __reduce_add_sync, value + other)

#endif
