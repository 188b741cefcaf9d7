/* The three nearest points, as PointNet++'s feature propagation defines them. */
#ifndef GPCL_THREE_NN_THREE_NN_H
#define GPCL_THREE_NN_THREE_NN_H

#include "batch/batch.h"

typedef struct gpcl_three_nn_job {
  gpcl_batch_input input; /* the known points, and as centres the unknown ones */
  bool index_whole_batch;
  gpcl_array *distances;
  gpcl_array *indices;
} gpcl_three_nn_job;

gpcl_status gpcl_run_three_nn(gpcl_call *call, const void *job);

#endif
