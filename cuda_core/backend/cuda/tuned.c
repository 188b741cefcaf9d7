/* Launchers of the kernels that only CUDA has. */
#include "backend/cuda/cuda_engine.h"

_Static_assert(GPCL_EXPORT_SLOTS == GPCL_MOST_EXPORTS, "the kernel has a slot for each export");

static void lay_out_record(const gpcl_ranking *ranking, gpcl_rank_args *args) {
  uint32_t sums = sizeof(gpcl_voxel_head), magnitudes = 0;
  for (uint32_t i = 0; i < ranking->plan.value_count; i++) {
    const gpcl_value *value = &ranking->host_values[i];
    sums += (value->source.size == 8 ? 2 : 1) * (uint32_t)sizeof(int64_t);
    magnitudes += value->scale == GPCL_SCALE_BY_LARGEST ? (uint32_t)sizeof(uint32_t) : 0;
  }
  args->magnitudes_offset = magnitudes ? sums : 0;
  args->record_size = GPCL_DIVIDE_UP(sums + magnitudes, 8) * 8;
}

/* True if every number that the kernel touches is an aligned float. */
static bool is_plain(const gpcl_ranking *ranking) {
  const gpcl_layout *layout = &ranking->points->layout;
  const gpcl_merge_plan *plan = &ranking->plan;
  uintptr_t addresses = (uintptr_t)ranking->points->data | layout->stride | layout->offset[0] |
                        layout->offset[1] | layout->offset[2] | (uintptr_t)plan->centroids |
                        plan->stride;
  bool floats = !gpcl_has_doubles(layout) && plan->value_count <= GPCL_SHARED_VALUES;
  for (uint32_t i = 0; i < plan->value_count; i++) {
    const gpcl_value *value = &ranking->host_values[i];
    addresses |= value->source.offset | value->target;
    floats &= value->source.size == 4 && value->source.kind == GPCL_REAL;
  }
  return floats && addresses % sizeof(float) == 0;
}

static uint32_t count_tiles(const gpcl_cuda_device *device, uint32_t points) {
  const uint32_t resident = (uint32_t)device->multiprocessors * GPCL_RANK_BLOCKS_PER_SM;
  const uint32_t wanted = GPCL_MAX(GPCL_DIVIDE_UP(points, GPCL_RANK_THREADS), GPCL_FEWEST_TILES);
  return GPCL_MIN(wanted, GPCL_MIN(resident, GPCL_RANK_THREADS));
}

gpcl_status gpcl_cuda_rank_cells(gpcl_engine *engine, const gpcl_ranking *ranking) {
  gpcl_cuda_engine *cuda = (gpcl_cuda_engine *)engine;
  const gpcl_points *points = ranking->points;
  const uint64_t bits =
      GPCL_MAX((uint64_t)points->count * GPCL_BITMAP_BITS_PER_POINT, GPCL_FEWEST_BITMAP_BITS);
  gpcl_rank_args args = {.points = points->data,
                         .markers = points->markers,
                         .state = cuda->phase_state,
                         .places = ranking->bucket_of_point,
                         .bucket_count = ranking->bucket_count,
                         .frame = ranking->frame,
                         .plan = ranking->plan,
                         .lattice = *ranking->lattice,
                         .layout = points->layout,
                         .count = points->count,
                         .tiles = count_tiles(cuda->device, points->count),
                         .bitmap_lines =
                             (uint32_t)(GPCL_MIN(bits, GPCL_MOST_BITMAP_BITS) / GPCL_LINE_BITS),
                         .names_buckets = ranking->bucket_of_point != NULL};
  if (ranking->plan.centroids) {
    lay_out_record(ranking, &args);
    GPCL_TRY(GPCL_SCRATCH(engine, (size_t)points->count * args.record_size, &args.records));
  }
  GPCL_TRY(GPCL_SCRATCH(engine, 2 * args.bitmap_lines * (GPCL_LINE_BITS / 32), &args.bitmaps));
  if (!args.places)
    GPCL_TRY(GPCL_SCRATCH(engine, points->count, &args.places));
  GPCL_TRY(GPCL_SCRATCH(engine, args.bitmap_lines, &args.bits_before));
  GPCL_TRY(GPCL_SCRATCH(engine, 1, &args.totals));
  const int kernel = is_plain(ranking) ? GPCL_KERNEL_rank_plain : GPCL_KERNEL_rank_any;
  return GPCL_CUDA_CALL(cuda, cuLaunchKernel, cuda->device->kernels[kernel], args.tiles, 1, 1,
                        GPCL_RANK_THREADS, 1, 1, 0, cuda->stream, (void *[]){&args}, NULL);
}

gpcl_status gpcl_cuda_export_results(gpcl_engine *engine, const gpcl_export *exports,
                                     size_t count) {
  gpcl_cuda_engine *cuda = (gpcl_cuda_engine *)engine;
  gpcl_export_args args = {0};
  uint32_t most_bytes = 0;
  for (size_t i = 0; i < count; i++) {
    const gpcl_extent extent = exports[i].extent;
    /* Memory that the caller registered may have another address on the device. */
    CUdeviceptr to = 0;
    if (extent.most > 0)
      GPCL_TRY(GPCL_CUDA_CALL(cuda, cuPointerGetAttribute, &to, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                              (CUdeviceptr)exports[i].to));
    args.slots[i] = (gpcl_export_slot){(uint8_t *)to, exports[i].from, extent.actual, extent.most,
                                       exports[i].size};
    most_bytes = GPCL_MAX(most_bytes, extent.most * exports[i].size);
  }
  const uint32_t wanted = GPCL_DIVIDE_UP(most_bytes, GPCL_EXPORT_THREADS * 16);
  const uint32_t blocks = GPCL_MIN(wanted, (uint32_t)cuda->device->multiprocessors);
  return GPCL_CUDA_CALL(cuda, cuLaunchKernel, cuda->device->kernels[GPCL_KERNEL_export_results],
                        blocks, (unsigned)count, 1, GPCL_EXPORT_THREADS, 1, 1, 0, cuda->stream,
                        (void *[]){&args}, NULL);
}
