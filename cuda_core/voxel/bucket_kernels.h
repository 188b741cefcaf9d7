/* Kernels that find each bucket's range in a list of points that is sorted by bucket. */
#ifndef GPCL_VOXEL_BUCKET_KERNELS_H
#define GPCL_VOXEL_BUCKET_KERNELS_H

#include "backend/kernel.h"
#include "common/portable.h"

#define GPCL_VOXEL_BUCKET_KERNELS(X)                                                               \
  X(pair_with_bucket, 3)                                                                           \
  X(find_bucket_range, 4)                                                                          \
  X(measure_bucket, 3)
GPCL_VOXEL_BUCKET_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_pair_with_bucket_args {
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL uint32_t *buckets;
  GPCL_GLOBAL uint32_t *entries;
} gpcl_pair_with_bucket_args;

GPCL_RULE void gpcl_pair_with_bucket(uint32_t i, const gpcl_pair_with_bucket_args *args) {
  args->buckets[i] = args->bucket_of_point[i];
  args->entries[i] = i;
}

typedef struct gpcl_find_bucket_range_args {
  GPCL_GLOBAL const uint32_t *buckets; /* sorted; GPCL_NONE comes last */
  GPCL_GLOBAL uint32_t *begin;
  GPCL_GLOBAL uint32_t *end;
  GPCL_GLOBAL uint32_t *in_buckets; /* becomes the number of points that are in one */
  uint32_t count;
} gpcl_find_bucket_range_args;

/* An item for each of the `count` + 1 gaps before, between and after the points. */
GPCL_RULE void gpcl_find_bucket_range(uint32_t i, const gpcl_find_bucket_range_args *args) {
  const uint32_t before = i > 0 ? args->buckets[i - 1] : GPCL_NONE;
  const uint32_t after = i < args->count ? args->buckets[i] : GPCL_NONE;
  if (i > 0 && before == after)
    return;
  if (before != GPCL_NONE)
    args->end[before] = i;
  if (after != GPCL_NONE)
    args->begin[after] = i;
  else
    *args->in_buckets = i;
}

typedef struct gpcl_measure_bucket_args {
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint32_t *end;
  GPCL_GLOBAL uint32_t *count;
} gpcl_measure_bucket_args;

GPCL_RULE void gpcl_measure_bucket(uint32_t bucket, const gpcl_measure_bucket_args *args) {
  args->count[bucket] = args->end[bucket] - args->begin[bucket];
}

#endif
