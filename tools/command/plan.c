#include "plan.h"

#include "io/positions.h"
#include "io/view.h"
#include "transform_loss.h"

#include <stdlib.h>
#include <string.h>

void free_plan(filter_plan *plan) {
  while (plan->step_count > 0)
    close_reader(&plan->steps[--plan->step_count].reader);
  gpcl_free_cloud(&plan->surface);
}

bool is_plan_of(const filter_plan *plan, const char *operation_name) {
  return plan->step_count == 1 && is_task_of(&plan->steps[0].reader.task, operation_name);
}

bool read_surface(filter_plan *plan, const gpcl_read_options *options, const char *output) {
  const gpcl_read_options real = for_library(*options);
  return !plan->surface_path || read_input(plan->surface_path, &real, output, &plan->surface);
}

const gpcl_cloud *surface_of(const filter_plan *plan) {
  return plan->surface_path ? &plan->surface.cloud : NULL;
}

size_t count_transforms(const filter_plan *plan) {
  size_t count = 0;
  for (size_t i = 0; i < plan->step_count; i++)
    count += is_task_of(&plan->steps[i].reader.task, "transform");
  return count;
}

/* The command line may name a field in either case; the library wants the cloud's spelling. */
static bool respell_fields(const gpcl_operation *operation, char *options, const gpcl_cloud *cloud,
                           gpcl_io_report *report) {
  const gpcl_parameter *parameter;
  for (size_t i = 0; (parameter = gpcl_get_parameter(operation, i)); i++) {
    if (parameter->type != GPCL_PARAMETER_FIELD)
      continue;
    const char **name = (const char **)(options + parameter->offset);
    const gpcl_field *field;
    if (!*name || !**name)
      continue;
    IO_TRY(io_require_field(cloud, *name, &field, report));
    *name = field->name;
  }
  return true;
}

/* pcl::PassThrough holds its limits as floats, so "0.3" keeps a point at 0.3f. */
static void round_limits_as_pcl(gpcl_limits *limits, const gpcl_cloud *cloud) {
  const gpcl_field *field = *limits->field ? io_find_field(cloud, limits->field) : NULL;
  if (field && field->type == GPCL_FLOAT32) {
    limits->min = io_round_to_float(limits->min);
    limits->max = io_round_to_float(limits->max);
  }
}

static void warn_of_unknown_bytes(const gpcl_task *task, const gpcl_cloud *cloud,
                                  gpcl_io_report *report) {
  if (is_task_of(task, "voxel_grid") &&
      ((const gpcl_voxel_options *)task->options)->policy == GPCL_POLICY_CENTROID)
    io_warn_of_averaged_bytes(cloud, "--policy nearest keeps them whole", report);
}

static bool fit_step(const task_reader *planned, const gpcl_cloud_file *file, fitted_plan *fitted,
                     size_t number, gpcl_io_report *report) {
  gpcl_task *task = &fitted->tasks[number];
  *task = planned->task;
  void *options = malloc(task->options_size + 1);
  task->options = options;
  if (!options)
    return IO_FAIL(report, "out of memory");
  memcpy(options, planned->task.options, task->options_size);
  IO_TRY(respell_fields(task->operation, options, &fitted->cloud, report));
  warn_of_unknown_bytes(task, &fitted->cloud, report);
  if (is_task_of(task, "pass_through"))
    round_limits_as_pcl(options, &fitted->cloud);
  if (is_task_of(task, "segment_plane"))
    ((gpcl_plane_options *)options)->plane = &fitted->planes[number];
  /* pcl::NormalEstimation takes the cloud's sensor origin unless it is given a viewpoint. */
  if (is_task_of(task, "estimate_normals") && !was_given(planned, "--viewpoint"))
    memcpy(((gpcl_normal_options *)options)->viewpoint, file->viewpoint, 3 * sizeof(double));
  return true;
}

static void warn_of_transforms(const filter_plan *plan, const gpcl_cloud *cloud,
                               gpcl_io_report *report) {
  const double *matrices[MOST_STEPS];
  size_t count = 0;
  for (size_t i = 0; i < plan->step_count; i++)
    if (is_task_of(&plan->steps[i].reader.task, "transform"))
      matrices[count++] = plan->steps[i].reader.task.options;
  if (count > 0 && io_find_field(cloud, "normal_x"))
    io_warn(report, "--transform moves x, y and z, and leaves the normals as they are");
  warn_of_transform_loss(cloud, matrices, count, report);
}

bool fit_plan(const filter_plan *plan, const gpcl_cloud_file *file, fitted_plan *fitted,
              gpcl_io_report *report) {
  const gpcl_cloud *cloud = &file->cloud;
  *report = (gpcl_io_report){0};
  *fitted = (fitted_plan){0};
  IO_TRY(io_merge_fields(&plan->merges, cloud, &fitted->cloud, report));
  for (size_t i = 0; i < plan->step_count; i++)
    IO_TRY(fit_step(&plan->steps[i].reader, file, fitted, i, report));
  warn_of_transforms(plan, cloud, report);
  return true;
}

void free_fitted_plan(fitted_plan *fitted) {
  free((void *)fitted->cloud.fields);
  for (size_t i = 0; i < MOST_STEPS; i++)
    free((void *)fitted->tasks[i].options);
}

bool run_steps(gpcl_context *context, const fitted_plan *fitted, size_t step_count,
               gpcl_array *points, gpcl_io_report *report) {
  *points = (gpcl_array){0};
  gpcl_outputs outputs = {.points = points};
  return gpcl_run_filters(context, &fitted->cloud, fitted->tasks, step_count, &outputs) ==
             GPCL_OK ||
         IO_FAIL(report, "%s", gpcl_last_error(context));
}

/* As PCL's setKeepOrganized(): the other fields of a dropped point stay as they are. */
static bool run_steps_in_place(gpcl_context *context, const fitted_plan *fitted, size_t step_count,
                               gpcl_array *points, gpcl_io_report *report) {
  const gpcl_cloud *cloud = &fitted->cloud;
  gpcl_array kept = {0}, indices = {0};
  if (gpcl_run_filters(context, cloud, fitted->tasks, step_count,
                       &(gpcl_outputs){.points = &kept, .indices = &indices}) != GPCL_OK)
    return IO_FAIL(report, "%s", gpcl_last_error(context));
  unsigned char *all = (unsigned char *)cloud->data;
  const gpcl_field *axes[3];
  io_find_axes(cloud, axes);
  for (size_t i = 0; i < cloud->count; i++)
    for (int axis = 0; axis < 3; axis++)
      io_store_double(NAN, axes[axis]->type, all + i * cloud->stride + axes[axis]->offset);
  for (size_t i = 0; i < kept.count; i++)
    memcpy(all + ((const int32_t *)indices.data)[i] * cloud->stride,
           (const char *)kept.data + i * cloud->stride, cloud->stride);
  *points = (gpcl_array){.data = all, .count = cloud->count};
  return true;
}

bool run_plan(gpcl_context *context, const filter_plan *plan, gpcl_cloud_file *input,
              gpcl_cloud_file *output, gpcl_plane planes[MOST_STEPS], gpcl_io_report *report) {
  fitted_plan fitted;
  gpcl_array points = {0};
  bool done = fit_plan(plan, input, &fitted, report) &&
              (plan->keeps_organized ? run_steps_in_place : run_steps)(
                  context, &fitted, plan->step_count, &points, report);
  for (size_t i = 0; i < plan->step_count; i++) {
    planes[i] = fitted.planes[i];
    if (done && is_task_of(&fitted.tasks[i], "segment_plane") && !planes[i].found)
      io_warn(report, "no plane was found");
  }
  free_fitted_plan(&fitted);
  *output = *input;
  output->cloud.data = points.data;
  output->cloud.count = points.count;
  if (!plan->keeps_organized &&
      (count_transforms(plan) < plan->step_count || points.count != input->cloud.count))
    output->height = 1;
  return done;
}
