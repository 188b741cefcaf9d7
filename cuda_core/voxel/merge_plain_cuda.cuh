/* The centroid filter in one launch, for the usual points: x, y, z and at most one more float, all
 * aligned. They fit in registers, and a voxel's sums fill one sector, which four lanes add to in
 * one request. */
#ifndef GPCL_VOXEL_MERGE_PLAIN_CUDA_CUH
#define GPCL_VOXEL_MERGE_PLAIN_CUDA_CUH

#include "bucket/rank_cuda.cuh"
#include "voxel/runs_cuda.cuh"

#define GPCL_FOURTH 3

/* What a warp's lanes pass to each other. */
typedef struct gpcl_warp_addends {
  int4 of_lane[GPCL_WARP];
  uint2 of_run[GPCL_WARP]; /* its bucket; its first lane, and its length above that */
} gpcl_warp_addends;

GPCL_RULE uint32_t gpcl_plain_value(const gpcl_rank_args *args, uint32_t i, int number) {
  return *(const uint32_t *)(args->points + (uint64_t)i * args->layout.stride +
                             args->plain.source[number]);
}

GPCL_RULE void gpcl_count_and_raise(const gpcl_rank_args *args, uint32_t level,
                                    gpcl_tile_span span) {
  GPCL_FOR_WHOLE_WARPS (i, span) {
    gpcl_fetch_ahead(args->points, args->layout.stride, i, span);
    const uint32_t bits = i < span.end ? gpcl_plain_value(args, i, GPCL_FOURTH) : 0;
    const uint32_t bucket = gpcl_settle_bucket(args, level, i, span, true);
    const gpcl_run run = gpcl_find_run(bucket);
    uint32_t *head = args->plain.heads + 2 * (uint64_t)bucket;
    gpcl_raise_run(&run, gpcl_magnitude(bits, 4), head + 1);
    if (run.leads)
      atomicAdd(head, run.left);
  }
}

/* Among infinities a sum counts them, in 64 bits. That is rare, so each adds itself. */
GPCL_RULE int32_t gpcl_fourth_addend(const gpcl_rank_args *args, uint32_t bucket, uint32_t bits) {
  const uint32_t largest = args->plain.heads[2 * (uint64_t)bucket + 1];
  if (largest < GPCL_FLOAT_INFINITY)
    return gpcl_float_to_fixed_point(bits, largest);
  const gpcl_element real = {0, 4, GPCL_REAL};
  atomicAdd((unsigned long long *)args->records + (uint64_t)bucket * GPCL_PLAIN_VALUES +
                GPCL_FOURTH,
            (unsigned long long)gpcl_addend(bits, real, largest).low);
  return 0;
}

GPCL_RULE void gpcl_add_runs(const gpcl_rank_args *args, const gpcl_warp_addends *addends,
                             uint32_t runs) {
  const uint32_t number = GPCL_LANE % GPCL_PLAIN_VALUES;
  for (uint32_t run = GPCL_LANE / GPCL_PLAIN_VALUES; run < runs;
       run += GPCL_WARP / GPCL_PLAIN_VALUES) {
    const uint2 described = addends->of_run[run];
    const int32_t *addend = (const int32_t *)&addends->of_lane[described.y % GPCL_WARP] + number;
    int64_t sum = 0;
    for (uint32_t lane = 0; lane < described.y / GPCL_WARP; lane++)
      sum += addend[lane * GPCL_PLAIN_VALUES];
    atomicAdd((unsigned long long *)args->records + (uint64_t)described.x * GPCL_PLAIN_VALUES +
                  number,
              (unsigned long long)sum);
  }
}

GPCL_RULE void gpcl_add_plain_points(const gpcl_rank_args *args, uint32_t level,
                                     gpcl_tile_span span) {
  __shared__ gpcl_warp_addends of_warp[GPCL_RANK_THREADS / GPCL_WARP];
  gpcl_warp_addends *addends = &of_warp[threadIdx.x / GPCL_WARP];
  const bool has_fourth = args->plain.heads != NULL;
  GPCL_FOR_WHOLE_WARPS (i, span) {
    gpcl_fetch_ahead(args->points, args->layout.stride, i, span);
    uint32_t bits[GPCL_PLAIN_VALUES];
    GPCL_UNROLL
    for (int number = 0; number < GPCL_PLAIN_VALUES; number++)
      bits[number] = i < span.end ? gpcl_plain_value(args, i, number) : 0;
    const uint32_t bucket = has_fourth
                                ? gpcl_settled_bucket(args, i, span)
                                : gpcl_settle_bucket(args, level, i, span, args->names_buckets);
    int32_t fixed[GPCL_PLAIN_VALUES] = {0, 0, 0, 1};
    if (has_fourth && bucket != GPCL_NONE)
      fixed[GPCL_FOURTH] = gpcl_fourth_addend(args, bucket, bits[GPCL_FOURTH]);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      fixed[axis] = gpcl_float_to_fixed_point(
          bits[axis], gpcl_cell_magnitude(bits[axis], &args->lattice, axis));

    const gpcl_run run = gpcl_find_run(bucket);
    const uint32_t leaders = __ballot_sync(GPCL_WHOLE_WARP, run.leads);
    addends->of_lane[GPCL_LANE] = make_int4(fixed[0], fixed[1], fixed[2], fixed[3]);
    if (run.leads) {
      addends->of_run[__popc(leaders & ((1u << GPCL_LANE) - 1))] =
          make_uint2(bucket, run.left * GPCL_WARP + GPCL_LANE);
      args->plain.members[bucket] = i;
    }
    __syncwarp();
    gpcl_add_runs(args, addends, __popc(leaders));
    __syncwarp();
  }
}

GPCL_RULE void gpcl_write_plain_centroid(const gpcl_rank_args *args, uint32_t bucket) {
  const longlong2 *record = (const longlong2 *)args->records + 2 * (uint64_t)bucket;
  const longlong2 xy = record[0], rest = record[1];
  const uint32_t member = args->plain.members[bucket];
  const uint2 head = args->plain.heads ? ((const uint2 *)args->plain.heads)[bucket]
                                       : make_uint2((uint32_t)rest.y, 0);
  const int64_t sums[] = {xy.x, xy.y, rest.x, rest.y};
  uint32_t bits[GPCL_PLAIN_VALUES];
  GPCL_UNROLL
  for (int number = 0; number < GPCL_PLAIN_VALUES; number++)
    bits[number] = gpcl_plain_value(args, member, number);
  uint8_t *centroid = args->plan.centroids + (uint64_t)bucket * args->plan.stride;
  gpcl_copy_record(centroid, args->plan.blank, args->plan.stride);
  GPCL_UNROLL
  for (int number = 0; number < GPCL_PLAIN_VALUES; number++) {
    if (number == GPCL_FOURTH && !args->plain.heads)
      break;
    const uint32_t largest =
        number == GPCL_FOURTH ? head.y : gpcl_cell_magnitude(bits[number], &args->lattice, number);
    const gpcl_element real = {0, 4, GPCL_REAL};
    const gpcl_sum sum = {sums[number], 0};
    const uint32_t mean = (uint32_t)gpcl_mean(sum, head.x, real, largest);
    *(uint32_t *)(centroid + args->plain.target[number]) = head.x == 1 ? bits[number] : mean;
  }
}

GPCL_RULE void gpcl_merge_plain_phases(const gpcl_rank_args *args, gpcl_schedule *schedule,
                                       uint32_t level) {
  const uint32_t buckets = args->totals->of_level[level];
  while (args->plain.heads && gpcl_next_tile(schedule, false))
    gpcl_count_and_raise(args, level, gpcl_share_of(schedule, args->count));
  while (gpcl_next_tile(schedule, false))
    gpcl_add_plain_points(args, level, gpcl_share_of(schedule, args->count));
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
}

GPCL_RULE void gpcl_rank_and_merge_plain(gpcl_rank_args args) {
  __shared__ gpcl_frame frame;
  gpcl_assume_plain(&args);
  gpcl_schedule schedule = gpcl_join_phases(args.state, args.tiles);
  gpcl_find_frame(&args, &schedule, &frame);
  const uint32_t level = gpcl_rank_levels(&args, &schedule, &frame);
  if (args.plan.centroids)
    gpcl_merge_plain_phases(&args, &schedule, level);
  while (!args.plan.centroids && gpcl_next_tile(&schedule, true)) {
    const gpcl_tile_span span = gpcl_share_of(&schedule, args.count);
    GPCL_FOR_ITEMS (i, span)
      gpcl_settle_bucket(&args, level, i, span, true);
  }
  gpcl_report_ranking(&args, &frame, level);
  gpcl_leave_phases(&schedule);
}

#endif
