/* The bucket hash: the points of each occupied cell, side by side. */
#ifndef GPCL_BUCKET_BUCKET_H
#define GPCL_BUCKET_BUCKET_H

#include "grid/grid.h"

typedef struct gpcl_bucket_table {
  uint32_t *order; /* entries by bucket, then those in no bucket */
  uint32_t *begin; /* for each bucket, its first place in `order` */
  gpcl_extent buckets;
} gpcl_bucket_table;

/* Leaves in the pairs' values these entries, or with NULL all, in the order of their cells. */
gpcl_status gpcl_sort_by_cell(gpcl_engine *engine, const gpcl_points *points,
                              const gpcl_frame *frame, const uint32_t *entries, gpcl_pairs *pairs);

/* `frame` is in host memory, and `pairs` is room for every point. Also sets the tally's `frame`,
 * `buckets` and `placed`. */
gpcl_status gpcl_sort_into_buckets(gpcl_call *call, const gpcl_points *points,
                                   const gpcl_frame *frame, gpcl_pairs pairs,
                                   gpcl_bucket_table *table);

/* The CPU's way from whole keys, in input order, to the table and the tally's counts. */
#define GPCL_MOST_POINTS_IN_RUNS (1u << 28)
gpcl_status gpcl_cpu_sort_runs(gpcl_call *call, gpcl_pairs pairs, gpcl_bucket_table *table);

gpcl_status gpcl_name_buckets(gpcl_call *call, const gpcl_bucket_table *table,
                              uint32_t *bucket_of_point);

typedef struct gpcl_bucket_job {
  gpcl_input input;
  const gpcl_grid_spec *spec;
  const gpcl_buckets *outputs;
} gpcl_bucket_job;

gpcl_status gpcl_run_hash_buckets(gpcl_call *call, const void *job);

#endif
