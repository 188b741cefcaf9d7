#include "settings.h"

#include "known.h"
#include "points.h"

static void print_numbers(FILE *stream, const char *before, const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++)
    fprintf(stream, "%s%.9g", i ? "," : before, round_to_float(numbers[i]));
}

static void print_limits(FILE *stream, const char *name, const gpcl_limits *limits) {
  if (limits->field && limits->field[0])
    fprintf(stream, " %s %s,%.17g,%.17g%s", name, limits->field, limits->min, limits->max,
            limits->negative ? " --negative" : "");
}

static void print_voxel_grid(FILE *stream, const gpcl_verify_call *call) {
  print_numbers(stream, "voxel --leaf ", call->voxel.grid.leaf, 3);
  if (call->filter == GPCL_VERIFY_UNIFORM_SAMPLING)
    fputs(" --policy uniform", stream);
  if (call->voxel.min_points > 1)
    fprintf(stream, " --min-points %u", call->voxel.min_points);
  print_limits(stream, "--limits", &call->voxel.limits);
  for (size_t i = 0; i < call->input.points.field_count; i++) {
    const gpcl_field *field = &call->input.points.fields[i];
    if (field->merge == GPCL_MERGE_LABEL)
      fprintf(stream, " --vote %s", field->name);
    if (field->merge == GPCL_MERGE_NORMAL)
      fputs(" --normalize-normals", stream);
  }
}

static void print_box(FILE *stream, const gpcl_box *box) {
  print_numbers(stream, "crop --min ", box->min, 3);
  print_numbers(stream, " --max ", box->max, 3);
  if (length_of(box->translation) != 0)
    print_numbers(stream, " --translation ", box->translation, 3);
  if (length_of(box->rotation) != 0)
    print_numbers(stream, " --rotation ", box->rotation, 3);
  if (!is_identity(box->transform))
    print_numbers(stream, " --transform ", box->transform, 12);
  fputs(box->negative ? " --negative" : "", stream);
}

static void print_outliers(FILE *stream, const gpcl_verify_call *call) {
  const gpcl_radius_outlier_options *radius = &call->radius_outliers;
  const gpcl_statistical_outlier_options *statistical = &call->statistical_outliers;
  if (call->filter == GPCL_VERIFY_RADIUS_OUTLIERS)
    fprintf(stream, "outliers --radius %.17g --min-neighbours %u%s", radius->radius,
            radius->min_neighbours, radius->strict ? " --exclusive" : "");
  else
    fprintf(stream, "outliers --mean-k %u --std-mul %.17g", statistical->k,
            statistical->multiplier);
  fputs(call->negative ? " --negative" : "", stream);
}

void print_settings(FILE *stream, const gpcl_verify_call *call) {
  if (call->filter == GPCL_VERIFY_CROP_BOX) {
    print_box(stream, &call->box);
  } else if (call->filter == GPCL_VERIFY_PASS_THROUGH) {
    fputs("chain", stream);
    print_limits(stream, "--pass-through", &call->limits);
  } else if (removes_outliers(call)) {
    print_outliers(stream, call);
  } else {
    print_voxel_grid(stream, call);
  }
}
