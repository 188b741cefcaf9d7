/* Each thread or group bounds a part of the points, and the host joins the few boxes. */
#include "primitives/bounds.h"

#include "primitives/bounds_cpu.h"
#include "primitives/bounds_group_kernels.h"

typedef struct bounds_job {
  const gpcl_points *points;
  bool tuned;
  gpcl_bounds of_part[GPCL_MOST_PARTS];
} bounds_job;

static void bound_part(void *argument, size_t part, size_t begin, size_t end) {
  bounds_job *job = argument;
  const gpcl_points points = *job->points;
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  uint32_t i = (uint32_t)begin;
  if (job->tuned)
    i = gpcl_cpu_widen_bounds(&points, i, (uint32_t)end, &bounds);
  for (; i < end; i++) {
    gpcl_position position;
    if (gpcl_read_kept_position(points.data, points.markers, &points.layout, i, &position))
      gpcl_widen_bounds(&bounds, &position, &points.layout);
  }
  job->of_part[part] = bounds;
}

static gpcl_status find_on_cpu(gpcl_engine *engine, const gpcl_points *points,
                               gpcl_bounds *bounds) {
  bounds_job job;
  job.points = points;
  job.tuned = !engine->portable;
  const size_t parts = gpcl_count_parts(engine->workers, points->count, GPCL_CPU_GRAIN);
  gpcl_share(engine->workers, points->count, parts, bound_part, &job);
  gpcl_clear_bounds(bounds);
  for (size_t part = 0; part < parts; part++)
    gpcl_join_bounds(bounds, &job.of_part[part]);
  return GPCL_OK;
}

static gpcl_status find_on_gpu(gpcl_engine *engine, const gpcl_points *points,
                               gpcl_bounds *bounds) {
  const gpcl_spans spans = gpcl_cut_into_spans(points->count, GPCL_GROUP_SIZE);
  const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
  gpcl_bounds *of_group, on_host[GPCL_GROUP_SIZE];
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_GROUP_SIZE, &of_group));
  GPCL_TRY(GPCL_LAUNCH_GROUPS(
      engine, bound_span, spans.groups, .points = points->data, .markers = points->markers,
      .of_group = of_group, .layout = points->layout, .count = points->count, .span = spans.size));
  GPCL_TRY(gpcl_read_back_staged(engine, on_host, of_group, spans.groups * sizeof *on_host));
  gpcl_release_scratch(engine, mark);
  gpcl_clear_bounds(bounds);
  for (uint32_t group = 0; group < spans.groups; group++)
    gpcl_join_bounds(bounds, &on_host[group]);
  return GPCL_OK;
}

gpcl_status gpcl_find_bounds(gpcl_engine *engine, const gpcl_points *points, gpcl_bounds *bounds) {
  return gpcl_runs_on_host(engine) ? find_on_cpu(engine, points, bounds)
                                   : find_on_gpu(engine, points, bounds);
}
