/* What the operations on batches of clouds share: staging a batch, and delivering results.
 *
 * In a dense batch all clouds have one size. In a stacked batch they lie end to end, and an array
 * gives their sizes. If that array is in device memory, the host cannot check it without waiting. A
 * kernel checks it instead, and bad sizes poison the results: they fill them with -1 or NaN. */
#ifndef GPCL_BATCH_BATCH_H
#define GPCL_BATCH_BATCH_H

#include "batch/shape.h"
#include "context/call.h"

/* The caller's batches, once checked. A side that is not read has no `data`. */
typedef struct gpcl_batch_input {
  gpcl_batch sides[GPCL_SIDES];
  const char *names[GPCL_SIDES];
} gpcl_batch_input;

/* The same in engine memory. batch/shape.h describes `starts`. */
typedef struct gpcl_batch_source {
  const void *data[GPCL_SIDES];
  const uint32_t *starts;
  const uint32_t *bad_sizes; /* a flag for each side; NULL if the host has checked the sizes */
  gpcl_batch_shape shape;
  const int32_t *host_sizes[GPCL_SIDES]; /* those that the host has checked, in its own memory */
} gpcl_batch_source;

/* Refuses bad sizes, unless they are in device memory. */
gpcl_status gpcl_stage_batch(gpcl_call *call, const gpcl_batch_input *input,
                             gpcl_batch_source *source);

/* For a call that waits anyway: reads the sizes back if it must, and always refuses bad ones. */
gpcl_status gpcl_stage_checked_batch(gpcl_call *call, const gpcl_batch_input *input,
                                     gpcl_batch_source *source);

/* On the host, for a source with no `bad_sizes`. */
static inline uint32_t gpcl_size_of_cloud(const gpcl_batch_source *source, int side,
                                          uint32_t cloud) {
  const int32_t *sizes = source->host_sizes[side];
  return sizes ? (uint32_t)sizes[cloud] : source->shape.rows_per_cloud[side];
}

/* An upper bound on the points in any one cloud. The host may not know a stacked batch's sizes, so
 * it assumes that one cloud holds every point. */
static inline uint32_t gpcl_largest_cloud(const uint32_t *starts, const gpcl_batch_shape *shape) {
  return starts ? shape->rows[GPCL_POINT_SIDE] : shape->rows_per_cloud[GPCL_POINT_SIDE];
}

/* Delivers the results. If the sizes were bad, every element is first set to the bits `poison`. */
gpcl_status gpcl_deliver_batch(gpcl_call *call, const gpcl_batch_source *source, uint32_t poison);

/* The most scratch that the steps above take, plus the padding of all the call's other arrays. */
size_t gpcl_batch_workspace(size_t clouds);

/* The most scratch that `count` pairs and their sort take. */
size_t gpcl_batch_sort_workspace(size_t count);

#endif
