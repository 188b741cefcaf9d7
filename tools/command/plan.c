#include "plan.h"

#include "io/report.h"
#include "io/view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool require_field(const gpcl_cloud *cloud, const char *name, const gpcl_field **field,
                          gpcl_io_report *report) {
  *field = io_find_field(cloud, name);
  if (*field)
    return true;
  io_set_error(report, "no field '%s'; it has", name);
  for (size_t i = 0; i < cloud->field_count; i++) {
    size_t used = strlen(report->error);
    snprintf(report->error + used, sizeof report->error - used, " %s", cloud->fields[i].name);
  }
  return false;
}

static bool make_limits(const plan_step *step, const gpcl_cloud *cloud, gpcl_limits *limits,
                        gpcl_io_report *report) {
  const gpcl_field *field;
  IO_TRY(require_field(cloud, step->field, &field, report));
  /* The two PCL filters differ at the limits and on NaN; each is followed. */
  bool as_voxel_grid = step->kind == VOXEL;
  bool as_floats = !as_voxel_grid && field->type == GPCL_FLOAT32;
  *limits = (gpcl_limits){.field = field->name,
                          .min = as_floats ? io_round_to_float(step->limits[0]) : step->limits[0],
                          .max = as_floats ? io_round_to_float(step->limits[1]) : step->limits[1],
                          .negative = step->negative,
                          .negative_keeps_limits = as_voxel_grid,
                          .keep_non_finite = as_voxel_grid};
  return true;
}

static void make_outlier_step(const plan_step *planned, step_settings *settings, gpcl_step *step) {
  const outlier_settings *outliers = &planned->outliers;
  if (outliers->radius > 0) {
    settings->radius_outliers = (gpcl_radius_outlier_options){
        outliers->radius, outliers->min_neighbours, outliers->exclusive, planned->negative};
    step->radius_outliers = &settings->radius_outliers;
  } else {
    settings->statistical_outliers = (gpcl_statistical_outlier_options){
        .k = outliers->mean_k, .multiplier = outliers->multiplier, .negative = planned->negative};
    step->statistical_outliers = &settings->statistical_outliers;
  }
}

static bool make_step(const plan_step *planned, const gpcl_cloud *cloud, step_settings *settings,
                      gpcl_step *step, gpcl_io_report *report) {
  switch (planned->kind) {
  case TRANSFORM:
    step->transform = planned->matrix;
    if (io_find_field(cloud, "normal_x") && !report->warning[0])
      io_warn(report, "--transform moves x, y and z, and leaves the normals as they are");
    return true;
  case RANGE:
    settings->range = (gpcl_range){planned->limits[0], planned->limits[1], planned->negative};
    step->range = &settings->range;
    return true;
  case BOX:
    settings->box = planned->box;
    settings->box.transform = planned->has_matrix ? planned->matrix : NULL;
    settings->box.negative = planned->negative;
    step->box = &settings->box;
    return true;
  case PASS_THROUGH:
    step->limits = &settings->limits;
    return make_limits(planned, cloud, &settings->limits, report);
  case OUTLIERS:
    make_outlier_step(planned, settings, step);
    return true;
  default:
    settings->voxel = planned->voxel;
    step->voxel = &settings->voxel;
    return !planned->field[0] || make_limits(planned, cloud, &settings->voxel.limits, report);
  }
}

static bool vote_on(const char *name, const gpcl_cloud *cloud, gpcl_field *fields,
                    gpcl_io_report *report) {
  const gpcl_field *label;
  IO_TRY(require_field(cloud, name, &label, report));
  const io_type_info *type = io_describe_type(label->type);
  if (type->kind == 'F' || type->size > sizeof(uint32_t) || io_element_count(label) > 1)
    return IO_FAIL(report, "--vote needs one integer of up to 4 bytes; '%s' is %zu of %s",
                   label->name, io_element_count(label), type->name);
  fields[label - cloud->fields].merge = GPCL_MERGE_LABEL;
  return true;
}

/* The library takes a normal as one field of three floats. The three stay, for limits on them. */
static bool add_normal(gpcl_cloud *cloud, gpcl_field *fields, gpcl_io_report *report) {
  static const char *const names[] = {"normal_x", "normal_y", "normal_z"};
  const gpcl_field *parts[3];
  for (int axis = 0; axis < 3; axis++) {
    IO_TRY(require_field(cloud, names[axis], &parts[axis], report));
    if (parts[axis]->type != GPCL_FLOAT32 ||
        parts[axis]->offset != parts[0]->offset + axis * sizeof(float))
      return IO_FAIL(report, "--normalize-normals needs normal_x, normal_y and normal_z as "
                             "adjacent float32 fields");
    fields[parts[axis] - cloud->fields].merge = GPCL_MERGE_NONE;
  }
  fields[cloud->field_count++] =
      (gpcl_field){"normal", parts[0]->offset, GPCL_FLOAT32, 3, GPCL_MERGE_NORMAL};
  return true;
}

/* Gives the cloud `fields`, which has room for one more than it has now. */
static bool choose_merges(const filter_plan *plan, gpcl_cloud *cloud, gpcl_field *fields,
                          gpcl_io_report *report) {
  for (size_t i = 0; i < cloud->field_count; i++) {
    fields[i] = cloud->fields[i];
    fields[i].merge = io_is_padding(&fields[i]) ? GPCL_MERGE_NONE
                      : io_is_color(&fields[i]) ? GPCL_MERGE_COLOR
                                                : GPCL_MERGE_MEAN;
  }
  cloud->fields = fields;
  for (size_t i = 0; i < plan->vote_count; i++)
    IO_TRY(vote_on(plan->votes[i], cloud, fields, report));
  return !plan->normalize_normals || add_normal(cloud, fields, report);
}

bool fit_plan(const filter_plan *plan, const gpcl_cloud *cloud, fitted_plan *fitted,
              gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  *fitted = (fitted_plan){0};
  gpcl_field *fields = calloc(cloud->field_count + 1, sizeof *fields);
  if (!fields)
    return IO_FAIL(report, "out of memory");
  fitted->cloud = *cloud;
  IO_TRY(choose_merges(plan, &fitted->cloud, fields, report));
  for (size_t i = 0; i < plan->step_count; i++)
    IO_TRY(make_step(&plan->steps[i], &fitted->cloud, &fitted->settings[i], &fitted->steps[i],
                     report));
  return true;
}

void free_fitted_plan(fitted_plan *fitted) {
  free((void *)fitted->cloud.fields);
}

bool run_steps(gpcl_context *context, const fitted_plan *fitted, size_t step_count,
               gpcl_array *points, gpcl_io_report *report) {
  *points = (gpcl_array){0};
  gpcl_outputs outputs = {.points = points};
  return gpcl_run_chain(context, &fitted->cloud, fitted->steps, step_count, &outputs) == GPCL_OK ||
         IO_FAIL(report, "%s", gpcl_last_error(context));
}

static bool only_transforms(const filter_plan *plan) {
  for (size_t i = 0; i < plan->step_count; i++)
    if (plan->steps[i].kind != TRANSFORM)
      return false;
  return true;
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
  if (!only_transforms(plan) || points.count != input->cloud.count)
    output->height = 1;
  return done;
}
