/* Ball query, as PointNet++ defines it. */
#ifndef GPCL_BALL_QUERY_BALL_QUERY_H
#define GPCL_BALL_QUERY_BALL_QUERY_H

#include "batch/batch.h"

typedef struct gpcl_ball_job {
  gpcl_batch_input input;
  float radius;
  uint32_t nsample;
  gpcl_array *indices;
  gpcl_array *counts; /* may be NULL */
} gpcl_ball_job;

gpcl_status gpcl_run_ball_query(gpcl_call *call, const void *job);

#endif
