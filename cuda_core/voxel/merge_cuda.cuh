/* The whole centroid filter in one launch: rank the cells, add each point to its voxel's record
 * with integer atomics, and divide. A run of points in one voxel is added up within the warp
 * first, since atomics on a few crowded cells are what bounds large leaves. */
#ifndef GPCL_VOXEL_MERGE_CUDA_CUH
#define GPCL_VOXEL_MERGE_CUDA_CUH

#include "bucket/rank_cuda.cuh"

typedef struct gpcl_merging {
  const gpcl_rank_args *args;
  const gpcl_value *values;
  const gpcl_lattice *lattice;
  bool plain; /* known when compiling: every value is an aligned float */
} gpcl_merging;

/* Lanes side by side with the same bucket. */
typedef struct gpcl_run {
  uint32_t left;    /* lanes from this one to the run's end */
  uint32_t longest; /* of the warp's runs */
  bool leads;       /* the first lane of a run of points that are in a bucket */
} gpcl_run;

GPCL_RULE gpcl_run gpcl_find_run(uint32_t bucket) {
  const uint32_t before = __shfl_up_sync(GPCL_WHOLE_WARP, bucket, 1);
  const bool starts = GPCL_LANE == 0 || bucket != before || bucket == GPCL_NONE;
  const uint32_t later_starts = __ballot_sync(GPCL_WHOLE_WARP, starts) >> GPCL_LANE >> 1;
  const uint32_t left = later_starts ? (uint32_t)__ffs(later_starts) : GPCL_WARP - GPCL_LANE;
  const gpcl_run run = {left, gpcl_warp_max(left), starts && bucket != GPCL_NONE};
  return run;
}

GPCL_RULE void gpcl_add_run(const gpcl_run *run, int64_t addend, int64_t *sum) {
  for (uint32_t distance = 1; distance < run->longest; distance *= 2) {
    const int64_t later = __shfl_down_sync(GPCL_WHOLE_WARP, (long long)addend, distance);
    addend += distance < run->left ? later : 0;
  }
  if (run->leads)
    atomicAdd((unsigned long long *)sum, (unsigned long long)addend);
}

GPCL_RULE void gpcl_raise_run(const gpcl_run *run, uint32_t magnitude, uint32_t *largest) {
  for (uint32_t distance = 1; distance < run->longest; distance *= 2) {
    const uint32_t later = __shfl_down_sync(GPCL_WHOLE_WARP, magnitude, distance);
    magnitude = distance < run->left ? max(magnitude, later) : magnitude;
  }
  if (run->leads)
    atomicMax(largest, magnitude);
}

GPCL_RULE gpcl_value gpcl_value_at(const gpcl_merging *merging, uint32_t number) {
  gpcl_value value = merging->values[number];
  if (merging->plain) {
    value.source.offset &= ~3u;
    value.target &= ~3u;
    value.source.size = 4;
    value.source.kind = GPCL_REAL;
  }
  return value;
}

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

GPCL_RULE void gpcl_raise_magnitudes(const gpcl_merging *merging, uint32_t i, uint32_t bucket) {
  const gpcl_run run = gpcl_find_run(bucket);
  gpcl_cursor cursor = gpcl_record_of(merging->args, bucket);
  for (uint32_t number = 0; number < merging->args->plan.value_count; number++) {
    const gpcl_value value = gpcl_value_at(merging, number);
    if (value.scale != GPCL_SCALE_BY_LARGEST)
      continue;
    const uint64_t bits = bucket == GPCL_NONE ? 0 : gpcl_bits_of(merging->args, i, value.source);
    gpcl_raise_run(&run, gpcl_magnitude(bits, value.source.size), cursor.magnitude++);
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
    const gpcl_value value = gpcl_value_at(merging, number);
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
    const gpcl_value value = gpcl_value_at(merging, number);
    const uint64_t bits = gpcl_bits_of(merging->args, head.member, value.source);
    gpcl_sum sum = {*cursor.sum++, 0};
    if (value.source.size == 8)
      sum.high = *cursor.sum++;
    const uint32_t largest = gpcl_next_scale(merging, value, bits, &cursor);
    gpcl_store(centroid + value.target, value.source.size,
               head.count == 1 ? bits : gpcl_mean(sum, head.count, value.source, largest));
  }
}

/* A point's bucket, which takes the place of its bit if anything later asks for it. */
GPCL_RULE uint32_t gpcl_settle_bucket(const gpcl_rank_args *args, uint32_t level, uint32_t i,
                                      gpcl_tile_span span, bool keep) {
  if (i >= span.end)
    return GPCL_NONE;
  const uint32_t bucket = gpcl_rank_of(args, level, args->places[i]);
  if (keep)
    args->places[i] = bucket;
  return bucket;
}

GPCL_RULE void gpcl_merge_phases(const gpcl_merging *merging, gpcl_schedule *schedule,
                                 uint32_t level) {
  const gpcl_rank_args *args = merging->args;
  const bool settles_first = args->magnitudes_offset != 0 || !args->plan.centroids;
  while (settles_first && gpcl_next_tile(schedule, !args->plan.centroids)) {
    const gpcl_tile_span span = gpcl_share_of(schedule, args->count);
    GPCL_FOR_WHOLE_WARPS (i, span)
      gpcl_raise_magnitudes(merging, i, gpcl_settle_bucket(args, level, i, span, true));
  }
  if (!args->plan.centroids)
    return;
  const uint32_t buckets = args->totals->of_level[level];
  while (gpcl_next_tile(schedule, false)) {
    const gpcl_tile_span span = gpcl_share_of(schedule, args->count);
    GPCL_FOR_WHOLE_WARPS (i, span) {
      const uint32_t bucket = !settles_first
                                  ? gpcl_settle_bucket(args, level, i, span, args->names_buckets)
                              : i < span.end ? args->places[i]
                                             : GPCL_NONE;
      gpcl_add_point(merging, i, bucket);
    }
  }
  while (gpcl_next_tile(schedule, true)) {
    const gpcl_tile_span span = gpcl_share_of(schedule, buckets);
    GPCL_FOR_ITEMS (bucket, span)
      gpcl_write_centroid(merging, bucket);
  }
}

/* Tells the compiler what the launcher has checked, so that the other cases drop out. */
GPCL_RULE void gpcl_assume_plain(gpcl_rank_args *args) {
  args->points = (const uint8_t *)__builtin_assume_aligned(args->points, 4);
  args->plan.centroids = (uint8_t *)__builtin_assume_aligned(args->plan.centroids, 4);
  args->plan.blank = (const uint8_t *)__builtin_assume_aligned(args->plan.blank, 4);
  args->layout.stride &= ~3u;
  args->plan.stride &= ~3u;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    args->layout.offset[axis] &= ~3u;
    args->layout.size[axis] = 4;
  }
}

GPCL_RULE void gpcl_rank_and_merge(gpcl_rank_args args, bool plain) {
  __shared__ gpcl_frame frame;
  __shared__ gpcl_value values[GPCL_SHARED_VALUES];
  if (plain)
    gpcl_assume_plain(&args);
  const bool shares_values = plain || args.plan.value_count <= GPCL_SHARED_VALUES;
  /* The first warp is busy drawing the ticket. */
  const uint32_t number = threadIdx.x - GPCL_WARP;
  if (shares_values && number < args.plan.value_count)
    values[number] = args.plan.values[number];
  const gpcl_merging merging = {&args, shares_values ? values : args.plan.values, &frame.lattice,
                                plain};

  gpcl_schedule schedule = gpcl_join_phases(args.state, args.tiles);
  gpcl_find_frame(&args, &schedule, &frame);
  const uint32_t level = gpcl_rank_levels(&args, &schedule, &frame);
  gpcl_merge_phases(&merging, &schedule, level);
  gpcl_leave_phases(&schedule);
}

#endif
