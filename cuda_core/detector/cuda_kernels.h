/* Hard voxelisation's kernel for CUDA: see detector.cu. */
#ifndef GPCL_DETECTOR_CUDA_KERNELS_H
#define GPCL_DETECTOR_CUDA_KERNELS_H

#include "detector/kernels.h"
#include "voxel/cuda/cuda_kernels.h"

#define GPCL_DETECTOR_CUDA_KERNELS(X) X(detector_all_steps)
GPCL_DETECTOR_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

typedef struct gpcl_detector_cuda_args {
  gpcl_detector_args steps;
  gpcl_detector_place_clouds_args clouds;
  gpcl_phase_state *state;
  uint64_t *of_tile; /* the cells whose first point a tile has, and in the high word their points */
} gpcl_detector_cuda_args;

#endif
