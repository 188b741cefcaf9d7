/* Steps only mark the points that they drop, so nothing is compacted until the end, or until a
 * voxel grid: that ends a leg of the chain, and its result is the input of the next. */
#include "chain/chain.h"

#include "markers/markers.h"
#include "outliers/outliers.h"
#include "select/select.h"
#include "voxel/voxel.h"

static gpcl_footprint find_footprint(const gpcl_chain_job *job, bool is_renamed) {
  const gpcl_cloud *cloud = &job->input.cloud;
  const gpcl_voxel_options *voxel = gpcl_final_voxel(job);
  gpcl_footprint needed = {0};
  gpcl_need_position(&needed, &job->input.layout);
  bool moves_points = false;
  for (size_t i = 0; i < job->step_count; i++) {
    const gpcl_step *step = &job->steps[i];
    const gpcl_limits *limits = step->voxel ? &step->voxel->limits : step->limits;
    const gpcl_field *field = limits ? gpcl_limited_field(cloud, limits) : NULL;
    if (field)
      gpcl_need_bytes(&needed, field->offset, gpcl_type_size(field->type));
    moves_points |= step->transform != NULL;
  }
  if (voxel)
    gpcl_voxel_needs(cloud, voxel, job->outputs, &needed);
  if (job->outputs->points && (!voxel || voxel->policy != GPCL_POLICY_CENTROID))
    needed.whole |= moves_points || is_renamed || gpcl_wants_points_on_device(job->outputs);
  return needed;
}

static gpcl_status apply_step(gpcl_call *call, gpcl_source *source, const gpcl_step *step,
                              bool is_first) {
  if (step->transform)
    return gpcl_apply_transform(call->engine, source, step->transform);
  if (step->range)
    return gpcl_apply_range(call->engine, source, step->range);
  if (step->box)
    return gpcl_apply_box(call->engine, source, step->box);
  if (step->radius_outliers)
    return gpcl_apply_radius_outliers(call, source, is_first, step->radius_outliers);
  if (step->statistical_outliers)
    return gpcl_apply_statistical_outliers(call, source, is_first, step->statistical_outliers);
  return gpcl_apply_limits(call->engine, source, step->limits);
}

/* `names`, in engine memory, are the indices that the leg's input points had in the caller's cloud.
 * NULL in the first leg, or if no indices are wanted. */
static gpcl_status run_leg(gpcl_call *call, const gpcl_chain_job *leg, const uint32_t *names) {
  gpcl_source source;
  GPCL_TRY(gpcl_stage(call, &leg->input, find_footprint(leg, names), &source));
  if (names)
    source.indices = names;
  for (size_t i = 0; i < leg->step_count; i++) {
    if (leg->steps[i].voxel)
      return gpcl_deliver_voxels(call, &source, leg->steps[i].voxel, leg->outputs);
    GPCL_TRY(apply_step(call, &source, &leg->steps[i], i == 0));
  }
  gpcl_points *points = &source.points;
  if (!points->markers)
    GPCL_TRY(GPCL_FILLED_SCRATCH(call->engine, points->count, GPCL_KEPT, &points->markers));
  return gpcl_deliver_marked(call, &source, points->markers, GPCL_KEPT, leg->outputs);
}

/* Runs the first `step_count` steps of `rest` as a call of their own, whose results are lent and on
 * CUDA stay on the device, and makes those the input of the remaining steps. */
static gpcl_status run_early_leg(const gpcl_call *call, gpcl_chain_job *rest, size_t step_count,
                                 const uint32_t **names) {
  const gpcl_memory memory = call->engine == call->cuda ? GPCL_MEMORY_DEVICE : GPCL_MEMORY_HOST;
  gpcl_array points = {.memory = memory}, indices = {.memory = memory};
  const gpcl_outputs outputs = {.points = &points,
                                .indices = rest->outputs->indices ? &indices : NULL};
  gpcl_call early = *call;
  early.device_count = NULL;
  GPCL_TRY(
      run_leg(&early, &(gpcl_chain_job){rest->input, rest->steps, step_count, &outputs}, *names));
  const gpcl_cloud before = rest->input.cloud;
  rest->input.cloud = (gpcl_cloud){.data = points.data,
                                   .count = points.count,
                                   .stride = before.stride,
                                   .fields = before.fields,
                                   .field_count = before.field_count,
                                   .memory = memory};
  rest->input.count = (uint32_t)points.count;
  rest->input.bytes = points.count * before.stride;
  rest->steps += step_count;
  rest->step_count -= step_count;
  if (!outputs.indices)
    return GPCL_OK;
  return gpcl_bring_to_engine(&early, indices.data, indices.count * sizeof **names, memory, names);
}

gpcl_status gpcl_run_steps(gpcl_call *call, const void *argument) {
  const gpcl_chain_job *job = argument;
  gpcl_chain_job rest = *job;
  const uint32_t *names = NULL;
  for (size_t i = 0, done = 0; i + 1 < job->step_count; i++) {
    if (!job->steps[i].voxel)
      continue;
    GPCL_TRY(run_early_leg(call, &rest, i + 1 - done, &names));
    done = i + 1;
  }
  return run_leg(call, &rest, names);
}

gpcl_workload gpcl_chain_workload(const gpcl_chain_job *job) {
  gpcl_workload workload = GPCL_ONE_PASS;
  for (size_t i = 0; i < job->step_count; i++) {
    if (job->steps[i].radius_outliers || job->steps[i].statistical_outliers)
      return GPCL_SEARCHING;
    if (job->steps[i].voxel)
      workload = GPCL_DOWNSAMPLING;
  }
  return workload;
}
