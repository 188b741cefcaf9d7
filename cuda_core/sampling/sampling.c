#include "sampling/sampling.h"

#include "batch/kernels.h"
#include "context/deliver.h"
#include "primitives/sort.h"
#include "sampling/cuda_kernels.h"
#include "sampling/group_kernels.h"
#include "sampling/kernels.h"
#include "sampling/order_kernels.h"

static gpcl_status make_tiles(gpcl_engine *engine, gpcl_sampling_args *args) {
  const gpcl_batch_shape shape = args->shape;
  const uint32_t count = shape.rows[GPCL_POINT_SIDE];
  const uint32_t cloud_bits = gpcl_bit_length(shape.clouds - 1);
  const uint32_t code_bits = GPCL_MIN(32 - cloud_bits, GPCL_SAMPLING_CODE_BITS);
  gpcl_pairs pairs;
  gpcl_sampling_cloud *clouds;
  gpcl_site *sites;
  GPCL_TRY(gpcl_make_pairs(engine, count, &pairs));
  GPCL_TRY(GPCL_SCRATCH(engine, shape.clouds, &clouds));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &sites));
  GPCL_TRY(GPCL_SCRATCH(engine, gpcl_batch_table_size(&shape, GPCL_SAMPLING_SMALLEST_TILE),
                        &args->tiles));
  GPCL_TRY(GPCL_LAUNCH(engine, sampling_survey, gpcl_exactly(shape.clouds), .points = args->points,
                       .starts = args->starts, .clouds = clouds, .shape = shape));
  GPCL_TRY(GPCL_LAUNCH(engine, sampling_key, gpcl_exactly(count), .points = args->points,
                       .starts = args->starts, .clouds = clouds, .keys = pairs.keys,
                       .rows = pairs.values, .shape = shape, .code_bits = code_bits));
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, cloud_bits + code_bits));
  GPCL_TRY(GPCL_LAUNCH(engine, batch_arrange, gpcl_exactly(count), .rows = pairs.values,
                       .points = args->points, .sites = sites, .count = count,
                       .width = shape.width[GPCL_POINT_SIDE]));
  args->clouds = clouds;
  args->sites = sites;
  args->remoteness = pairs.keys;
  return gpcl_launch(engine, &gpcl_sampling_make_tile_kernel, gpcl_exactly(count), args);
}

/* One thread cannot test all of a cloud's tiles at once, so it groups them in boxed districts. */
#define DISTRICT_SIZE 16u

static gpcl_batch_range tiles_of(const gpcl_sampling_plan *plan, uint32_t district) {
  return (gpcl_batch_range){district * DISTRICT_SIZE,
                            GPCL_MIN((district + 1) * DISTRICT_SIZE, plan->tiles)};
}

static gpcl_sampling_tile join_tiles(const gpcl_sampling_tile *tiles, gpcl_batch_range range) {
  gpcl_sampling_tile joined = {gpcl_site_cube(INFINITY), GPCL_SAMPLING_NO_CLAIM};
  for (uint32_t i = range.begin; i < range.end; i++) {
    if (tiles[i].claim == GPCL_SAMPLING_NO_CLAIM)
      continue;
    gpcl_widen_site_box(&joined.box, tiles[i].box.low);
    gpcl_widen_site_box(&joined.box, tiles[i].box.high);
    joined.claim = GPCL_MIN(joined.claim, tiles[i].claim);
  }
  return joined;
}

/* Returns the lowest claim of these tiles. */
static uint64_t visit_district(const gpcl_sampling_args *args, const gpcl_sampling_plan *plan,
                               gpcl_batch_range tiles, gpcl_site sample) {
  uint64_t lowest = GPCL_SAMPLING_NO_CLAIM;
  for (uint32_t i = tiles.begin; i < tiles.end; i++) {
    gpcl_sampling_tile *tile = &args->tiles[plan->first_tile + i];
    if (gpcl_sampling_reaches(sample, tile->box, tile->claim))
      tile->claim = gpcl_sampling_visit(args, gpcl_sampling_sites_of(plan, i), 1, sample);
    lowest = GPCL_MIN(lowest, tile->claim);
  }
  return lowest;
}

static void sample_cloud(const gpcl_sampling_args *args, uint32_t cloud) {
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(args, cloud);
  const uint32_t count = GPCL_DIVIDE_UP(plan.tiles, DISTRICT_SIZE);
  gpcl_sampling_tile districts[GPCL_SAMPLING_MOST_TILES / DISTRICT_SIZE];
  for (uint32_t i = 0; i < count; i++)
    districts[i] = join_tiles(args->tiles + plan.first_tile, tiles_of(&plan, i));
  uint32_t row = args->clouds[cloud].first_finite;
  for (uint32_t number = plan.samples.begin; number < plan.samples.end; number++) {
    gpcl_sampling_record(args, &plan, number, row);
    const gpcl_site sample = gpcl_sampling_site(args, row);
    uint64_t lowest = GPCL_SAMPLING_NO_CLAIM;
    for (uint32_t i = 0; i < count; i++) {
      if (gpcl_sampling_reaches(sample, districts[i].box, districts[i].claim))
        districts[i].claim = visit_district(args, &plan, tiles_of(&plan, i), sample);
      lowest = GPCL_MIN(lowest, districts[i].claim);
    }
    row = gpcl_sampling_winner(lowest, row);
  }
}

static void sample_clouds(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const gpcl_sampling_args args = *(const gpcl_sampling_args *)argument;
  for (size_t cloud = begin; cloud < end; cloud++)
    sample_cloud(&args, (uint32_t)cloud);
}

static gpcl_status sample_with_cuda(gpcl_engine *engine, gpcl_sampling_args *args) {
  const uint32_t warp = 32, largest = gpcl_largest_cloud(args->starts, &args->shape);
  const uint32_t warps = GPCL_DIVIDE_UP(largest, warp * GPCL_SAMPLING_POINTS_PER_THREAD);
  gpcl_launch_shape shape = {.blocks = args->shape.clouds, .threads = warp * GPCL_MAX(warps, 1u)};
  if (shape.threads <= GPCL_SAMPLING_MOST_THREADS)
    return gpcl_launch_blocks(engine, &gpcl_sampling_in_registers_kernel, shape, args);
  GPCL_TRY(make_tiles(engine, args));
  shape.threads = GPCL_SAMPLING_MOST_TILES;
  return gpcl_launch_blocks(engine, &gpcl_sampling_by_tiles_kernel, shape, args);
}

static gpcl_status take_samples(gpcl_engine *engine, gpcl_sampling_args *args) {
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA))
    return sample_with_cuda(engine, args);
  const uint32_t clouds = args->shape.clouds;
  GPCL_TRY(make_tiles(engine, args));
  if (!gpcl_runs_on_host(engine))
    return gpcl_launch_groups(engine, &gpcl_sampling_by_group_kernel, clouds, args);
  gpcl_share(engine->workers, clouds, gpcl_count_parts(engine->workers, clouds, 1), sample_clouds,
             args);
  return GPCL_OK;
}

gpcl_status gpcl_run_sampling(gpcl_call *call, const void *argument) {
  const gpcl_sampling_job *job = argument;
  gpcl_batch_source source;
  GPCL_TRY(gpcl_stage_batch(call, &job->input, &source));
  const uint32_t samples = source.shape.rows[GPCL_CENTRE_SIDE];
  gpcl_sampling_args args = {.points = source.data[GPCL_POINT_SIDE],
                             .starts = source.starts,
                             .shape = source.shape,
                             .index_whole_batch = job->options->index_whole_batch,
                             .skip_near_origin = job->options->skip_near_origin};
  GPCL_TRY(gpcl_add_exact_words(call, job->indices, "indices", samples, &args.indices));
  if (samples > 0)
    GPCL_TRY(take_samples(call->engine, &args));
  return gpcl_deliver_batch(call, &source, GPCL_NONE);
}

size_t gpcl_sample_farthest_workspace(size_t clouds, size_t points) {
  return gpcl_batch_workspace(clouds) + gpcl_batch_sort_workspace(points) +
         clouds * sizeof(gpcl_sampling_cloud) + points * sizeof(gpcl_site) +
         (points / GPCL_SAMPLING_SMALLEST_TILE + clouds) * sizeof(gpcl_sampling_tile);
}
