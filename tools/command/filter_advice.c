#include "filter_advice.h"

#include <math.h>
#include <string.h>

static const char *doubt_interval(double min, double max) {
  return min <= max ? NULL : "the lower limit is above the upper one";
}

static const char *doubt_limits(const gpcl_limits *limits) {
  return *limits->field ? doubt_interval(limits->min, limits->max)
                        : "limits need a field and two numbers, as in z,-1,3";
}

static const char *doubt_voxel_grid(const gpcl_voxel_options *voxel, bool has_merge_option) {
  for (int axis = 0; axis < 3; axis++)
    if (isinf(voxel->grid.leaf[axis]))
      return "a leaf must be finite and positive";
  if (voxel->limits.negative && !voxel->limits.field)
    return "--negative on a voxel grid needs --limits";
  if (voxel->policy != GPCL_POLICY_CENTROID && has_merge_option)
    return "--vote and --normalize-normals need the centroid policy: the others merge nothing";
  return voxel->limits.field ? doubt_limits(&voxel->limits) : NULL;
}

static const char *doubt_box(const gpcl_box *box) {
  for (int axis = 0; axis < 3; axis++)
    if (box->min[axis] > box->max[axis])
      return "the box's low corner is above its high corner";
  return NULL;
}

static const char *doubt_range(const gpcl_range *range) {
  return doubt_interval(range->min, range->max);
}

static const char *doubt_radius(const gpcl_radius_outlier_options *outliers) {
  return isinf(outliers->radius) ? "a radius must be finite" : NULL;
}

static const char *doubt_multiplier(const gpcl_statistical_outlier_options *outliers) {
  return isinf(outliers->multiplier) ? "a multiplier must be finite" : NULL;
}

static const char *doubt_plane(const gpcl_plane_options *plane, bool has_axis) {
  const double rounding = 1e-3; /* of a unit vector that is written with three digits */
  const double length = hypot(hypot(plane->axis[0], plane->axis[1]), plane->axis[2]);
  if (plane->threshold <= 0 || isinf(plane->threshold))
    return "a threshold must be finite and positive";
  if (plane->probability == 0)
    return "a probability must be above 0";
  if (plane->model == GPCL_PLANE_ANY)
    return has_axis || plane->max_angle != 0 ? "--axis and --max-angle need a --model" : NULL;
  return plane->max_angle > 0 && fabs(length - 1) <= rounding
             ? NULL
             : "a model needs an axis of length 1 and an angle above 0, as in --axis 0,0,1 "
               "--max-angle 0.1";
}

static const char *doubt_clusters(const gpcl_cluster_options *clusters) {
  return clusters->max_size && clusters->min_size > clusters->max_size
             ? "--min-size is above --max-size"
             : NULL;
}

static const char *doubt_normals(const gpcl_normal_options *normals) {
  if (normals->k == 1 || normals->k == 2)
    return "a normal needs at least 3 neighbours";
  return isinf(normals->radius) ? "a radius must be finite" : NULL;
}

static const char *doubt_step(const plan_step *step) {
  const gpcl_task *task = &step->reader.task;
  if (is_task_of(task, "voxel_grid"))
    return doubt_voxel_grid(task->options, step->has_merge_option);
  if (is_task_of(task, "crop_box"))
    return doubt_box(task->options);
  if (is_task_of(task, "pass_through"))
    return doubt_limits(task->options);
  if (is_task_of(task, "remove_radius_outliers"))
    return doubt_radius(task->options);
  if (is_task_of(task, "remove_statistical_outliers"))
    return doubt_multiplier(task->options);
  if (is_task_of(task, "segment_plane"))
    return doubt_plane(task->options, was_given(&step->reader, "--axis"));
  if (is_task_of(task, "find_clusters"))
    return doubt_clusters(task->options);
  if (is_task_of(task, "estimate_normals"))
    return doubt_normals(task->options);
  return is_task_of(task, "range") ? doubt_range(task->options) : NULL;
}

const char *find_likely_mistake(const filter_plan *plan) {
  const char *mistake = NULL;
  for (size_t i = 0; i < plan->step_count && !mistake; i++)
    mistake = plan->keeps_organized && is_task_of(&plan->steps[i].reader.task, "voxel_grid")
                  ? "a voxel grid cannot keep a cloud organised"
                  : doubt_step(&plan->steps[i]);
  return mistake;
}

const char *find_omission(const task_reader *reader) {
  if (is_task_of(&reader->task, "crop_box") && !was_given(reader, "--min") &&
      !was_given(reader, "--max"))
    return "needs a box, as in --min -1,-1,-1 --max 1,1,1";
  return NULL;
}

const char *explain_misplaced(const char *option_name) {
  if (strcmp(option_name, "--translation") == 0 || strcmp(option_name, "--rotation") == 0)
    return "must follow a --box";
  if (strcmp(option_name, "--exclusive") == 0)
    return "must follow --radius-outliers: it is for the radius filter";
  return NULL;
}
