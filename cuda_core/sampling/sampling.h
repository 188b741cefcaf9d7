/* Farthest point sampling. */
#ifndef GPCL_SAMPLING_SAMPLING_H
#define GPCL_SAMPLING_SAMPLING_H

#include "batch/batch.h"

typedef struct gpcl_sampling_job {
  gpcl_batch_input input; /* its centre side gives the number of samples for each cloud */
  const gpcl_sampling_options *options;
  gpcl_array *indices;
} gpcl_sampling_job;

gpcl_status gpcl_run_sampling(gpcl_call *call, const void *job);

#endif
