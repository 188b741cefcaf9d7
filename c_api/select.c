/* The filters that look at each point alone: crop box, pass through, range and transform. */
#include "select/select.h"

#include "checks.h"
#include "filters.h"

static gpcl_status check_finite(gpcl_error *error, const double *numbers, int count,
                                const char *name) {
  for (int i = 0; numbers && i < count; i++)
    if (!isfinite(numbers[i]))
      return GPCL_REFUSE(error, "%s holds %g; every number must be finite", name, numbers[i]);
  return GPCL_OK;
}

/* ---- Crop box ---- */

static gpcl_status check_box(gpcl_error *error, const void *options, const gpcl_input *input) {
  (void)input;
  const gpcl_box *box = options;
  for (int axis = 0; axis < 3; axis++)
    if (isnan(box->min[axis]) || isnan(box->max[axis]))
      return GPCL_REFUSE(error, "the box's min or max in %c is NaN", 'x' + axis);
  GPCL_TRY(check_finite(error, box->transform, GPCL_MATRIX_SIZE, "the box's transform"));
  GPCL_TRY(check_finite(error, box->translation, 3, "the box's translation"));
  GPCL_TRY(check_finite(error, box->rotation, 3, "the box's rotation"));
  return check_finite(error, box->inverse_rotation, GPCL_MATRIX_SIZE, "the box's inverse_rotation");
}

static gpcl_status apply_box(gpcl_call *call, gpcl_source *source, const void *options,
                             bool is_first) {
  (void)is_first;
  return gpcl_apply_box(call->engine, source, options);
}

static const gpcl_parameter box_parameters[] = {
    {"min", "the low corner, inclusive; -inf is no bound", GPCL_MEMBER(gpcl_box, min),
     .option = "--min", .form = "X,Y,Z"},
    {"max", "the high corner, inclusive; inf is no bound", GPCL_MEMBER(gpcl_box, max),
     .option = "--max", .form = "X,Y,Z"},
    {"translation", "move the box", GPCL_MEMBER(gpcl_box, translation), .option = "--translation",
     .form = "X,Y,Z"},
    {"rotation", "turn the box, in radians", GPCL_MEMBER(gpcl_box, rotation),
     .option = "--rotation", .form = "ROLL,PITCH,YAW"},
    {"inverse_rotation", "a 3 x 4 matrix to use in place of the rotation's inverse",
     GPCL_MEMBER(gpcl_box, inverse_rotation)},
    {"transform", "test points as if moved by a 3 x 4 matrix, row by row",
     GPCL_MEMBER(gpcl_box, transform), .option = "--transform", .form = "MATRIX",
     .notation = GPCL_NOTATION_MATRIX},
    GPCL_NEGATIVE(gpcl_box, negative),
    {0}};

const gpcl_row gpcl_crop_box_row = {
    .about = {.name = "crop_box",
              .help = "keep points between a low and a high corner",
              .is_filter = true,
              GPCL_OPTIONS(gpcl_box, .min = {-INFINITY, -INFINITY, -INFINITY},
                           .max = {INFINITY, INFINITY, INFINITY}),
              .command = "crop",
              .command_help = "Keeps the points inside a box, as pcl::CropBox",
              .step = "--box",
              .step_parameters = 2},
    .parameters = box_parameters,
    .step_complaint = "needs six numbers: the low corner, then the high one",
    .check = check_box,
    .log_name = "crop box",
    .cost = GPCL_ONE_PASS,
    .filter.apply = apply_box};

gpcl_status gpcl_crop_box(gpcl_context *context, const gpcl_cloud *cloud, const gpcl_box *box,
                          const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, box, "the box"));
  return gpcl_submit_filter(context, &gpcl_crop_box_row, cloud, box, outputs);
}

/* ---- Pass through ---- */

static gpcl_status check_limits(gpcl_error *error, const void *options, const gpcl_input *input) {
  return gpcl_check_limits(error, options, input);
}

static void need_limited_field(const gpcl_cloud *cloud, const void *options,
                               const gpcl_outputs *outputs, gpcl_footprint *needed) {
  (void)outputs;
  const gpcl_field *field = gpcl_limited_field(cloud, options);
  if (field)
    gpcl_need_bytes(needed, field->offset, gpcl_type_size(field->type));
}

static gpcl_status apply_limits(gpcl_call *call, gpcl_source *source, const void *options,
                                bool is_first) {
  (void)is_first;
  return gpcl_apply_limits(call->engine, source, options);
}

static const gpcl_parameter limits_parameters[] = {
    {"field", "the field to test", GPCL_MEMBER(gpcl_limits, field), .form = "FIELD"},
    {"min", "its lower limit, inclusive", GPCL_MEMBER(gpcl_limits, min), .form = "MIN"},
    {"max", "its upper limit, inclusive", GPCL_MEMBER(gpcl_limits, max), .form = "MAX"},
    GPCL_NEGATIVE(gpcl_limits, negative),
    {"negative_keeps_limits", "with negative, keep values equal to a limit too",
     GPCL_MEMBER(gpcl_limits, negative_keeps_limits)},
    {"keep_non_finite", "let a NaN pass, and compare infinities as numbers",
     GPCL_MEMBER(gpcl_limits, keep_non_finite)},
    {0}};

const gpcl_row gpcl_pass_through_row = {
    .about = {.name = "pass_through",
              .help = "keep points whose field is in the limits",
              .is_filter = true,
              GPCL_OPTIONS(gpcl_limits, .min = -INFINITY, .max = INFINITY),
              .step = "--pass-through",
              .step_parameters = 3},
    .parameters = limits_parameters,
    .check = check_limits,
    .log_name = "pass through",
    .cost = GPCL_ONE_PASS,
    .filter = {.need_bytes = need_limited_field, .apply = apply_limits}};

gpcl_status gpcl_pass_through(gpcl_context *context, const gpcl_cloud *cloud,
                              const gpcl_limits *limits, const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, limits, "limits"));
  return gpcl_submit_filter(context, &gpcl_pass_through_row, cloud, limits, outputs);
}

/* ---- Range ---- */

static gpcl_status check_range(gpcl_error *error, const void *options, const gpcl_input *input) {
  (void)input;
  const gpcl_range *range = options;
  if (!(range->min >= 0 && range->max >= 0))
    return GPCL_REFUSE(error, "the range is %g to %g; a distance must be 0 or more", range->min,
                       range->max);
  return GPCL_OK;
}

static gpcl_status apply_range(gpcl_call *call, gpcl_source *source, const void *options,
                               bool is_first) {
  (void)is_first;
  return gpcl_apply_range(call->engine, source, options);
}

static const gpcl_parameter range_parameters[] = {
    {"min", "the least distance from the origin", GPCL_MEMBER(gpcl_range, min), .form = "MIN"},
    {"max", "the greatest distance from the origin", GPCL_MEMBER(gpcl_range, max), .form = "MAX"},
    GPCL_NEGATIVE(gpcl_range, negative),
    {0}};

const gpcl_row gpcl_range_row = {.about = {.name = "range",
                                           .help = "keep points at this distance from the origin",
                                           .is_filter = true,
                                           GPCL_OPTIONS(gpcl_range, .max = INFINITY),
                                           .step = "--range",
                                           .step_parameters = 2},
                                 .parameters = range_parameters,
                                 .check = check_range,
                                 .log_name = "range",
                                 .cost = GPCL_ONE_PASS,
                                 .filter.apply = apply_range};

/* ---- Transform ---- */

typedef struct transform_options {
  double matrix[GPCL_MATRIX_SIZE];
} transform_options;

static gpcl_status check_transform(gpcl_error *error, const void *options,
                                   const gpcl_input *input) {
  (void)input;
  return check_finite(error, options, GPCL_MATRIX_SIZE, "the transform");
}

static gpcl_status apply_transform(gpcl_call *call, gpcl_source *source, const void *options,
                                   bool is_first) {
  (void)is_first;
  return gpcl_apply_transform(call->engine, source, options);
}

static const gpcl_parameter transform_parameters[] = {
    {"matrix", "3 x 4, row by row", GPCL_MEMBER(transform_options, matrix), .form = "MATRIX",
     .notation = GPCL_NOTATION_MATRIX},
    {0}};

const gpcl_row gpcl_transform_row = {
    .about = {.name = "transform",
              .help = "move the points by a 3 x 4 matrix, row by row",
              .is_filter = true,
              GPCL_OPTIONS(transform_options, .matrix = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}),
              .step = "--transform",
              .step_parameters = 1},
    .parameters = transform_parameters,
    .check = check_transform,
    .log_name = "transform",
    .cost = GPCL_ONE_PASS,
    .filter = {.apply = apply_transform, .moves_points = true}};
