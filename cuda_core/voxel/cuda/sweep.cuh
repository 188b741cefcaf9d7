/* How a phase goes over the points: a grid-stride loop, with tiles in place of blocks. The whole
 * GPU thus works on one region of the cloud at a time, and that region's voxels stay in L2. */
#ifndef GPCL_VOXEL_CUDA_SWEEP_CUH
#define GPCL_VOXEL_CUDA_SWEEP_CUH

#include "voxel/cuda/phases.cuh"

/* Every thread of a block runs every iteration, so that it can use barriers. So `i` may be past the
 * last point. */
#define GPCL_SWEEP(i, args, schedule)                                                              \
  for (uint32_t i = gpcl_tile(schedule) * GPCL_RANK_THREADS + threadIdx.x;                         \
       i - threadIdx.x < (args)->count; i += (args)->tiles * GPCL_RANK_THREADS)

GPCL_RULE void gpcl_prefetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* Prefetches the item that this thread will want two iterations after item `i`. */
GPCL_RULE void gpcl_prefetch_ahead(const gpcl_rank_args *args, const void *items, uint32_t size,
                                   uint32_t i) {
  const uint32_t later = i + 2 * args->tiles * GPCL_RANK_THREADS;
  if (later < args->count)
    gpcl_prefetch((const uint8_t *)items + (uint64_t)later * size);
}

/* False past the end, and for a point that is in no cell. */
GPCL_RULE bool gpcl_sweep_position(const gpcl_rank_args *args, uint32_t i,
                                   gpcl_position *position) {
  gpcl_prefetch_ahead(args, args->points, args->layout.stride, i);
  return i < args->count &&
         gpcl_read_kept_position(args->points, args->markers, &args->layout, i, position);
}

#endif
