/* Steps in a row, between one upload and one download. A lone filter is a chain of one step. */
#ifndef GPCL_CHAIN_CHAIN_H
#define GPCL_CHAIN_CHAIN_H

#include "cloud/source.h"
#include "context/context.h"

typedef struct gpcl_chain_job {
  gpcl_input input;
  const gpcl_step *steps;
  size_t step_count;
  const gpcl_outputs *outputs;
} gpcl_chain_job;

gpcl_status gpcl_run_steps(gpcl_call *call, const void *job);

/* That of the heaviest step. */
gpcl_workload gpcl_chain_workload(const gpcl_chain_job *job);

/* NULL unless the chain ends in a voxel grid. */
static inline const gpcl_voxel_options *gpcl_final_voxel(const gpcl_chain_job *job) {
  return job->step_count ? job->steps[job->step_count - 1].voxel : NULL;
}

#endif
