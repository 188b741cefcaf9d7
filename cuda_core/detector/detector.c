/* Hard voxelisation (Zhou and Tuzel, "VoxelNet", 2018): the occupied cells in the order of their
 * first points, each with its first `max_points` points. It is defined by a loop over the points,
 * which is what the CPU runs (fill_cpu.c). A GPU gets the same result from these steps:
 *
 * 1. Each point finds its cell in a hash table, which keeps the cell's lowest point and its count.
 * 2. A prefix sum over the first points numbers the voxels. One over their counts gives each cell
 *    room for a list of its points.
 * 3. Each point enters that list. Their order there differs from run to run.
 * 4. Each point counts those in the list that come before it in the input. That is its slot in the
 *    voxel, whatever the order of the list.
 *
 * On CUDA they are one launch (detector.cu), which also sends the host the number of voxels. */
#include "detector/detector.h"

#include "context/deliver.h"
#include "detector/cuda_kernels.h"
#include "detector/fill_cpu.h"
#include "primitives/prefix_sum.h"

static gpcl_status add_voxel_result(gpcl_call *call, gpcl_array *array, const char *name,
                                    uint32_t words, gpcl_extent voxels, uint32_t **data) {
  return array ? gpcl_add_result(call, array, name, words * sizeof **data, voxels, data) : GPCL_OK;
}

static gpcl_status add_results(gpcl_call *call, const gpcl_detector_voxels *outputs,
                               const uint32_t *voxel_count, gpcl_detector_args *args) {
  const uint32_t points = args->shape.rows[GPCL_POINT_SIDE];
  const uint32_t words = args->max_points * args->shape.width[GPCL_POINT_SIDE];
  const gpcl_extent voxels = gpcl_up_to(args->most_voxels, voxel_count);
  GPCL_TRY(add_voxel_result(call, outputs->voxels, "voxels", words, voxels, &args->voxels));
  GPCL_TRY(add_voxel_result(call, outputs->coordinates, "coordinates", args->grid.columns, voxels,
                            &args->coordinates));
  GPCL_TRY(add_voxel_result(call, outputs->counts, "counts", 1, voxels, &args->counts));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->voxel_of_point, "voxel_of_point", points,
                                &args->voxel_of_point));
  return gpcl_add_exact_words(call, outputs->slot_of_point, "slot_of_point", points,
                              &args->slot_of_point);
}

static gpcl_status locate_points(gpcl_call *call, const gpcl_detector_args *args,
                                 gpcl_array *result) {
  const uint32_t points = args->shape.rows[GPCL_POINT_SIDE];
  uint32_t *coordinates;
  GPCL_TRY(gpcl_add_result(call, result, "coordinates_of_point",
                           args->grid.columns * sizeof *coordinates, gpcl_exactly(points),
                           &coordinates));
  return GPCL_LAUNCH(call->engine, detector_locate, gpcl_exactly(points), .points = args->points,
                     .starts = args->starts, .coordinates = coordinates, .shape = args->shape,
                     .grid = args->grid);
}

static gpcl_status sum_in_place(gpcl_engine *engine, const gpcl_detector_args *args,
                                uint32_t array) {
  uint32_t *words = gpcl_detector_array(args, array);
  const gpcl_addends addends = {words, NULL, sizeof *words, args->shape.rows[GPCL_POINT_SIDE]};
  return gpcl_prefix_sum(engine, addends, words);
}

static gpcl_status launch_each_step(gpcl_engine *engine, const gpcl_detector_args *args,
                                    const gpcl_detector_place_clouds_args *clouds) {
  const gpcl_extent points = gpcl_exactly(args->shape.rows[GPCL_POINT_SIDE]);
  GPCL_TRY(gpcl_launch(engine, &gpcl_detector_find_key_kernel, points, args));
  GPCL_TRY(gpcl_launch(engine, &gpcl_detector_claim_cell_kernel, points, args));
  GPCL_TRY(gpcl_launch(engine, &gpcl_detector_mark_first_kernel, points, args));
  GPCL_TRY(sum_in_place(engine, args, GPCL_RANKS));
  GPCL_TRY(sum_in_place(engine, args, GPCL_BEGINS));
  GPCL_TRY(gpcl_launch(engine, &gpcl_detector_place_clouds_kernel, gpcl_exactly(1), clouds));
  if (gpcl_detector_needs_slots(args))
    GPCL_TRY(gpcl_launch(engine, &gpcl_detector_list_member_kernel, points, args));
  if (args->voxels)
    GPCL_TRY(gpcl_fill(engine, args->voxels, 0,
                       (size_t)args->most_voxels * args->max_points *
                           args->shape.width[GPCL_POINT_SIDE] * sizeof *args->voxels));
  return gpcl_launch(engine, &gpcl_detector_write_point_kernel, points, args);
}

static gpcl_status launch_all_steps(gpcl_call *call, gpcl_detector_cuda_args args) {
  gpcl_engine *engine = call->engine;
  const uint32_t wanted = GPCL_DIVIDE_UP(args.steps.shape.rows[GPCL_POINT_SIDE], GPCL_RANK_THREADS);
  const uint32_t resident = engine->multiprocessors * GPCL_RANK_BLOCKS_PER_SM;
  /* One thread reads the totals of each tile, so there are no more tiles than threads. */
  const uint32_t tiles = GPCL_MIN(GPCL_MAX(wanted, 1u), GPCL_MIN(resident, GPCL_RANK_THREADS));
  GPCL_TRY(GPCL_SCRATCH(engine, tiles, &args.of_tile));
  GPCL_TRY(gpcl_send_summary_early(call));
  args.clouds.count_copy = call->summary.on_host;
  args.state = engine->zeroed;
  const gpcl_launch_shape shape = {.blocks = tiles, .threads = GPCL_RANK_THREADS};
  return gpcl_launch_blocks(engine, &gpcl_detector_all_steps_kernel, shape, &args);
}

static gpcl_status fill_voxels(gpcl_call *call, gpcl_detector_args args, uint32_t *voxel_count) {
  gpcl_engine *engine = call->engine;
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CPU))
    return gpcl_cpu_fill_voxels(engine, args, voxel_count);
  GPCL_TRY(GPCL_SCRATCH(engine,
                        gpcl_detector_array_start(&args.shape, GPCL_OFFSETS) + args.shape.clouds,
                        &args.scratch));
  const gpcl_detector_place_clouds_args clouds = {.ranks = gpcl_detector_array(&args, GPCL_RANKS),
                                                  .starts = args.starts,
                                                  .offsets =
                                                      gpcl_detector_array(&args, GPCL_OFFSETS),
                                                  .voxel_count = voxel_count,
                                                  .shape = args.shape,
                                                  .max_voxels = args.max_voxels};
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA))
    return launch_all_steps(call, (gpcl_detector_cuda_args){.steps = args, .clouds = clouds});
  return launch_each_step(engine, &args, &clouds);
}

gpcl_status gpcl_run_hard_voxelize(gpcl_call *call, const void *argument) {
  const gpcl_detector_job *job = argument;
  const gpcl_detector_voxels *outputs = job->outputs;
  gpcl_batch_source source;
  GPCL_TRY(gpcl_stage_checked_batch(call, &job->input, &source));
  gpcl_detector_args args = {.points = source.data[GPCL_POINT_SIDE],
                             .starts = source.starts,
                             .shape = source.shape,
                             .grid = job->grid,
                             .max_points = job->max_points,
                             .max_voxels = job->max_voxels,
                             .most_voxels = job->most_voxels};
  if (outputs->coordinates_of_point)
    GPCL_TRY(locate_points(call, &args, outputs->coordinates_of_point));
  if (outputs->voxels || outputs->coordinates || outputs->counts || outputs->voxel_of_point ||
      outputs->slot_of_point) {
    uint32_t *voxel_count;
    GPCL_TRY(GPCL_ADD_SUMMARY(call, &voxel_count));
    GPCL_TRY(add_results(call, outputs, voxel_count, &args));
    GPCL_TRY(fill_voxels(call, args, voxel_count));
  }
  return gpcl_deliver(call);
}
