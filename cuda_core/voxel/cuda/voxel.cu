/* The voxel filter's two CUDA kernels. Each does the whole filter in one launch. */
#include "voxel/cuda/merge_any.cuh"
#include "voxel/cuda/merge_plain.cuh"

GPCL_ENTRY(GPCL_RANK_THREADS, GPCL_RANK_BLOCKS_PER_SM) rank_plain(const gpcl_rank_args args) {
  gpcl_rank_and_merge_plain(args);
}

GPCL_ENTRY(GPCL_RANK_THREADS, GPCL_RANK_BLOCKS_PER_SM) rank_any(const gpcl_rank_args args) {
  gpcl_rank_and_merge_any(&args);
}
