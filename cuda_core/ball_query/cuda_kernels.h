/* The ball query's kernels for CUDA. */
#ifndef GPCL_BALL_QUERY_CUDA_KERNELS_H
#define GPCL_BALL_QUERY_CUDA_KERNELS_H

#include "backend/kernel.h"
#include "ball_query/kernels.h"
#include "batch/kernels.h"

#define GPCL_BALL_QUERY_CUDA_KERNELS(X)                                                            \
  X(ball_arrange_and_bound)                                                                        \
  X(ball_scan_tiles)                                                                               \
  X(ball_try_first_tile)                                                                           \
  X(ball_search_by_warp)
GPCL_BALL_QUERY_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

#define GPCL_BALL_WARPS 8u
#define GPCL_BALL_THREADS (32 * GPCL_BALL_WARPS)
/* In a scan; a search gives each centre a warp. */
#define GPCL_BALL_CENTRES_PER_WARP 2u
#define GPCL_BALL_SCAN_SHARE (GPCL_BALL_WARPS * GPCL_BALL_CENTRES_PER_WARP)
#define GPCL_BALL_TILE 1024u /* points */

/* For the try and the search. */
typedef struct gpcl_ball_cuda_args {
  gpcl_ball_args ball;
  /* If a ball is not done after its cloud's first tile, the try turns this from 0 into the items
   * of ball_key. Otherwise the index is neither built nor searched. */
  uint32_t *demand;
} gpcl_ball_cuda_args;

typedef struct gpcl_ball_arrange_args {
  gpcl_batch_arrange_args arrange;
  gpcl_site_box *boxes;
  const uint32_t *demand;
} gpcl_ball_arrange_args;

#endif
