/* Ball query: for each centre, the first `nsample` points of its cloud, in index order, that lie
 * within a radius (Qi et al., "PointNet++: Deep Hierarchical Feature Learning on Point Sets in a
 * Metric Space", 2017). Such a point is a hit. There are two methods, with the same result:
 *
 * - A linear scan tests the cloud's points in order until the ball is full. It suits small clouds,
 *   and balls that contain most of their cloud.
 * - A hash grid (cells.h) sorts the points by cell, keeping index order within each. A centre
 *   merges the hits of its eight cells until it is full.
 *
 * This file chooses between them. */
#include "ball_query/ball_query.h"

#include "ball_query/cuda_kernels.h"
#include "ball_query/grid.h"
#include "ball_query/query_cpu.h"
#include "context/deliver.h"

/* What the hash grid costs. The unit is the time in which a scan tests one point against one
 * centre. CUDA's figures were measured on an H200, by forcing each method in turn. */
typedef struct grid_cost {
  uint64_t fixed;
  uint32_t per_point;
  uint32_t per_centre;
  uint32_t longest_scan; /* in points; with few centres, a long scan leaves most of a GPU idle */
} grid_cost;

static const grid_cost cpu_cost = {2000, 12, 250, UINT32_MAX};
static const grid_cost portable_gpu_cost = {0, 0, 512, 512};
static const grid_cost tuned_cuda_cost = {120000000, 280, 1500, 32768};

/* For the scan of the first tile. More blocks would waste more time when the grid is needed after
 * all, and fewer would be slower when it is not. */
#define FIRST_TILE_BLOCKS_PER_SM 2

/* The most points that each centre can scan before the hash grid becomes cheaper. */
static uint32_t affordable_scan(const gpcl_engine *engine, const gpcl_batch_shape *shape) {
  const grid_cost *cost = gpcl_runs_on_host(engine)                    ? &cpu_cost
                          : gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) ? &tuned_cuda_cost
                                                                       : &portable_gpu_cost;
  const uint64_t to_build = cost->fixed + (uint64_t)cost->per_point * shape->rows[GPCL_POINT_SIDE];
  const uint64_t length = to_build / shape->rows[GPCL_CENTRE_SIDE] + cost->per_centre;
  return (uint32_t)GPCL_MIN(length, cost->longest_scan);
}

static bool scan_is_cheaper(const gpcl_engine *engine, const gpcl_ball_args *args) {
  return gpcl_largest_cloud(args->starts, &args->shape) <= affordable_scan(engine, &args->shape);
}

static gpcl_status query_on_any_gpu(gpcl_engine *engine, gpcl_ball_args *args) {
  const gpcl_extent centres = gpcl_exactly(args->shape.rows[GPCL_CENTRE_SIDE]);
  if (scan_is_cheaper(engine, args))
    return gpcl_launch(engine, &gpcl_ball_scan_kernel, centres, args);
  GPCL_TRY(gpcl_build_ball_grid(engine, args, NULL));
  return gpcl_launch(engine, &gpcl_ball_search_kernel, centres, args);
}

/* Only the device can tell whether the balls contain most of their clouds, and the host must not
 * wait for it. So the grid's kernels are always queued, behind a scan of each cloud's first tile.
 * If that scan finishes every ball, they return at once. */
static gpcl_status query_with_cuda(gpcl_engine *engine, const gpcl_ball_args *ball) {
  const uint32_t centres = ball->shape.rows[GPCL_CENTRE_SIDE];
  gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(centres, GPCL_BALL_CENTRES_PER_BLOCK),
                             .threads = GPCL_BALL_THREADS};
  if (scan_is_cheaper(engine, ball))
    return gpcl_launch_blocks(engine, &gpcl_ball_scan_tiles_kernel, shape, ball);
  gpcl_ball_cuda_args args = {.ball = *ball};
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, 1, 0, &args.grid_items));
  shape.blocks = GPCL_MIN(shape.blocks, FIRST_TILE_BLOCKS_PER_SM * engine->multiprocessors);
  GPCL_TRY(gpcl_launch_blocks(engine, &gpcl_ball_scan_first_tile_kernel, shape, &args));
  GPCL_TRY(gpcl_build_ball_grid(engine, &args.ball, args.grid_items));
  shape.blocks = GPCL_DIVIDE_UP(centres, GPCL_BALL_WARPS);
  return gpcl_launch_blocks(engine, &gpcl_ball_search_by_warp_kernel, shape, &args);
}

static gpcl_status query(gpcl_engine *engine, gpcl_ball_args *args) {
  if (gpcl_runs_on_host(engine))
    return gpcl_cpu_query_balls(engine, args, affordable_scan(engine, &args->shape));
  return gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) ? query_with_cuda(engine, args)
                                                    : query_on_any_gpu(engine, args);
}

gpcl_status gpcl_run_ball_query(gpcl_call *call, const void *argument) {
  const gpcl_ball_job *job = argument;
  gpcl_batch_source source;
  GPCL_TRY(gpcl_stage_batch(call, &job->input, &source));
  const uint32_t centres = source.shape.rows[GPCL_CENTRE_SIDE];
  gpcl_ball_args args = {.points = source.data[GPCL_POINT_SIDE],
                         .centres = source.data[GPCL_CENTRE_SIDE],
                         .starts = source.starts,
                         .shape = source.shape,
                         .grid = gpcl_ball_grid_params(job->radius),
                         .squared_radius = job->radius * job->radius,
                         .nsample = job->nsample};
  GPCL_TRY(
      gpcl_add_exact_words(call, job->indices, "indices", centres * job->nsample, &args.indices));
  GPCL_TRY(gpcl_add_exact_words(call, job->counts, "counts", centres, &args.counts));
  if (centres > 0)
    GPCL_TRY(query(call->engine, &args));
  return gpcl_deliver_batch(call, &source, GPCL_NONE);
}

size_t gpcl_ball_query_workspace(size_t clouds, size_t points) {
  return gpcl_batch_workspace(clouds) + gpcl_batch_sort_workspace(points) +
         points * sizeof(gpcl_batch_point) +
         (points / GPCL_BALL_POINTS_PER_BUCKET + clouds) * sizeof(gpcl_batch_range) +
         points / GPCL_BALL_SEGMENT * sizeof(gpcl_batch_box);
}
