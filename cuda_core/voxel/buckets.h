/* gpcl_hash_buckets(): the bucket of each point, and the points of each bucket side by side. */
#ifndef GPCL_VOXEL_BUCKETS_H
#define GPCL_VOXEL_BUCKETS_H

#include "context/call.h"

typedef struct gpcl_bucket_job {
  gpcl_input input;
  const gpcl_grid_spec *spec;
  const gpcl_buckets *outputs;
} gpcl_bucket_job;

gpcl_status gpcl_run_hash_buckets(gpcl_call *call, const void *job);

#endif
