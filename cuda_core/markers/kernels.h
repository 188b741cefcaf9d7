/* Kernels that single out one point of each bucket. */
#ifndef GPCL_MARKERS_KERNELS_H
#define GPCL_MARKERS_KERNELS_H

#include "backend/kernel.h"
#include "common/point.h"

#define GPCL_MARKERS_KERNELS(X)                                                                    \
  X(check_bucket, 2)                                                                               \
  X(lower_best, 3)                                                                                 \
  X(drop_beaten, 4)                                                                                \
  X(mark_winner, 4)
GPCL_MARKERS_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_check_bucket_args {
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL uint32_t *first_bad;
  uint32_t count;
} gpcl_check_bucket_args;

GPCL_RULE void gpcl_check_bucket(uint32_t i, const gpcl_check_bucket_args *args) {
  const uint32_t bucket = args->bucket_of_point[i];
  if (bucket != GPCL_NONE && bucket >= args->count)
    gpcl_atomic_min(args->first_bad, i);
}

typedef struct gpcl_lower_best_args {
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL const uint32_t *scores; /* NULL: a point's score is its entry */
  GPCL_GLOBAL uint32_t *best;
} gpcl_lower_best_args;

GPCL_RULE void gpcl_lower_best(uint32_t i, const gpcl_lower_best_args *args) {
  const uint32_t bucket = args->bucket_of_point[i];
  if (bucket == GPCL_NONE)
    return;
  /* Consecutive lidar points mostly share a cell. Skip the atomic if the previous point beats
   * this one. */
  if (i > 0 && args->bucket_of_point[i - 1] == bucket &&
      (!args->scores || args->scores[i - 1] <= args->scores[i]))
    return;
  gpcl_atomic_min(&args->best[bucket], args->scores ? args->scores[i] : i);
}

typedef struct gpcl_drop_beaten_args {
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL const uint32_t *scores;
  GPCL_GLOBAL const uint32_t *best;
  GPCL_GLOBAL uint32_t *contenders; /* may be `bucket_of_point` */
} gpcl_drop_beaten_args;

GPCL_RULE void gpcl_drop_beaten(uint32_t i, const gpcl_drop_beaten_args *args) {
  const uint32_t bucket = args->bucket_of_point[i];
  const bool best = bucket != GPCL_NONE && args->scores[i] == args->best[bucket];
  args->contenders[i] = best ? bucket : GPCL_NONE;
}

typedef struct gpcl_mark_winner_args {
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL const uint32_t *winners;
  GPCL_GLOBAL const uint8_t *bucket_markers; /* NULL: every bucket counts */
  GPCL_GLOBAL uint8_t *markers;
} gpcl_mark_winner_args;

GPCL_RULE void gpcl_mark_winner(uint32_t i, const gpcl_mark_winner_args *args) {
  const uint32_t bucket = args->bucket_of_point[i];
  args->markers[i] = bucket != GPCL_NONE && args->winners[bucket] == i &&
                     (!args->bucket_markers || args->bucket_markers[bucket] == GPCL_KEPT);
}

#endif
