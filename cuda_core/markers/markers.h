/* Markers: singling out a point of each bucket, and keeping the marked points. */
#ifndef GPCL_MARKERS_MARKERS_H
#define GPCL_MARKERS_MARKERS_H

#include "cloud/source.h"

/* For each bucket, the lowest score among its points; with no `scores`, its first point. `best`
 * has room for `count` buckets. */
gpcl_status gpcl_find_best(gpcl_engine *engine, const uint32_t *bucket_of_point,
                           const uint32_t *scores, uint32_t count, uint32_t *best);

/* Takes out of their buckets the points that another there beats. `contenders` may be
 * `bucket_of_point`; `best` is scratch for `count` buckets. */
gpcl_status gpcl_keep_best(gpcl_engine *engine, const uint32_t *bucket_of_point,
                           const uint32_t *scores, uint32_t count, uint32_t *best,
                           uint32_t *contenders);

/* Gives the `points`, `indices` and `removed` outputs, and delivers them. A point is kept if its
 * marker has a bit of `mask`, and removed if its marker is 0. */
gpcl_status gpcl_deliver_marked(gpcl_call *call, gpcl_source *source, const uint8_t *markers,
                                uint32_t mask, const gpcl_outputs *outputs);

/* True if output points cannot be picked from the caller's cloud on the host. */
static inline bool gpcl_wants_points_on_device(const gpcl_outputs *outputs) {
  return outputs->points && outputs->points->memory == GPCL_MEMORY_DEVICE;
}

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
