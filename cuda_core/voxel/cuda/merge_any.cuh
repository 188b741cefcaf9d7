/* The whole centroid filter in one launch, for any fields: rank the cells, add each point to its
 * voxel's record with integer atomics, and divide. */
#ifndef GPCL_VOXEL_CUDA_MERGE_ANY_CUH
#define GPCL_VOXEL_CUDA_MERGE_ANY_CUH

#include "voxel/cuda/rank.cuh"
#include "voxel/cuda/runs.cuh"

typedef struct gpcl_merging {
  const gpcl_rank_args *args;
  const gpcl_value *values;
  const gpcl_lattice *lattice;
} gpcl_merging;

GPCL_RULE uint64_t gpcl_bits_of(const gpcl_rank_args *args, uint32_t i, gpcl_element element) {
  return gpcl_load(args->points + (uint64_t)i * args->layout.stride + element.offset, element.size);
}

/* Walks one voxel's record, value by value. */
typedef struct gpcl_cursor {
  gpcl_voxel_head *head;
  int64_t *sum;
  uint32_t *magnitude;
} gpcl_cursor;

GPCL_RULE gpcl_cursor gpcl_record_of(const gpcl_rank_args *args, uint32_t bucket) {
  uint8_t *record =
      args->records + (uint64_t)(bucket == GPCL_NONE ? 0 : bucket) * args->record_size;
  const gpcl_cursor cursor = {(gpcl_voxel_head *)record,
                              (int64_t *)(record + sizeof(gpcl_voxel_head)),
                              (uint32_t *)(record + args->magnitudes_offset)};
  return cursor;
}

GPCL_RULE uint32_t gpcl_next_scale(const gpcl_merging *merging, gpcl_value value, uint64_t bits,
                                   gpcl_cursor *cursor) {
  if (value.scale < GPCL_SCALE_BY_LARGEST)
    return gpcl_cell_magnitude(bits, merging->lattice, (int)value.scale);
  return value.scale == GPCL_SCALE_BY_LARGEST ? *cursor->magnitude++ : 0;
}

GPCL_RULE void gpcl_find_magnitudes(const gpcl_merging *merging, uint32_t i, uint32_t bucket) {
  const gpcl_run run = gpcl_find_run(bucket);
  gpcl_cursor cursor = gpcl_record_of(merging->args, bucket);
  for (uint32_t number = 0; number < merging->args->plan.value_count; number++) {
    const gpcl_value value = merging->values[number];
    if (value.scale != GPCL_SCALE_BY_LARGEST)
      continue;
    const uint64_t bits = bucket == GPCL_NONE ? 0 : gpcl_bits_of(merging->args, i, value.source);
    gpcl_max_of_run(&run, gpcl_magnitude(bits, value.source.size), cursor.magnitude++);
  }
}

GPCL_RULE void gpcl_add_point(const gpcl_merging *merging, uint32_t i, uint32_t bucket) {
  const gpcl_run run = gpcl_find_run(bucket);
  gpcl_cursor cursor = gpcl_record_of(merging->args, bucket);
  if (run.leads) {
    atomicAdd(&cursor.head->count, run.left);
    cursor.head->member = i;
  }
  for (uint32_t number = 0; number < merging->args->plan.value_count; number++) {
    const gpcl_value value = merging->values[number];
    gpcl_sum addend = {0, 0};
    if (bucket != GPCL_NONE) {
      const uint64_t bits = gpcl_bits_of(merging->args, i, value.source);
      addend = gpcl_addend(bits, value.source, gpcl_next_scale(merging, value, bits, &cursor));
    }
    gpcl_add_run(&run, addend.low, cursor.sum++);
    if (value.source.size == 8)
      gpcl_add_run(&run, addend.high, cursor.sum++);
  }
}

GPCL_RULE void gpcl_write_centroid(const gpcl_merging *merging, uint32_t bucket) {
  const gpcl_merge_plan *plan = &merging->args->plan;
  gpcl_cursor cursor = gpcl_record_of(merging->args, bucket);
  const gpcl_voxel_head head = *cursor.head;
  uint8_t *centroid = plan->centroids + (uint64_t)bucket * plan->stride;
  gpcl_copy_record(centroid, plan->blank, plan->stride);
  for (uint32_t number = 0; number < plan->value_count; number++) {
    const gpcl_value value = merging->values[number];
    const uint64_t bits = gpcl_bits_of(merging->args, head.member, value.source);
    gpcl_sum sum = {*cursor.sum++, 0};
    if (value.source.size == 8)
      sum.high = *cursor.sum++;
    const uint32_t largest = gpcl_next_scale(merging, value, bits, &cursor);
    gpcl_store(centroid + value.target, value.source.size,
               head.count == 1 ? bits : gpcl_mean(sum, head.count, value.source, largest));
  }
}

GPCL_RULE void gpcl_merge_phases(const gpcl_merging *merging, gpcl_schedule *schedule,
                                 uint32_t level) {
  const gpcl_rank_args *args = merging->args;
  const bool finds_buckets_first = args->magnitudes_offset != 0 || !args->plan.centroids;
  while (finds_buckets_first && gpcl_next_tile(schedule, !args->plan.centroids)) {
    GPCL_SWEEP (i, args, schedule)
      gpcl_find_magnitudes(merging, i, gpcl_find_bucket(args, level, i, true));
  }
  if (!args->plan.centroids)
    return;
  const uint32_t buckets = args->totals->of_level[level];
  while (gpcl_next_tile(schedule, false)) {
    GPCL_SWEEP (i, args, schedule) {
      gpcl_prefetch_ahead(args, args->points, args->layout.stride, i);
      const uint32_t bucket = finds_buckets_first
                                  ? gpcl_word_of(args, i)
                                  : gpcl_find_bucket(args, level, i, args->keeps_buckets);
      gpcl_add_point(merging, i, bucket);
    }
  }
  while (gpcl_next_tile(schedule, true)) {
    const gpcl_tile_span span = gpcl_share_of(schedule, buckets);
    GPCL_FOR_ITEMS (bucket, span)
      gpcl_write_centroid(merging, bucket);
  }
}

GPCL_RULE void gpcl_rank_and_merge_any(const gpcl_rank_args *args) {
  __shared__ gpcl_grid_params grid;
  __shared__ gpcl_value values[GPCL_SHARED_VALUES];
  const bool shares_values = args->plan.value_count <= GPCL_SHARED_VALUES;
  /* Warp 0 copies nothing, because it is about to fetch the block's first tile number. */
  const uint32_t number = threadIdx.x - GPCL_WARP;
  if (shares_values && number < args->plan.value_count)
    values[number] = args->plan.values[number];
  const gpcl_merging merging = {args, shares_values ? values : args->plan.values, &grid.lattice};

  gpcl_schedule schedule = gpcl_join_phases(args->state, args->tiles);
  gpcl_bounds_phase(args, &schedule, &grid);
  const uint32_t level = gpcl_rank_levels(args, &schedule, &grid);
  gpcl_merge_phases(&merging, &schedule, level);
  gpcl_write_summary(args, &grid, level);
  gpcl_leave_phases(&schedule);
}

#endif
