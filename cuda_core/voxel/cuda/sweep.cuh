/* How a phase goes over the points. The tiles take rows of them in turn, so the whole GPU works on
 * one chunk of the cloud at a time, and that chunk's voxels stay in L2. */
#ifndef GPCL_VOXEL_CUDA_SWEEP_CUH
#define GPCL_VOXEL_CUDA_SWEEP_CUH

#include "voxel/cuda/phases.cuh"

/* A thread has one point of each row. The block stays whole, so `i` may pass the end. */
#define GPCL_SWEEP(i, args, schedule)                                                              \
  for (uint32_t i = gpcl_tile(schedule) * GPCL_RANK_THREADS + threadIdx.x;                         \
       i - threadIdx.x < (args)->count; i += (args)->tiles * GPCL_RANK_THREADS)

GPCL_RULE void gpcl_fetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* Starts fetching the item that the thread with item `i` will want two rows from now. */
GPCL_RULE void gpcl_fetch_ahead(const gpcl_rank_args *args, const void *items, uint32_t size,
                                uint32_t i) {
  const uint32_t later = i + 2 * args->tiles * GPCL_RANK_THREADS;
  if (later < args->count)
    gpcl_fetch((const uint8_t *)items + (uint64_t)later * size);
}

/* False past the end, and for a point that is in no cell. */
GPCL_RULE bool gpcl_sweep_position(const gpcl_rank_args *args, uint32_t i,
                                   gpcl_position *position) {
  gpcl_fetch_ahead(args, args->points, args->layout.stride, i);
  return i < args->count &&
         gpcl_read_kept_position(args->points, args->markers, &args->layout, i, position);
}

#endif
