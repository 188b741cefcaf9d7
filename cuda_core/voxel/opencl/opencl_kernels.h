/* The kernels of hash.c. */
#ifndef GPCL_VOXEL_OPENCL_OPENCL_KERNELS_H
#define GPCL_VOXEL_OPENCL_OPENCL_KERNELS_H

#include "backend/kernel.h"
#include "voxel/opencl/claim.h"
#include "voxel/opencl/sums.h"

#define GPCL_VOXEL_OPENCL_OPENCL_KERNELS(X)                                                        \
  X(hash_claim, 7)                                                                                 \
  X(hash_number, 5)                                                                                \
  X(hash_magnitudes, 8)                                                                            \
  X(hash_add, 8)                                                                                   \
  X(hash_divide, 8)
GPCL_VOXEL_OPENCL_OPENCL_KERNELS(GPCL_DECLARE_KERNEL)

#endif
