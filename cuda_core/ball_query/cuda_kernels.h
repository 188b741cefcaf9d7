/* The ball query's kernels for CUDA. Both take gpcl_ball_args. */
#ifndef GPCL_BALL_QUERY_CUDA_KERNELS_H
#define GPCL_BALL_QUERY_CUDA_KERNELS_H

#include "ball_query/kernels.h"

#define GPCL_BALL_QUERY_CUDA_KERNELS(X)                                                            \
  X(ball_scan_tiles)                                                                               \
  X(ball_search_by_warp)

#define GPCL_BALL_WARPS 8u
#define GPCL_BALL_THREADS (32 * GPCL_BALL_WARPS)
/* In a scan; a search gives each centre a warp. */
#define GPCL_BALL_CENTRES_PER_WARP 2u

#endif
