/* Building ball query's hash grid, on any back end. */
#ifndef GPCL_BALL_QUERY_GRID_H
#define GPCL_BALL_QUERY_GRID_H

#include "backend/engine.h"
#include "ball_query/kernels.h"

gpcl_ball_grid gpcl_ball_grid_params(float radius);

/* Sets `sorted`, `ranges` and `boxes` of `args`, in scratch. `grid_items` is as in
 * gpcl_ball_cuda_args, or NULL to build the grid in any case. */
gpcl_status gpcl_build_ball_grid(gpcl_engine *engine, gpcl_ball_args *args,
                                 const uint32_t *grid_items);

#endif
