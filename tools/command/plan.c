#include "plan.h"

#include "io/view.h"

#include <stdlib.h>
#include <string.h>

void free_plan(filter_plan *plan) {
  while (plan->step_count > 0)
    close_reader(&plan->steps[--plan->step_count].reader);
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
    IO_TRY(require_field(cloud, *name, &field, report));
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

static bool fit_task(const gpcl_task *planned, const gpcl_cloud *cloud, gpcl_task *task,
                     gpcl_io_report *report) {
  void *options = malloc(planned->options_size + 1);
  *task = (gpcl_task){planned->operation, options, planned->options_size};
  if (!options)
    return IO_FAIL(report, "out of memory");
  memcpy(options, planned->options, planned->options_size);
  IO_TRY(respell_fields(task->operation, options, cloud, report));
  if (is_task_of(task, "pass_through"))
    round_limits_as_pcl(options, cloud);
  return true;
}

bool fit_plan(const filter_plan *plan, const gpcl_cloud *cloud, fitted_plan *fitted,
              gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  *fitted = (fitted_plan){0};
  IO_TRY(choose_merges(&plan->merges, cloud, &fitted->cloud, report));
  for (size_t i = 0; i < plan->step_count; i++)
    IO_TRY(fit_task(&plan->steps[i].reader.task, &fitted->cloud, &fitted->tasks[i], report));
  if (count_transforms(plan) > 0 && io_find_field(cloud, "normal_x"))
    io_warn(report, "--transform moves x, y and z, and leaves the normals as they are");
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

bool run_plan(gpcl_context *context, const filter_plan *plan, const gpcl_cloud_file *input,
              gpcl_cloud_file *output, gpcl_io_report *report) {
  fitted_plan fitted;
  gpcl_array points = {0};
  bool done = fit_plan(plan, &input->cloud, &fitted, report) &&
              run_steps(context, &fitted, plan->step_count, &points, report);
  free_fitted_plan(&fitted);
  *output = *input;
  output->cloud.data = points.data;
  output->cloud.count = points.count;
  if (count_transforms(plan) < plan->step_count || points.count != input->cloud.count)
    output->height = 1;
  return done;
}
