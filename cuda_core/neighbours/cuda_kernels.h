/* The neighbour kernels that only CUDA has. They serve float32 positions. */
#ifndef GPCL_NEIGHBOURS_CUDA_KERNELS_H
#define GPCL_NEIGHBOURS_CUDA_KERNELS_H

#include "backend/kernel.h"
#include "batch/shape.h"

/* The number in a name is how many neighbours a warp holds in its registers. */
#define GPCL_NEIGHBOURS_CUDA_KERNELS(X)                                                            \
  X(warp_bound_tree_node)                                                                          \
  X(warp_count_within)                                                                             \
  X(warp_nearest_32)                                                                               \
  X(warp_nearest_64)                                                                               \
  X(warp_nearest_128)                                                                              \
  X(warp_scan_32)                                                                                  \
  X(warp_scan_64)                                                                                  \
  X(warp_mean_distance_32)                                                                         \
  X(warp_mean_distance_64)                                                                         \
  X(warp_mean_distance_128)
GPCL_NEIGHBOURS_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

/* The block size of these kernels, which have a warp for each query or node. */
#define GPCL_SEARCH_THREADS 128u
#define GPCL_SEARCH_WARPS 4u

#define GPCL_LONGEST_SCAN_LIST 64u

/* For the scan of a batch, whose centres are the queries. */
typedef struct gpcl_scan_args {
  const float *points;
  const float *queries;
  const uint32_t *starts;
  uint32_t *indices;
  uint32_t *distances; /* squared, as their bits */
  gpcl_batch_shape shape;
  uint32_t k;
} gpcl_scan_args;

#endif
