/* The ball query's kernels for CUDA. */
#ifndef GPCL_BALL_QUERY_CUDA_KERNELS_H
#define GPCL_BALL_QUERY_CUDA_KERNELS_H

#include "backend/kernel.h"
#include "ball_query/kernels.h"
#include "batch/kernels.h"

#define GPCL_BALL_QUERY_CUDA_KERNELS(X)                                                            \
  X(ball_gather_and_bound)                                                                         \
  X(ball_scan_tiles)                                                                               \
  X(ball_scan_first_tile)                                                                          \
  X(ball_search_by_warp)
GPCL_BALL_QUERY_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

#define GPCL_BALL_WARPS 8u
#define GPCL_BALL_THREADS (32 * GPCL_BALL_WARPS)
/* In the linear scan. The grid search has one centre for each warp. */
#define GPCL_BALL_CENTRES_PER_WARP 2u
#define GPCL_BALL_CENTRES_PER_BLOCK (GPCL_BALL_WARPS * GPCL_BALL_CENTRES_PER_WARP)
#define GPCL_BALL_TILE 1024u /* the points in shared memory at once */

/* For ball_scan_first_tile and ball_search_by_warp. */
typedef struct gpcl_ball_cuda_args {
  gpcl_ball_args ball;
  /* Starts as 0, which makes the kernels that build and search the grid do nothing. If any ball is
   * unfinished after its cloud's first tile, ball_scan_first_tile sets it to ball_key's number of
   * items. */
  uint32_t *grid_items;
} gpcl_ball_cuda_args;

typedef struct gpcl_ball_gather_args {
  gpcl_batch_gather_args gather;
  gpcl_batch_box *boxes;
  const uint32_t *grid_items;
} gpcl_ball_gather_args;

#endif
