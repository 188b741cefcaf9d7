/* The filters. Each is a chain. */
#include "chain/chain.h"
#include "checks.h"

/* What follows a voxel grid knows the input points only through those that the grid kept. */
static gpcl_status check_outputs_past_voxels(gpcl_error *error, const gpcl_chain_job *job) {
  for (size_t i = 0; i + 1 < job->step_count; i++) {
    const gpcl_voxel_options *voxel = job->steps[i].voxel;
    if (voxel && (job->outputs->removed || job->outputs->voxel_of_point))
      return GPCL_REFUSE(error,
                         "step %zu is a voxel grid with steps after it, so the chain has no "
                         "removed or voxel_of_point output",
                         i);
    if (voxel && job->outputs->indices && voxel->policy == GPCL_POLICY_CENTROID)
      return GPCL_REFUSE(
          error,
          "step %zu gives centroids, which have no indices; use the first or the nearest policy",
          i);
  }
  return GPCL_OK;
}

gpcl_status gpcl_filter(gpcl_context *context, const char *name, const gpcl_cloud *cloud,
                        const gpcl_step *steps, size_t step_count, const gpcl_outputs *outputs) {
  gpcl_error *error = &context->error;
  gpcl_chain_job job = {.steps = steps, .step_count = step_count, .outputs = outputs};
  gpcl_request request = {.name = name, .run = gpcl_run_steps, .job = &job};
  GPCL_TRY(gpcl_check_cloud(error, cloud, true, &job.input, &request));
  GPCL_TRY(gpcl_check_steps(error, steps, step_count, &job.input));
  GPCL_TRY(gpcl_check_outputs(error, outputs, &job.input, gpcl_final_voxel(&job), &request));
  GPCL_TRY(check_outputs_past_voxels(error, &job));
  request.workload = gpcl_chain_workload(&job);
  return gpcl_dispatch(context, &request);
}

gpcl_status gpcl_voxel_grid(gpcl_context *context, const gpcl_cloud *cloud,
                            const gpcl_voxel_options *options, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, options, "options"));
  return gpcl_filter(context, "voxel grid", cloud, &(gpcl_step){.voxel = options}, 1, outputs);
}

gpcl_status gpcl_crop_box(gpcl_context *context, const gpcl_cloud *cloud, const gpcl_box *box,
                          const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, box, "the box"));
  return gpcl_filter(context, "crop box", cloud, &(gpcl_step){.box = box}, 1, outputs);
}

gpcl_status gpcl_pass_through(gpcl_context *context, const gpcl_cloud *cloud,
                              const gpcl_limits *limits, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, limits, "limits"));
  return gpcl_filter(context, "pass through", cloud, &(gpcl_step){.limits = limits}, 1, outputs);
}

gpcl_status gpcl_run_chain(gpcl_context *context, const gpcl_cloud *cloud, const gpcl_step *steps,
                           size_t step_count, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  return gpcl_filter(context, "chain", cloud, steps, step_count, outputs);
}
