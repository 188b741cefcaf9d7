/* Copies results to pinned host memory, with lengths that only the device knows. Each row of blocks
 * serves one copy. PCIe bounds it and is fastest with whole cache lines, so neighbouring threads
 * write neighbouring 16 bytes. */
#include "backend/cuda/cuda_kernels.h"
#include "backend/cuda/entry.cuh"
#include "common/bits.h"

GPCL_ENTRY(GPCL_DOWNLOAD_THREADS) download(const gpcl_download_args args) {
  const uint32_t piece = GPCL_DOWNLOAD_PIECE;
  const uint32_t first = (blockIdx.x * GPCL_DOWNLOAD_THREADS + threadIdx.x) * piece;
  /* Indexing by blockIdx.y would move the arguments to local memory. */
  gpcl_download_slot slot = args.slots[0];
  GPCL_UNROLL
  for (uint32_t other = 1; other < GPCL_DOWNLOAD_SLOTS; other++)
    slot = blockIdx.y == other ? args.slots[other] : slot;
  const uint32_t bytes = (slot.actual ? *slot.actual : slot.most) * slot.size;
  for (uint32_t at = first; at < bytes; at += gridDim.x * GPCL_DOWNLOAD_THREADS * piece)
    gpcl_copy_record(slot.to + at, slot.from + at, min(bytes - at, piece));
}
