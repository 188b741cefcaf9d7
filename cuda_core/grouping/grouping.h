/* Features gathered by indices, as groups or as their weighted sums, and the gradient of that. */
#ifndef GPCL_GROUPING_GROUPING_H
#define GPCL_GROUPING_GROUPING_H

#include "batch/batch.h"

typedef struct gpcl_grouping_job {
  gpcl_batch_input input; /* the features are the point side, and the indices the centre side */
  gpcl_feature_layout layout;
  const float *weights;   /* of interpolation: one for each index, in the same kind of memory */
  const float *of_groups; /* the gradient with respect to the result; unused going forward */
  gpcl_array *result;
} gpcl_grouping_job;

gpcl_status gpcl_run_grouping(gpcl_call *call, const void *job);
gpcl_status gpcl_run_interpolation(gpcl_call *call, const void *job);
/* Of either. */
gpcl_status gpcl_run_grouping_gradient(gpcl_call *call, const void *job);

#endif
