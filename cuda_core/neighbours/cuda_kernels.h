/* The neighbour kernels that only CUDA has. They serve float32 positions. */
#ifndef GPCL_NEIGHBOURS_CUDA_KERNELS_H
#define GPCL_NEIGHBOURS_CUDA_KERNELS_H

#include "backend/kernel.h"

/* A kernel's number is the neighbours that its warp holds at once. */
#define GPCL_NEIGHBOURS_CUDA_KERNELS(X)                                                            \
  X(sort_spot_tile)                                                                                \
  X(merge_spot_tile)                                                                               \
  X(warp_bound_tree_node)                                                                          \
  X(warp_count_within)                                                                             \
  X(warp_nearest_32)                                                                               \
  X(warp_nearest_64)                                                                               \
  X(warp_nearest_128)                                                                              \
  X(warp_mean_distance_32)                                                                         \
  X(warp_mean_distance_64)                                                                         \
  X(warp_mean_distance_128)
GPCL_NEIGHBOURS_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

/* A thread serves one spot. */
#define GPCL_SPOT_TILE 1024u
#define GPCL_MERGE_TILE 256u

/* A warp serves one query or node. */
#define GPCL_SEARCH_THREADS 128u
#define GPCL_SEARCH_WARPS 4u

#endif
