/* Kernels that sampling, ball query and grouping share. */
#ifndef GPCL_BATCH_KERNELS_H
#define GPCL_BATCH_KERNELS_H

#include "backend/kernel.h"
#include "batch/point.h"
#include "batch/shape.h"

#define GPCL_BATCH_KERNELS(X)                                                                      \
  X(batch_find_starts, 4)                                                                          \
  X(batch_poison, 2)                                                                               \
  X(batch_gather, 5)
GPCL_BATCH_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_batch_find_starts_args {
  GPCL_GLOBAL const int32_t *point_sizes; /* either may be NULL: clouds of one size */
  GPCL_GLOBAL const int32_t *centre_sizes;
  GPCL_GLOBAL uint32_t *starts;
  GPCL_GLOBAL uint32_t *bad_sizes; /* for each side: 1 if its sizes are bad */
  gpcl_batch_shape shape;
} gpcl_batch_find_starts_args;

/* The prefix sum of one side's sizes. A batch has few clouds, so one thread both sums and checks
 * them, in a single launch. Bad sizes put all rows in the first cloud, which keeps every later
 * kernel within its arrays. */
GPCL_RULE void gpcl_batch_find_starts(uint32_t side, const gpcl_batch_find_starts_args *args) {
  const bool of_points = side == GPCL_POINT_SIDE;
  GPCL_GLOBAL const int32_t *sizes = of_points ? args->point_sizes : args->centre_sizes;
  const uint32_t clouds = args->shape.clouds;
  const uint32_t rows = args->shape.rows[of_points ? GPCL_POINT_SIDE : GPCL_CENTRE_SIDE];
  GPCL_GLOBAL uint32_t *starts = args->starts + side * (clouds + 1);
  uint64_t total = 0; /* read as unsigned, a negative size exceeds any number of rows */
  starts[0] = 0;
  for (uint32_t cloud = 0; cloud < clouds; cloud++) {
    total += sizes ? (uint32_t)sizes[cloud] : rows / clouds;
    starts[cloud + 1] = (uint32_t)total;
  }
  args->bad_sizes[side] = total != rows;
  for (uint32_t cloud = 0; total != rows && cloud < clouds; cloud++)
    starts[cloud + 1] = rows;
}

/* The sizes are nearly always good and the kernel then does nothing, so it gets few threads. */
#define GPCL_BATCH_POISON_ITEMS 4096u

typedef struct gpcl_batch_poison_args {
  GPCL_GLOBAL const uint32_t *bad_sizes;
  GPCL_GLOBAL uint32_t *words;
  uint32_t count;
  uint32_t poison;
} gpcl_batch_poison_args;

GPCL_RULE void gpcl_batch_poison(uint32_t first, const gpcl_batch_poison_args *args) {
  if (args->bad_sizes[GPCL_POINT_SIDE] || args->bad_sizes[GPCL_CENTRE_SIDE])
    for (uint32_t i = first; i < args->count; i += GPCL_BATCH_POISON_ITEMS)
      args->words[i] = args->poison;
}

typedef struct gpcl_batch_gather_args {
  GPCL_GLOBAL const uint32_t *keys; /* sorted, with their rows */
  GPCL_GLOBAL const uint32_t *rows;
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL gpcl_batch_point *sorted; /* output, may be NULL: the points in sorted order */
  GPCL_GLOBAL gpcl_batch_range *ranges; /* output, may be NULL: where each key's run lies */
  uint32_t count;
  uint32_t width;
} gpcl_batch_gather_args;

/* Follows a sort. The range of a key that does not occur is left as it was. */
GPCL_RULE void gpcl_batch_gather(uint32_t i, const gpcl_batch_gather_args *args) {
  if (args->sorted)
    args->sorted[i] = gpcl_read_batch_point(args->points, args->width, args->rows[i]);
  if (!args->ranges)
    return;
  const uint32_t key = args->keys[i];
  if (i == 0 || args->keys[i - 1] != key)
    args->ranges[key].begin = i;
  if (i + 1 == args->count || args->keys[i + 1] != key)
    args->ranges[key].end = i + 1;
}

#endif
