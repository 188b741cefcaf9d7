/* CUDA's way to group points: one launch of a kernel from voxel.cu. rank.cuh has the method. */
#include "voxel/cells.h"
#include "voxel/cuda/cuda_kernels.h"

_Static_assert(sizeof(gpcl_phase_state) <= GPCL_ZEROED_BYTES, "the state must fit");

static void lay_out_record(const gpcl_cell_job *job, gpcl_rank_args *args) {
  uint32_t sums = sizeof(gpcl_voxel_head), magnitudes = 0;
  for (uint32_t i = 0; i < job->plan.value_count; i++) {
    const gpcl_value *value = &job->host_values[i];
    sums += (value->source.size == 8 ? 2 : 1) * (uint32_t)sizeof(int64_t);
    magnitudes += value->scale == GPCL_SCALE_BY_LARGEST ? (uint32_t)sizeof(uint32_t) : 0;
  }
  args->magnitudes_offset = magnitudes ? sums : 0;
  args->record_size = GPCL_DIVIDE_UP(sums + magnitudes, 8) * 8;
}

/* True for aligned floats: x, y and z scaled by their cell, and at most one more. */
static bool is_plain(const gpcl_cell_job *job) {
  const gpcl_layout *layout = &job->points->layout;
  const gpcl_merge_plan *plan = &job->plan;
  uintptr_t addresses = (uintptr_t)job->points->data | layout->stride | layout->offset[0] |
                        layout->offset[1] | layout->offset[2] | (uintptr_t)plan->centroids |
                        plan->stride;
  bool suits = !gpcl_has_doubles(layout) && plan->value_count <= GPCL_PLAIN_VALUES;
  for (uint32_t i = 0; i < plan->value_count && suits; i++) {
    const gpcl_value *value = &job->host_values[i];
    addresses |= value->source.offset | value->target;
    suits = value->source.size == 4 && value->scale == (i < 3 ? i : GPCL_SCALE_BY_LARGEST);
  }
  return suits && addresses % sizeof(float) == 0;
}

static gpcl_status lay_out_plain_voxels(gpcl_engine *engine, const gpcl_cell_job *job,
                                        gpcl_rank_args *args) {
  const size_t count = args->count;
  args->record_size = GPCL_PLAIN_VALUES * sizeof(int64_t);
  /* Each addend is below (scale_codes + 2) * 2^32, and the sum of `count` must fit 63 bits. */
  args->plain.scale_codes =
      GPCL_MIN((1u << 31) / GPCL_MAX(args->count, 1u) - 2, GPCL_MOST_SCALE_CODES);
  for (uint32_t i = 0; i < job->plan.value_count; i++) {
    args->plain.source[i] = job->host_values[i].source.offset;
    args->plain.target[i] = job->host_values[i].target;
  }
  const uint32_t *target = args->plain.target;
  args->plain.starts_with_position =
      target[0] == 0 && target[1] == 4 && target[2] == 8 &&
      ((uintptr_t)args->plan.centroids | args->plan.stride) % 16 == 0;
  if (job->plan.value_count == GPCL_PLAIN_VALUES)
    GPCL_TRY(GPCL_SCRATCH(engine, count, &args->plain.heads));
  return GPCL_SCRATCH(engine, count, &args->plain.members);
}

static uint32_t count_bitmap_lines(uint64_t points) {
  const uint64_t wanted = points * GPCL_BITMAP_BITS_PER_POINT;
  const uint64_t generous =
      GPCL_MIN(GPCL_MAX(wanted, GPCL_FEWEST_BITMAP_BITS), GPCL_MOST_GENEROUS_BITMAP_BITS);
  return (uint32_t)(GPCL_MIN(GPCL_MAX(generous, wanted / 2), GPCL_MOST_BITMAP_BITS) /
                    GPCL_LINE_BITS);
}

static uint32_t count_tiles(const gpcl_engine *engine, uint32_t points) {
  const uint32_t resident = engine->multiprocessors * GPCL_RANK_BLOCKS_PER_SM;
  const uint32_t wanted = GPCL_MAX(GPCL_DIVIDE_UP(points, GPCL_RANK_THREADS), GPCL_FEWEST_TILES);
  return GPCL_MIN(wanted, GPCL_MIN(resident, GPCL_RANK_THREADS));
}

gpcl_status gpcl_group_with_cuda(gpcl_engine *engine, const gpcl_cell_job *job) {
  const gpcl_points *points = job->points;
  const bool plain = is_plain(job);
  gpcl_rank_args args = {.points = points->data,
                         .markers = points->markers,
                         .state = engine->zeroed,
                         .words = job->bucket_of_point,
                         .bucket_count = job->bucket_count,
                         .grid = job->grid,
                         .plan = job->plan,
                         .lattice = *job->lattice,
                         .layout = points->layout,
                         .count = points->count,
                         .tiles = count_tiles(engine, points->count),
                         .count_copy = job->count_copy,
                         .grid_copy = job->grid_copy,
                         .bitmap_lines = count_bitmap_lines(points->count),
                         .keeps_buckets = job->bucket_of_point != NULL};
  if (job->plan.centroids) {
    if (plain)
      GPCL_TRY(lay_out_plain_voxels(engine, job, &args));
    else
      lay_out_record(job, &args);
    GPCL_TRY(GPCL_SCRATCH(engine, (size_t)points->count * args.record_size, &args.records));
  }
  GPCL_TRY(GPCL_SCRATCH(engine, 2 * args.bitmap_lines * (GPCL_LINE_BITS / 32), &args.bitmaps));
  if (!args.words)
    GPCL_TRY(GPCL_SCRATCH(engine, points->count, &args.words));
  GPCL_TRY(GPCL_SCRATCH(engine, args.bitmap_lines, &args.bits_before));
  GPCL_TRY(GPCL_SCRATCH(engine, 1, &args.totals));
  const gpcl_launch_shape shape = {.blocks = args.tiles, .threads = GPCL_RANK_THREADS};
  return gpcl_launch_blocks(engine, plain ? &gpcl_rank_plain_kernel : &gpcl_rank_any_kernel, shape,
                            &args);
}
