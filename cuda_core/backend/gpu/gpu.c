#include "backend/gpu/gpu.h"

const gpcl_kernel_info gpcl_gpu_kernels[GPCL_GPU_KERNEL_COUNT] = {
    GPCL_KERNELS(GPCL_DESCRIBE_KERNEL) GPCL_GROUP_KERNELS(GPCL_DESCRIBE_KERNEL)};

typedef struct spans {
  uint32_t size;
  uint32_t groups; /* at least 1 */
} spans;

/* Whole rounds of a compaction, in no more spans than a group has threads. */
static spans cut_into_spans(uint32_t count) {
  const uint32_t round = GPCL_MARKER_RUN * GPCL_GROUP_SIZE, at_least_one = GPCL_MAX(count, 1u);
  const uint32_t size = GPCL_DIVIDE_UP(at_least_one, round * GPCL_GROUP_SIZE) * round;
  return (spans){size, GPCL_DIVIDE_UP(at_least_one, size)};
}

gpcl_status gpcl_gpu_launch_groups(gpcl_engine *engine, int kernel, uint32_t groups,
                                   const void *args) {
  return groups ? ((gpcl_gpu_engine *)engine)->start(engine, kernel, groups, gpcl_exactly(0), args)
                : GPCL_OK;
}

gpcl_status gpcl_gpu_launch(gpcl_engine *engine, gpcl_kernel kernel, gpcl_extent extent,
                            const void *args) {
  const uint32_t groups = GPCL_DIVIDE_UP(extent.most, GPCL_GROUP_SIZE);
  return groups ? ((gpcl_gpu_engine *)engine)->start(engine, kernel, groups, extent, args)
                : GPCL_OK;
}

gpcl_status gpcl_gpu_find_bounds(gpcl_engine *engine, const gpcl_points *points,
                                 gpcl_bounds *bounds) {
  const spans cut = cut_into_spans(points->count);
  gpcl_bound_span_args args = {.points = points->data,
                               .markers = points->markers,
                               .layout = points->layout,
                               .count = points->count,
                               .span = cut.size};
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_GROUP_SIZE, &args.of_group));
  GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_bound_span, cut.groups, &args));
  gpcl_bounds *of_group;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, GPCL_GROUP_SIZE * sizeof *of_group, &of_group));
  GPCL_TRY(gpcl_read_back(engine, of_group, args.of_group, cut.groups * sizeof *of_group));
  gpcl_clear_bounds(bounds);
  for (uint32_t group = 0; group < cut.groups; group++)
    gpcl_join_bounds(bounds, &of_group[group]);
  return GPCL_OK;
}

gpcl_status gpcl_gpu_sort(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits) {
  const spans cut = cut_into_spans(pairs->count);
  gpcl_sum_digit_args sums = {.groups = cut.groups};
  /* Taken even with nothing to sort, so that the next scan finds it there. */
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_DIGIT_TOTALS + GPCL_GROUP_SIZE, &sums.counts));
  if (pairs->count < 2)
    return GPCL_OK;
  for (uint32_t shift = 0; shift < bits; shift += GPCL_DIGIT_BITS) {
    const gpcl_count_digits_args args = {.keys = pairs->keys,
                                         .values = pairs->values,
                                         .sorted_keys = pairs->spare_keys,
                                         .sorted_values = pairs->spare_values,
                                         .counts = sums.counts,
                                         .wanted = pairs->wanted,
                                         .count = pairs->count,
                                         .span = cut.size,
                                         .shift = shift,
                                         .mask =
                                             (1u << GPCL_MIN(bits - shift, GPCL_DIGIT_BITS)) - 1};
    GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_count_digits, cut.groups, &args));
    if (cut.groups > GPCL_FEW_SPANS)
      GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_sum_digit, GPCL_GROUP_SIZE, &sums));
    GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_place_by_digit, cut.groups, &args));
    gpcl_swap_pairs(pairs);
  }
  return GPCL_OK;
}

gpcl_status gpcl_gpu_compact(gpcl_engine *engine, const gpcl_compaction *compaction) {
  const spans cut = cut_into_spans(compaction->count);
  gpcl_list_entries_args args = {.markers = compaction->markers,
                                 .entries = compaction->entries,
                                 .entry_count = compaction->entry_count,
                                 .count = compaction->count,
                                 .span = cut.size,
                                 .mask = compaction->mask,
                                 .invert = compaction->invert};
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_GROUP_SIZE, &args.of_group));
  GPCL_TRY(gpcl_gpu_launch_groups(engine, GPCL_KERNEL_count_listed, cut.groups, &args));
  return gpcl_gpu_launch_groups(engine, GPCL_KERNEL_list_entries, cut.groups, &args);
}
