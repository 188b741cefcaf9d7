/* The first and last steps of an operation on a batch. */
#ifndef GPCL_BATCH_BATCH_H
#define GPCL_BATCH_BATCH_H

#include "batch/shape.h"
#include "context/call.h"

/* The caller's batches, once checked. A side that is not read has no `data`. */
typedef struct gpcl_batch_input {
  gpcl_batch sides[GPCL_SIDES];
  const char *names[GPCL_SIDES];
} gpcl_batch_input;

/* The same in engine memory. */
typedef struct gpcl_batch_source {
  const void *data[GPCL_SIDES];
  const uint32_t *starts;
  const uint32_t *faults; /* NULL unless some sizes could not be checked by the host */
  gpcl_batch_shape shape;
} gpcl_batch_source;

/* Refuses bad sizes, unless they are in device memory. */
gpcl_status gpcl_stage_batch(gpcl_call *call, const gpcl_batch_input *input,
                             gpcl_batch_source *source);

/* A bound on the points of a cloud. The host may not know a stacked batch's sizes, and one cloud
 * may hold all. */
static inline uint32_t gpcl_largest_cloud(const uint32_t *starts, const gpcl_batch_shape *shape) {
  return starts ? shape->rows[GPCL_POINT_SIDE] : shape->rows_per_cloud[GPCL_POINT_SIDE];
}

/* Delivers the results. If the sizes were bad, their every element has the bits `spoilt`. */
gpcl_status gpcl_deliver_batch(gpcl_call *call, const gpcl_batch_source *source, uint32_t spoilt);

/* The most scratch that the steps above take, with the padding of a call's other pieces. */
size_t gpcl_batch_workspace(size_t clouds);

/* The most scratch that `count` pairs and their sort take. */
size_t gpcl_batch_sort_workspace(size_t count);

#endif
