/* Steps only mark the points that they drop, so nothing is compacted until the end. */
#include "chain/chain.h"

#include "markers/markers.h"
#include "select/select.h"
#include "voxel/voxel.h"

static gpcl_footprint find_footprint(const gpcl_chain_job *job) {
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
    needed.whole |= moves_points || gpcl_wants_points_on_device(job->outputs);
  return needed;
}

static gpcl_status apply_step(gpcl_engine *engine, gpcl_source *source, const gpcl_step *step) {
  if (step->transform)
    return gpcl_apply_transform(engine, source, step->transform);
  if (step->range)
    return gpcl_apply_range(engine, source, step->range);
  if (step->box)
    return gpcl_apply_box(engine, source, step->box);
  return gpcl_apply_limits(engine, source, step->limits);
}

gpcl_status gpcl_run_steps(gpcl_call *call, const void *argument) {
  const gpcl_chain_job *job = argument;
  gpcl_source source;
  GPCL_TRY(gpcl_stage(call, &job->input, find_footprint(job), &source));
  for (size_t i = 0; i < job->step_count; i++) {
    if (job->steps[i].voxel)
      return gpcl_deliver_voxels(call, &source, job->steps[i].voxel, job->outputs);
    GPCL_TRY(apply_step(call->engine, &source, &job->steps[i]));
  }
  gpcl_points *points = &source.points;
  if (!points->markers)
    GPCL_TRY(GPCL_FILLED_SCRATCH(call->engine, points->count, GPCL_KEPT, &points->markers));
  return gpcl_deliver_marked(call, &source, points->markers, GPCL_KEPT, job->outputs);
}
