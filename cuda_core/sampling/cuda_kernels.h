/* Sampling's kernels for CUDA. Both take gpcl_sampling_args, and a block for each cloud. */
#ifndef GPCL_SAMPLING_CUDA_KERNELS_H
#define GPCL_SAMPLING_CUDA_KERNELS_H

#include "backend/kernel.h"
#include "sampling/kernels.h"

#define GPCL_SAMPLING_CUDA_KERNELS(X)                                                              \
  X(sampling_in_registers)                                                                         \
  X(sampling_by_tiles)
GPCL_SAMPLING_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

/* sampling_in_registers keeps a whole cloud, of up to 8 * 768 = 6,144 points, in one block's
 * registers. */
#define GPCL_SAMPLING_POINTS_PER_THREAD 8u
#define GPCL_SAMPLING_MOST_THREADS 768u /* for more, tiles are faster on an H100 */

#endif
