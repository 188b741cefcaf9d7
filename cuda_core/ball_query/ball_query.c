#include "ball_query/ball_query.h"

#include "ball_query/cuda_kernels.h"
#include "ball_query/index_kernels.h"
#include "ball_query/kernels.h"
#include "batch/kernels.h"
#include "context/deliver.h"
#include "primitives/sort.h"

#include <stdatomic.h>

/* What the index costs, in the pairs of centre and point that a scan tests in the same time.
 * CUDA's was measured on an H200, with each way forced in turn. */
typedef struct index_cost {
  uint64_t fixed;
  uint32_t per_point;
  uint32_t per_centre;
  uint32_t longest_scan; /* points of a cloud: a GPU with few centres has few threads at work */
} index_cost;

static const index_cost cpu_cost = {2000, 12, 250, UINT32_MAX};
static const index_cost portable_gpu_cost = {0, 0, 512, 512};
static const index_cost tuned_cuda_cost = {120000000, 280, 1500, 32768};

/* Centres worth handing to another thread. */
#define CPU_GRAIN 64
/* More would make the try cost more where it fails, and fewer where it succeeds. */
#define TRYING_BLOCKS_PER_SM 2

/* The longest scan for each centre that is cheaper than the index. */
static uint32_t affordable_scan(const gpcl_engine *engine, const gpcl_batch_shape *shape) {
  const index_cost *cost = gpcl_runs_on_host(engine)                    ? &cpu_cost
                           : gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) ? &tuned_cuda_cost
                                                                        : &portable_gpu_cost;
  const uint64_t to_build = cost->fixed + (uint64_t)cost->per_point * shape->rows[GPCL_POINT_SIDE];
  const uint64_t length = to_build / shape->rows[GPCL_CENTRE_SIDE] + cost->per_centre;
  return (uint32_t)GPCL_MIN(length, cost->longest_scan);
}

static gpcl_ball_grid lay_grid(float radius) {
  /* A farther point's squared distance is infinite, which is below no radius. */
  const float farthest_hit = GPCL_MIN(radius, 2e19f);
  const int radius_bits = 7; /* so that a cell is under 3% wider than the ball */
  int exponent;
  const float ticks = ldexpf(frexpf(farthest_hit, &exponent), radius_bits);
  const int32_t reach = (int32_t)ceilf(ticks);
  return (gpcl_ball_grid){.ticks_per_unit = ldexpf(1, radius_bits - exponent),
                          .reach = reach,
                          .cells_per_tick = (1 << GPCL_BALL_FRACTION_BITS) / (2 * reach)};
}

static gpcl_status arrange_and_bound(gpcl_engine *engine, const gpcl_ball_arrange_args *args) {
  const gpcl_batch_arrange_args *arrange = &args->arrange;
  const uint32_t stretches = GPCL_DIVIDE_UP(arrange->count, GPCL_BALL_STRETCH);
  const gpcl_launch_shape shape = {.blocks = stretches, .threads = GPCL_BALL_STRETCH};
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA))
    return gpcl_launch_blocks(engine, &gpcl_ball_arrange_and_bound_kernel, shape, args);
  GPCL_TRY(gpcl_launch(engine, &gpcl_batch_arrange_kernel, gpcl_exactly(arrange->count), arrange));
  return GPCL_LAUNCH(engine, ball_bound_stretch, gpcl_exactly(stretches), .keys = arrange->keys,
                     .sites = arrange->sites, .boxes = args->boxes, .count = arrange->count);
}

/* `demand` is as in gpcl_ball_cuda_args, and NULL on the other paths. */
static gpcl_status build_index(gpcl_engine *engine, gpcl_ball_args *args, const uint32_t *demand) {
  const uint32_t count = args->shape.rows[GPCL_POINT_SIDE];
  const uint32_t buckets = gpcl_batch_table_size(&args->shape, GPCL_BALL_POINTS_PER_BUCKET);
  const gpcl_extent keys = gpcl_up_to(gpcl_ball_key_items(&args->shape), demand);
  gpcl_pairs pairs;
  gpcl_site *sites;
  gpcl_batch_range *ranges;
  gpcl_site_box *boxes;
  GPCL_TRY(gpcl_make_pairs(engine, count, &pairs));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &sites));
  GPCL_TRY(GPCL_SCRATCH(engine, buckets + 1, &ranges));
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_DIVIDE_UP(count, GPCL_BALL_STRETCH), &boxes));
  pairs.wanted = demand;
  args->sites = sites;
  args->ranges = ranges;
  args->boxes = boxes;
  GPCL_TRY(GPCL_LAUNCH(engine, ball_key, keys, .points = args->points, .starts = args->starts,
                       .keys = pairs.keys, .rows = pairs.values, .ranges = ranges,
                       .shape = args->shape, .grid = args->grid));
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(buckets)));
  const gpcl_batch_arrange_args arrange = {.keys = pairs.keys,
                                           .rows = pairs.values,
                                           .points = args->points,
                                           .sites = sites,
                                           .ranges = ranges,
                                           .count = count,
                                           .width = args->shape.width[GPCL_POINT_SIDE]};
  return arrange_and_bound(engine, &(gpcl_ball_arrange_args){arrange, boxes, demand});
}

typedef struct cpu_job {
  const gpcl_ball_args *args;
  uint32_t longest_scan;
  atomic_bool needs_index;
} cpu_job;

static void scan_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  cpu_job *job = argument;
  const gpcl_ball_args args = *job->args;
  for (size_t centre = begin; centre < end && !atomic_load(&job->needs_index); centre++)
    if (!gpcl_ball_scan_first((uint32_t)centre, &args, job->longest_scan))
      atomic_store(&job->needs_index, true);
}

static void search_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const gpcl_ball_args args = *((const cpu_job *)argument)->args;
  for (size_t centre = begin; centre < end; centre++)
    gpcl_ball_search((uint32_t)centre, &args);
}

/* Scans until a centre needs a longer scan than the index would cost. With small clouds, or balls
 * that hold most of theirs, none does. */
static gpcl_status query_on_cpu(gpcl_engine *engine, gpcl_ball_args *args) {
  const uint32_t centres = args->shape.rows[GPCL_CENTRE_SIDE];
  const size_t parts = gpcl_count_parts(engine->workers, centres, CPU_GRAIN);
  cpu_job job = {args, affordable_scan(engine, &args->shape), false};
  gpcl_share(engine->workers, centres, parts, scan_part, &job);
  if (!atomic_load(&job.needs_index))
    return GPCL_OK;
  GPCL_TRY(build_index(engine, args, NULL));
  gpcl_share(engine->workers, centres, parts, search_part, &job);
  return GPCL_OK;
}

static bool scan_is_cheaper(const gpcl_engine *engine, const gpcl_ball_args *args) {
  return gpcl_largest_cloud(args->starts, &args->shape) <= affordable_scan(engine, &args->shape);
}

static gpcl_status query_on_any_gpu(gpcl_engine *engine, gpcl_ball_args *args) {
  const gpcl_extent centres = gpcl_exactly(args->shape.rows[GPCL_CENTRE_SIDE]);
  if (scan_is_cheaper(engine, args))
    return gpcl_launch(engine, &gpcl_ball_scan_kernel, centres, args);
  GPCL_TRY(build_index(engine, args, NULL));
  return gpcl_launch(engine, &gpcl_ball_search_kernel, centres, args);
}

/* Only the device can tell whether the balls hold most of their clouds, so the index is queued in
 * any case, behind a short scan that can call it off. */
static gpcl_status query_with_cuda(gpcl_engine *engine, const gpcl_ball_args *ball) {
  const uint32_t centres = ball->shape.rows[GPCL_CENTRE_SIDE];
  gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(centres, GPCL_BALL_SCAN_SHARE),
                             .threads = GPCL_BALL_THREADS};
  if (scan_is_cheaper(engine, ball))
    return gpcl_launch_blocks(engine, &gpcl_ball_scan_tiles_kernel, shape, ball);
  gpcl_ball_cuda_args args = {.ball = *ball};
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, 1, 0, &args.demand));
  shape.blocks = GPCL_MIN(shape.blocks, TRYING_BLOCKS_PER_SM * engine->multiprocessors);
  GPCL_TRY(gpcl_launch_blocks(engine, &gpcl_ball_try_first_tile_kernel, shape, &args));
  GPCL_TRY(build_index(engine, &args.ball, args.demand));
  shape.blocks = GPCL_DIVIDE_UP(centres, GPCL_BALL_WARPS);
  return gpcl_launch_blocks(engine, &gpcl_ball_search_by_warp_kernel, shape, &args);
}

static gpcl_status query(gpcl_engine *engine, gpcl_ball_args *args) {
  if (gpcl_runs_on_host(engine))
    return query_on_cpu(engine, args);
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
                         .grid = lay_grid(job->radius),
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
         points * sizeof(gpcl_site) +
         (points / GPCL_BALL_POINTS_PER_BUCKET + clouds) * sizeof(gpcl_batch_range) +
         points / GPCL_BALL_STRETCH * sizeof(gpcl_site_box);
}
