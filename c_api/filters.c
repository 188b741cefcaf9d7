/* The filters. Each is a chain. */
#include "chain/chain.h"
#include "checks.h"

static gpcl_status run_chain(gpcl_context *context, const char *name, const gpcl_cloud *cloud,
                             const gpcl_step *steps, size_t step_count,
                             const gpcl_outputs *outputs) {
  gpcl_error *error = &context->error;
  gpcl_chain_job job = {.steps = steps, .step_count = step_count, .outputs = outputs};
  gpcl_request request = {.name = name, .run = gpcl_run_steps, .job = &job};
  GPCL_TRY(gpcl_check_cloud(error, cloud, true, &job.input, &request));
  GPCL_TRY(gpcl_check_steps(error, steps, step_count, &job.input));
  GPCL_TRY(gpcl_check_outputs(error, outputs, &job.input, gpcl_final_voxel(&job), &request));
  request.workload = gpcl_final_voxel(&job) ? GPCL_BUCKETING : GPCL_ONE_PASS;
  return gpcl_dispatch(context, &request);
}

gpcl_status gpcl_voxel_grid(gpcl_context *context, const gpcl_cloud *cloud,
                            const gpcl_voxel_options *options, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, options, "options"));
  return run_chain(context, "voxel grid", cloud, &(gpcl_step){.voxel = options}, 1, outputs);
}

gpcl_status gpcl_crop_box(gpcl_context *context, const gpcl_cloud *cloud, const gpcl_box *box,
                          const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, box, "the box"));
  return run_chain(context, "crop box", cloud, &(gpcl_step){.box = box}, 1, outputs);
}

gpcl_status gpcl_pass_through(gpcl_context *context, const gpcl_cloud *cloud,
                              const gpcl_limits *limits, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, limits, "limits"));
  return run_chain(context, "pass through", cloud, &(gpcl_step){.limits = limits}, 1, outputs);
}

gpcl_status gpcl_run_chain(gpcl_context *context, const gpcl_cloud *cloud, const gpcl_step *steps,
                           size_t step_count, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  return run_chain(context, "chain", cloud, steps, step_count, outputs);
}
