/* What sampling, ball query and grouping all need done to a batch. */
#ifndef GPCL_BATCH_KERNELS_H
#define GPCL_BATCH_KERNELS_H

#include "backend/kernel.h"
#include "batch/shape.h"
#include "batch/site.h"

#define GPCL_BATCH_KERNELS(X)                                                                      \
  X(batch_add_sizes, 4)                                                                            \
  X(batch_spoil, 2)                                                                                \
  X(batch_arrange, 5)
GPCL_BATCH_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_batch_add_sizes_args {
  GPCL_GLOBAL const int32_t *point_sizes; /* either may be NULL: clouds of one size */
  GPCL_GLOBAL const int32_t *centre_sizes;
  GPCL_GLOBAL uint32_t *starts;
  GPCL_GLOBAL uint32_t *faults; /* for each side: 1 if its sizes are bad */
  gpcl_batch_shape shape;
} gpcl_batch_add_sizes_args;

/* Bad sizes put all rows in the first cloud, so that no later kernel has to mind them. */
GPCL_RULE void gpcl_batch_add_sizes(uint32_t side, const gpcl_batch_add_sizes_args *args) {
  const bool of_points = side == GPCL_POINT_SIDE;
  GPCL_GLOBAL const int32_t *sizes = of_points ? args->point_sizes : args->centre_sizes;
  const uint32_t clouds = args->shape.clouds;
  const uint32_t rows = args->shape.rows[of_points ? GPCL_POINT_SIDE : GPCL_CENTRE_SIDE];
  GPCL_GLOBAL uint32_t *starts = args->starts + side * (clouds + 1);
  uint64_t total = 0; /* a negative size takes it past any number of rows */
  starts[0] = 0;
  for (uint32_t cloud = 0; cloud < clouds; cloud++) {
    total += sizes ? (uint32_t)sizes[cloud] : rows / clouds;
    starts[cloud + 1] = (uint32_t)total;
  }
  args->faults[side] = total != rows;
  for (uint32_t cloud = 0; total != rows && cloud < clouds; cloud++)
    starts[cloud + 1] = rows;
}

#define GPCL_BATCH_SPOILERS 4096u

typedef struct gpcl_batch_spoil_args {
  GPCL_GLOBAL const uint32_t *faults;
  GPCL_GLOBAL uint32_t *words;
  uint32_t count;
  uint32_t spoilt;
} gpcl_batch_spoil_args;

GPCL_RULE void gpcl_batch_spoil(uint32_t first, const gpcl_batch_spoil_args *args) {
  if (args->faults[GPCL_POINT_SIDE] || args->faults[GPCL_CENTRE_SIDE])
    for (uint32_t i = first; i < args->count; i += GPCL_BATCH_SPOILERS)
      args->words[i] = args->spoilt;
}

typedef struct gpcl_batch_arrange_args {
  GPCL_GLOBAL const uint32_t *keys; /* sorted, with their rows */
  GPCL_GLOBAL const uint32_t *rows;
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL gpcl_site *sites;         /* may be NULL; gets the points in that order */
  GPCL_GLOBAL gpcl_batch_range *ranges; /* may be NULL; gets where each key that occurs lies */
  uint32_t count;
  uint32_t width;
} gpcl_batch_arrange_args;

GPCL_RULE void gpcl_batch_arrange(uint32_t i, const gpcl_batch_arrange_args *args) {
  if (args->sites)
    args->sites[i] = gpcl_read_site(args->points, args->width, args->rows[i]);
  if (!args->ranges)
    return;
  const uint32_t key = args->keys[i];
  if (i == 0 || args->keys[i - 1] != key)
    args->ranges[key].begin = i;
  if (i + 1 == args->count || args->keys[i + 1] != key)
    args->ranges[key].end = i + 1;
}

#endif
