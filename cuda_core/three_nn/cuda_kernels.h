/* The scan for the three nearest points on CUDA: see scan.cu. */
#ifndef GPCL_THREE_NN_CUDA_KERNELS_H
#define GPCL_THREE_NN_CUDA_KERNELS_H

#include "backend/kernel.h"
#include "three_nn/kernels.h"

#define GPCL_THREE_NN_CUDA_KERNELS(X) X(three_scan_in_lanes)
GPCL_THREE_NN_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

#define GPCL_THREE_THREADS 256u
/* The lanes that share a centre. The points that they load together are about one cache line. */
#define GPCL_THREE_LANES 8u
#define GPCL_THREE_CENTRES_PER_BLOCK (GPCL_THREE_THREADS / GPCL_THREE_LANES)

#endif
