/* Choosing one point of each bucket, and keeping the points that a caller has marked. */
#ifndef GPCL_MARKERS_MARKERS_H
#define GPCL_MARKERS_MARKERS_H

#include "context/source.h"

/* For each bucket, the lowest score among its points; with no `scores`, its first point. `best`
 * has `count` elements. */
gpcl_status gpcl_find_best(gpcl_engine *engine, const uint32_t *bucket_of_point,
                           const uint32_t *scores, uint32_t count, uint32_t *best);

/* Copies `bucket_of_point` to `contenders`, which may be the same array, with GPCL_NONE for every
 * point whose score is not its bucket's lowest. `best` is scratch of `count` elements. */
gpcl_status gpcl_keep_best(gpcl_engine *engine, const uint32_t *bucket_of_point,
                           const uint32_t *scores, uint32_t count, uint32_t *best,
                           uint32_t *contenders);

typedef struct gpcl_mark_job {
  gpcl_array bucket_of_point;
  gpcl_array *markers;
} gpcl_mark_job;

gpcl_status gpcl_run_mark_first(gpcl_call *call, const void *job);

typedef struct gpcl_compact_job {
  gpcl_input input;
  gpcl_array markers;
  const gpcl_outputs *outputs;
} gpcl_compact_job;

gpcl_status gpcl_run_compact(gpcl_call *call, const void *job);

#endif
