/* The phases of rank_plain, and the last of them, which turns the sums into centroids. */
#ifndef GPCL_VOXEL_CUDA_MERGE_PLAIN_CUH
#define GPCL_VOXEL_CUDA_MERGE_PLAIN_CUH

#include "voxel/cuda/plain_sums.cuh"

GPCL_RULE uint32_t gpcl_member_value(const gpcl_rank_args *args, uint32_t bucket, int number) {
  return gpcl_plain_value(args, args->plain.members[bucket], args->plain.source[number]);
}

/* Takes the codes out of a coordinate's sum, and returns the magnitude that they stand for. */
GPCL_RULE uint32_t gpcl_decode_scale(const gpcl_rank_args *args, uint32_t bucket, int axis,
                                     uint32_t count, int64_t *sum) {
  const float upper_word = __fdividef((float)*sum, (float)count) * gpcl_power_of_two(-32);
  const uint32_t code = gpcl_scale_code(args, __float2uint_rn(upper_word));
  *sum -= (int64_t)(code * count) << 32;
  if (code > args->plain.scale_codes)
    return gpcl_cell_magnitude(gpcl_member_value(args, bucket, axis), &args->lattice, axis);
  return (gpcl_first_exponent(&args->lattice, axis) + code) << GPCL_FLOAT_FRACTION_BITS;
}

/* Each store is a request to L2, so the usual centroid is written with one 16-byte store. */
GPCL_RULE void gpcl_store_plain_centroid(const gpcl_rank_args *args, uint32_t bucket,
                                         const uint32_t *means) {
  uint8_t *centroid = args->plan.centroids + (uint64_t)bucket * args->plan.stride;
  const bool has_fourth = args->plain.heads != NULL;
  if (args->plain.starts_with_position) {
    const bool fourth_follows = has_fourth && args->plain.target[GPCL_FOURTH] == 12;
    const uint32_t next =
        fourth_follows ? means[GPCL_FOURTH] : gpcl_load_word(args->plan.blank + 12);
    *(uint4 *)centroid = make_uint4(means[0], means[1], means[2], next);
    if (args->plan.stride == 16)
      return;
    gpcl_copy_record(centroid + 16, args->plan.blank + 16, args->plan.stride - 16);
  } else {
    gpcl_copy_record(centroid, args->plan.blank, args->plan.stride);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      gpcl_store_word(centroid + args->plain.target[axis], means[axis]);
  }
  if (has_fourth)
    gpcl_store_word(centroid + args->plain.target[GPCL_FOURTH], means[GPCL_FOURTH]);
}

GPCL_RULE void gpcl_write_plain_centroid(const gpcl_rank_args *args, uint32_t bucket) {
  const longlong2 *record = (const longlong2 *)args->records + 2 * (uint64_t)bucket;
  const longlong2 xy = record[0], rest = record[1];
  const gpcl_plain_head counted = {(uint32_t)rest.y, 0};
  const gpcl_plain_head head = args->plain.heads ? args->plain.heads[bucket] : counted;
  const int64_t sums[] = {xy.x, xy.y, rest.x, rest.y};
  uint32_t means[GPCL_PLAIN_VALUES] = {0};
  GPCL_UNROLL
  for (int number = 0; number < GPCL_PLAIN_VALUES; number++) {
    if (number == GPCL_FOURTH && !args->plain.heads)
      break;
    const gpcl_element real = {0, 4, GPCL_REAL};
    gpcl_sum sum = {sums[number], 0};
    if (number == GPCL_FOURTH) {
      means[number] = (uint32_t)gpcl_mean(sum, head.count, real, head.largest);
    } else {
      const uint32_t largest = gpcl_decode_scale(args, bucket, number, head.count, &sum.low);
      means[number] =
          gpcl_float_from_fixed_point((int32_t)gpcl_divide(sum.low, head.count), largest);
    }
    if (head.count == 1 && gpcl_may_have_lost_bits((int32_t)sum.low))
      means[number] = gpcl_member_value(args, bucket, number);
  }
  gpcl_store_plain_centroid(args, bucket, means);
}

GPCL_RULE void gpcl_merge_plain_phases(const gpcl_rank_args *args, gpcl_schedule *schedule,
                                       uint32_t level) {
  const uint32_t buckets = args->totals->of_level[level];
  while (args->plain.heads && gpcl_next_tile(schedule, false))
    gpcl_count_and_find_magnitudes(args, schedule, level);
  while (gpcl_next_tile(schedule, false)) {
    if (args->plain.heads)
      gpcl_add_plain_points(args, schedule, level, true, buckets);
    else
      gpcl_add_plain_points(args, schedule, level, false, buckets);
  }
  while (gpcl_next_tile(schedule, true)) {
    const gpcl_tile_span span = gpcl_share_of(schedule, buckets);
    GPCL_FOR_ITEMS (bucket, span)
      gpcl_write_plain_centroid(args, bucket);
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
  GPCL_UNROLL
  for (int number = 0; number < GPCL_PLAIN_VALUES; number++)
    args->plain.target[number] &= ~3u;
}

GPCL_RULE void gpcl_rank_and_merge_plain(gpcl_rank_args args) {
  __shared__ gpcl_grid_params grid;
  gpcl_assume_plain(&args);
  gpcl_schedule schedule = gpcl_join_phases(args.state, args.tiles);
  gpcl_bounds_phase(&args, &schedule, &grid);
  const uint32_t level = gpcl_rank_levels(&args, &schedule, &grid);
  if (args.plan.centroids)
    gpcl_merge_plain_phases(&args, &schedule, level);
  while (!args.plan.centroids && gpcl_next_tile(&schedule, true)) {
    GPCL_SWEEP (i, &args, &schedule)
      gpcl_find_bucket(&args, level, i, true);
  }
  gpcl_write_summary(&args, &grid, level);
  gpcl_leave_phases(&schedule);
}

#endif
