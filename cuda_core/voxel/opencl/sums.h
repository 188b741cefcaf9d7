/* Centroids from fixed-point sums. Within a group, each point adds its values to its leader's sums
 * in local memory. Each leader then adds those to its voxel's record with atomics. They are
 * integers, so their order cannot change the result. */
#ifndef GPCL_VOXEL_OPENCL_SUMS_H
#define GPCL_VOXEL_OPENCL_SUMS_H

#include "backend/gpu/group.h"
#include "voxel/centroid_kernels.h"

/* A record is 32-bit words: a pair for each word of each value's gpcl_sum, then the number of
 * points, then the largest magnitude of each value that is scaled by it. */
typedef struct gpcl_hash_record {
  uint32_t words; /* even, so that each pair is aligned */
  uint32_t count_at;
  uint32_t magnitudes;
} gpcl_hash_record;

typedef struct gpcl_hash_number_args {
  GPCL_GLOBAL const uint32_t *members; /* in the order of their cells */
  GPCL_GLOBAL uint32_t *bucket_of_member;
  GPCL_GLOBAL uint32_t *bucket_count;
  GPCL_GLOBAL gpcl_grid_params *grid_copy;
  GPCL_GLOBAL uint32_t *records;
  gpcl_grid_params grid;
  uint32_t record_words;
  uint32_t buckets;
} gpcl_hash_number_args;

typedef struct gpcl_hash_merge_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint32_t *members;
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL const uint8_t *leader_of_point;
  GPCL_GLOBAL uint32_t *records; /* zero before */
  gpcl_merge_plan plan;
  gpcl_lattice lattice;
  gpcl_hash_record record;
  uint32_t stride;
  uint32_t count; /* of points */
  uint32_t buckets;
} gpcl_hash_merge_args, gpcl_hash_magnitudes_args, gpcl_hash_add_args, gpcl_hash_divide_args;

#ifdef __OPENCL_VERSION__

#if GPCL_HAS_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* Gives each member its bucket's number, and clears the records. The first thread also copies the
 * count and the grid parameters from the host's arguments to engine memory. */
GPCL_RULE void gpcl_hash_number(const gpcl_hash_number_args *args, GPCL_LOCAL uint32_t *unused) {
  const uint32_t bucket = GPCL_GROUP * GPCL_GROUP_SIZE + GPCL_THREAD;
  if (bucket < args->buckets) {
    args->bucket_of_member[args->members[bucket]] = bucket;
    for (uint32_t word = 0; word < args->record_words; word += 2)
      *(GPCL_GLOBAL uint64_t *)(args->records + (uint64_t)bucket * args->record_words + word) = 0;
  }
  if (bucket == 0) {
    *args->bucket_count = args->buckets;
    *args->grid_copy = args->grid;
  }
}

/* One thread's point. */
typedef struct gpcl_hash_point {
  GPCL_GLOBAL const uint8_t *data;
  GPCL_GLOBAL uint32_t *record;
  uint32_t leader;
  bool leads;
  bool follows; /* neither, if it is in no voxel */
} gpcl_hash_point;

GPCL_RULE gpcl_hash_point gpcl_hash_own_point(const gpcl_hash_merge_args *args) {
  const uint32_t i = GPCL_GROUP * GPCL_GROUP_SIZE + GPCL_THREAD;
  const uint32_t bucket = i < args->count ? args->bucket_of_point[i] : GPCL_NONE;
  gpcl_hash_point point = {args->points, args->records, 0, false, false};
  if (bucket != GPCL_NONE) {
    point.data += (uint64_t)i * args->stride;
    point.record += (uint64_t)bucket * args->record.words;
    point.leader = args->leader_of_point[i];
    point.leads = point.leader == GPCL_THREAD;
    point.follows = !point.leads;
  }
  return point;
}

GPCL_RULE void gpcl_hash_magnitudes(const gpcl_hash_magnitudes_args *args,
                                    GPCL_LOCAL uint32_t *largest) {
  const gpcl_hash_point point = gpcl_hash_own_point(args);
  uint32_t at = args->record.count_at + 1;
  for (uint32_t number = 0; number < args->plan.value_count; number++) {
    const gpcl_value value = args->plan.values[number];
    const gpcl_element source = value.source;
    const bool scaled = value.scale == GPCL_SCALE_BY_LARGEST;
    const uint32_t magnitude =
        scaled ? gpcl_magnitude(gpcl_load(point.data + source.offset, source.size), source.size)
               : 0;
    largest[GPCL_THREAD] = magnitude;
    gpcl_barrier();
    if (scaled && point.follows)
      atomic_max(&largest[point.leader], magnitude);
    gpcl_barrier();
    if (scaled && point.leads)
      atomic_max(point.record + at, largest[GPCL_THREAD]);
    at += scaled;
  }
}

/* `*at` is the offset in the record of the next largest magnitude. */
GPCL_RULE uint32_t gpcl_hash_next_scale(const gpcl_hash_merge_args *args, uint32_t scale,
                                        uint64_t bits, GPCL_GLOBAL const uint32_t *record,
                                        uint32_t *at) {
  /* Indexing by a variable axis would make the compiler move all the arguments to private memory.
   */
  if (scale == 0)
    return gpcl_cell_magnitude(bits, &args->lattice, 0);
  if (scale == 1)
    return gpcl_cell_magnitude(bits, &args->lattice, 1);
  if (scale == 2)
    return gpcl_cell_magnitude(bits, &args->lattice, 2);
  return scale == GPCL_SCALE_BY_LARGEST ? record[(*at)++] : 0;
}

/* Local atomics have 32 bits, and an addend has up to 33 and a sign. It is cut in two at this bit,
 * and each half is summed in a word of its own, which 256 addends cannot overflow. */
#define GPCL_HASH_CUT_BITS 16

GPCL_RULE void gpcl_hash_add_to_leader(GPCL_LOCAL uint32_t *parts, int64_t addend) {
  atomic_add(parts, (uint32_t)addend & ((1u << GPCL_HASH_CUT_BITS) - 1));
  atomic_add(parts + GPCL_GROUP_SIZE, (uint32_t)(addend >> GPCL_HASH_CUT_BITS));
}

/* Adds the followers' sum and the leader's `own` addend to a 64-bit sum of the record. */
GPCL_RULE void gpcl_hash_add_to_record(GPCL_LOCAL uint32_t *parts, int64_t own,
                                       GPCL_GLOBAL uint32_t *pair) {
  const int64_t upper = (int32_t)parts[GPCL_GROUP_SIZE];
  const uint64_t total = (uint64_t)(own + parts[0] + upper * (1 << GPCL_HASH_CUT_BITS));
  parts[0] = parts[GPCL_GROUP_SIZE] = 0;
#if GPCL_HAS_WIDE_ATOMICS
  atom_add((GPCL_GLOBAL uint64_t *)pair, total);
#else
  /* Whoever wraps the low word carries. Nothing reads the pair before the kernel ends. */
  const uint32_t low = (uint32_t)total;
  const uint32_t high = (uint32_t)(total >> 32) + (atomic_add(pair, low) > ~low);
  if (high)
    atomic_add(pair + 1, high);
#endif
}

GPCL_RULE void gpcl_hash_add(const gpcl_hash_add_args *args, GPCL_LOCAL uint32_t *words) {
  enum { LOW = 0, HIGH = 2 * GPCL_GROUP_SIZE, FOLLOWERS = 4 * GPCL_GROUP_SIZE };
  const gpcl_hash_point point = gpcl_hash_own_point(args);
  GPCL_LOCAL uint32_t *of_leader = words + point.leader;
  for (uint32_t row = 0; row <= FOLLOWERS; row += GPCL_GROUP_SIZE)
    words[row + GPCL_THREAD] = 0;
  uint32_t sum_at = 0, magnitude_at = args->record.count_at + 1;
  for (uint32_t number = 0; number < args->plan.value_count; number++) {
    const gpcl_value value = args->plan.values[number];
    const bool wide = value.source.size == 8;
    const uint64_t bits = gpcl_load(point.data + value.source.offset, value.source.size);
    const gpcl_sum addend =
        gpcl_addend(bits, value.source,
                    gpcl_hash_next_scale(args, value.scale, bits, point.record, &magnitude_at));
    gpcl_barrier();
    if (point.follows) {
      gpcl_hash_add_to_leader(of_leader + LOW, addend.low);
      if (wide)
        gpcl_hash_add_to_leader(of_leader + HIGH, addend.high);
      if (number == 0)
        atomic_inc(of_leader + FOLLOWERS);
    }
    gpcl_barrier();
    if (point.leads) {
      gpcl_hash_add_to_record(of_leader + LOW, addend.low, point.record + sum_at);
      if (wide)
        gpcl_hash_add_to_record(of_leader + HIGH, addend.high, point.record + sum_at + 2);
      if (number == 0)
        atomic_add(point.record + args->record.count_at, of_leader[FOLLOWERS] + 1);
    }
    sum_at += wide ? 4 : 2;
  }
}

GPCL_RULE void gpcl_hash_divide(const gpcl_hash_divide_args *args, GPCL_LOCAL uint32_t *unused) {
  const uint32_t bucket = GPCL_GROUP * GPCL_GROUP_SIZE + GPCL_THREAD;
  if (bucket >= args->buckets)
    return;
  GPCL_GLOBAL const uint32_t *record = args->records + (uint64_t)bucket * args->record.words;
  GPCL_GLOBAL const int64_t *sums = (GPCL_GLOBAL const int64_t *)record;
  GPCL_GLOBAL const uint8_t *member = args->points + (uint64_t)args->members[bucket] * args->stride;
  GPCL_GLOBAL uint8_t *centroid = args->plan.centroids + (uint64_t)bucket * args->plan.stride;
  const uint32_t count = record[args->record.count_at];
  uint32_t magnitude_at = args->record.count_at + 1;
  gpcl_copy_record(centroid, args->plan.blank, args->plan.stride);
  for (uint32_t number = 0; number < args->plan.value_count; number++) {
    const gpcl_value value = args->plan.values[number];
    const uint64_t bits = gpcl_load(member + value.source.offset, value.source.size);
    gpcl_sum sum = {*sums++, 0};
    if (value.source.size == 8)
      sum.high = *sums++;
    const uint32_t largest = gpcl_hash_next_scale(args, value.scale, bits, record, &magnitude_at);
    gpcl_store(centroid + value.target, value.source.size,
               count == 1 ? bits : gpcl_mean(sum, count, value.source, largest));
  }
}

#endif

#endif
