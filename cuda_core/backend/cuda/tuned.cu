/* The kernels that only CUDA has. */
#include "backend/cuda/entry.cuh"
#include "lists/cuda_entries.cuh"
#include "voxel/merge_cuda.cuh"
#include "voxel/merge_plain_cuda.cuh"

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
