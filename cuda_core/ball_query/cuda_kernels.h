/* The ball query's kernels for CUDA. Both take gpcl_ball_cuda_args. */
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
#define GPCL_BALL_TILE 1024u /* points */

/* The items of each kernel that builds the index. */
typedef struct gpcl_ball_demand {
  uint32_t keys;
  uint32_t points;
  uint32_t stretches;
} gpcl_ball_demand;

typedef struct gpcl_ball_cuda_args {
  gpcl_ball_args ball;
  /* If set, the scan is only of each cloud's first tile. It turns this from zeros into `whole` if
   * a ball is not done by then; otherwise the index is neither built nor searched. */
  gpcl_ball_demand *demand;
  gpcl_ball_demand whole;
} gpcl_ball_cuda_args;

#endif
