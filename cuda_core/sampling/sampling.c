/* Farthest point sampling: each new sample is the point farthest from all the samples so far.
 *
 * The plain method updates every point's distance for every sample. Here a cloud is put in Morton
 * order and cut into up to 1,024 tiles, each of which knows its bounding box and its farthest
 * point. A new sample can change a tile only if it is nearer to the box than that point's distance.
 * So it visits a few tiles, with exactly the plain method's result. Han et al. prune buckets of a
 * k-d tree in the same way ("QuickFPS: Architecture and Algorithm Co-Design for Farthest Point
 * Sampling in Large-Scale Point Clouds", 2023).
 *
 * On CUDA, a cloud that fits one block's registers takes the plain method. */
#include "sampling/sampling.h"

#include "batch/kernels.h"
#include "context/deliver.h"
#include "primitives/sort.h"
#include "sampling/cuda_kernels.h"
#include "sampling/group_kernels.h"
#include "sampling/kernels.h"
#include "sampling/order_kernels.h"
#include "sampling/sampling_cpu.h"

static gpcl_status make_tiles(gpcl_engine *engine, gpcl_sampling_args *args) {
  const gpcl_batch_shape shape = args->shape;
  const uint32_t count = shape.rows[GPCL_POINT_SIDE];
  const uint32_t cloud_bits = gpcl_bit_length(shape.clouds - 1);
  const uint32_t code_bits = GPCL_MIN(32 - cloud_bits, GPCL_SAMPLING_CODE_BITS);
  gpcl_pairs pairs;
  gpcl_sampling_cloud *clouds;
  gpcl_batch_point *sorted;
  GPCL_TRY(gpcl_make_pairs(engine, count, &pairs));
  GPCL_TRY(GPCL_SCRATCH(engine, shape.clouds, &clouds));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &sorted));
  GPCL_TRY(GPCL_SCRATCH(engine, gpcl_batch_table_size(&shape, GPCL_SAMPLING_SMALLEST_TILE),
                        &args->tiles));
  GPCL_TRY(GPCL_LAUNCH(engine, sampling_measure_cloud, gpcl_exactly(shape.clouds),
                       .points = args->points, .starts = args->starts, .clouds = clouds,
                       .shape = shape));
  GPCL_TRY(GPCL_LAUNCH(engine, sampling_key, gpcl_exactly(count), .points = args->points,
                       .starts = args->starts, .clouds = clouds, .keys = pairs.keys,
                       .rows = pairs.values, .shape = shape, .code_bits = code_bits));
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, cloud_bits + code_bits));
  GPCL_TRY(GPCL_LAUNCH(engine, batch_gather, gpcl_exactly(count), .rows = pairs.values,
                       .points = args->points, .sorted = sorted, .count = count,
                       .width = shape.width[GPCL_POINT_SIDE]));
  args->clouds = clouds;
  args->sorted = sorted;
  /* The sort keys are no longer needed, so their memory is reused. */
  args->min_distance = pairs.keys;
  return gpcl_launch(engine, &gpcl_sampling_make_tile_kernel, gpcl_exactly(count), args);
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
  gpcl_cpu_take_samples(engine, args);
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
         clouds * sizeof(gpcl_sampling_cloud) + points * sizeof(gpcl_batch_point) +
         (points / GPCL_SAMPLING_SMALLEST_TILE + clouds) * sizeof(gpcl_sampling_tile);
}
