/* The CUDA entry point of every kernel. */
#include "backend/cuda/entry.cuh"
#include "backend/kernels.h"
#include "lists/cuda_entries.cuh"
#include "lists/groups.h"
#include "voxel/merge_cuda.cuh"
#include "voxel/merge_plain_cuda.cuh"

#define ITEM_KERNEL(name, buffers)                                                                 \
  GPCL_ENTRY(GPCL_GROUP_SIZE)                                                                      \
  run_##name(const gpcl_##name##_args args, uint32_t most, const uint32_t *actual) {               \
    const uint32_t i = blockIdx.x * GPCL_GROUP_SIZE + threadIdx.x;                                 \
    if (i < (actual ? *actual : most))                                                             \
      gpcl_##name(i, &args);                                                                       \
  }

#define GROUP_KERNEL(name, buffers)                                                                \
  GPCL_ENTRY(GPCL_GROUP_SIZE) run_##name(const gpcl_##name##_args args) {                          \
    __shared__ uint64_t shared[GPCL_LOCAL_WORDS / 2];                                              \
    gpcl_##name(&args, (uint32_t *)shared);                                                        \
  }

GPCL_KERNELS(ITEM_KERNEL)
GPCL_GROUP_KERNELS(GROUP_KERNEL)

GPCL_ENTRY(GPCL_RANK_THREADS, GPCL_RANK_BLOCKS_PER_SM) rank_plain(const gpcl_rank_args args) {
  gpcl_rank_and_merge_plain(args);
}

GPCL_ENTRY(GPCL_RANK_THREADS, GPCL_RANK_BLOCKS_PER_SM) rank_any(const gpcl_rank_args args) {
  gpcl_rank_and_merge_any(&args);
}

/* Writes results to pinned host memory, as many as the device's own counts say. Bound by the bus,
 * which wants whole lines: neighbouring threads write neighbouring 16 bytes. */
GPCL_ENTRY(GPCL_EXPORT_THREADS) export_results(const gpcl_export_args args) {
  const uint32_t piece = 16, first = (blockIdx.x * GPCL_EXPORT_THREADS + threadIdx.x) * piece;
  gpcl_export_slot slot = args.slots[0];
  GPCL_UNROLL
  for (uint32_t other = 1; other < GPCL_EXPORT_SLOTS; other++)
    slot = blockIdx.y == other ? args.slots[other] : slot;
  const uint32_t bytes = (slot.actual ? *slot.actual : slot.most) * slot.size;
  for (uint32_t at = first; at < bytes; at += gridDim.x * GPCL_EXPORT_THREADS * piece)
    gpcl_copy_record(slot.to + at, slot.from + at, min(bytes - at, piece));
}
