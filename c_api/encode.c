/* Encoding: the options, checked and turned into the start of a header. */
#include "codec/encode.h"
#include "checks.h"
#include "codec/ordered/frame.h"
#include "rows.h"

static uint8_t role_of(const gpcl_cloud *cloud, const gpcl_field *field) {
  for (uint8_t axis = 0; axis < 3; axis++)
    if (field == gpcl_find_field(cloud, (const char[]){(char)('x' + axis), 0}))
      return axis;
  return gpcl_gpc_is_color(field) ? GPCL_GPC_COLOR_FIELD : GPCL_GPC_PLAIN_FIELD;
}

static gpcl_status check_choices(gpcl_error *error, const gpcl_cloud *cloud,
                                 const gpcl_encode_options *options) {
  if (options->field_count > 0)
    GPCL_TRY(gpcl_check_given(error, options->fields, "the list of fields"));
  for (size_t i = 0; i < options->field_count; i++) {
    const gpcl_field_choice *choice = &options->fields[i];
    GPCL_TRY(gpcl_check_given(error, choice->name, "a listed field's name"));
    const gpcl_field *field = gpcl_find_field(cloud, choice->name);
    if (!field)
      return GPCL_REFUSE(error, "the cloud has no field \"%s\" to keep", choice->name);
    for (size_t before = 0; before < i; before++)
      if (gpcl_find_field(cloud, options->fields[before].name) == field)
        return GPCL_REFUSE(error, "field \"%s\" is listed twice", choice->name);
    if (choice->step == 0)
      continue;
    const uint8_t role = role_of(cloud, field);
    if (role < GPCL_GPC_PLAIN_FIELD)
      return GPCL_REFUSE(error, "field \"%s\" takes the position's step, not one of its own",
                         choice->name);
    const char *needed = gpcl_gpc_refuse_step(field, role, choice->step);
    if (needed)
      return GPCL_REFUSE(error, "the step of field \"%s\" is %g; it must be 0, or %s", choice->name,
                         choice->step, needed);
  }
  return GPCL_OK;
}

static const gpcl_field_choice *find_choice(const gpcl_cloud *cloud, const gpcl_field *field,
                                            const gpcl_encode_options *options) {
  for (size_t i = 0; i < options->field_count; i++)
    if (gpcl_find_field(cloud, options->fields[i].name) == field)
      return &options->fields[i];
  return NULL;
}

static gpcl_status keep_field(gpcl_error *error, const gpcl_field *field, uint8_t role, double step,
                              gpcl_encode_job *job) {
  const size_t number = job->format.header.field_count;
  if (number == GPCL_MAX_FRAME_FIELDS)
    return GPCL_FAIL(error, GPCL_ERROR_LIMIT, "a frame holds at most %d fields; list those to keep",
                     GPCL_MAX_FRAME_FIELDS);
  /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a field with a role has a name. */
  if (strlen(field->name) > GPCL_MAX_FIELD_NAME)
    return GPCL_FAIL(error, GPCL_ERROR_LIMIT, "the name of field \"%.32s...\" is past %d bytes",
                     field->name, GPCL_MAX_FIELD_NAME);
  job->fields[number] = *field;
  if (!gpcl_gpc_add_field(&job->format, *field, role, step))
    return GPCL_FAIL(error, GPCL_ERROR_LIMIT, "the fields to keep add up to more than %zu bytes",
                     GPCL_MAX_STRIDE);
  return GPCL_OK;
}

static gpcl_status keep_fields(gpcl_error *error, const gpcl_cloud *cloud,
                               const gpcl_encode_options *options, gpcl_encode_job *job) {
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    const gpcl_field_choice *choice = find_choice(cloud, field, options);
    const uint8_t role = role_of(cloud, field);
    if (!field->name || !field->name[0] || strcmp(field->name, "_") == 0)
      continue;
    if (role < GPCL_GPC_PLAIN_FIELD)
      GPCL_TRY(keep_field(error, field, role, job->format.header.step, job));
    else if (choice || !options->only_listed)
      GPCL_TRY(keep_field(error, field, role, choice ? choice->step : 0, job));
  }
  job->input.cloud.fields = job->fields;
  job->input.cloud.field_count = job->format.header.field_count;
  return GPCL_OK;
}

static gpcl_voxel_options voxel_grid_of(const gpcl_encode_options *options) {
  const double leaf = options->leaf;
  return (gpcl_voxel_options){.grid.leaf = {leaf, leaf, leaf}, .policy = options->policy};
}

static double step_of(const gpcl_encode_options *options) {
  enum { STEPS_IN_A_LEAF = 10 };
  return options->step != 0 ? options->step : options->leaf / STEPS_IN_A_LEAF;
}

static gpcl_status check_order(gpcl_error *error, const gpcl_encode_options *options,
                               const gpcl_input *input) {
  if (options->leaf != 0 || options->merge)
    return GPCL_REFUSE(error, "a leaf or merging drops points, so the order cannot be kept too");
  if (options->height > GPCL_MAX_POINTS)
    return GPCL_FAIL(error, GPCL_ERROR_LIMIT, "the height is %zu, past the limit of %zu",
                     options->height, GPCL_MAX_POINTS);
  if (input && options->height > 1 && input->count % options->height != 0)
    return GPCL_REFUSE(error, "%u points do not make %zu rows of one width", input->count,
                       options->height);
  return GPCL_OK;
}

static gpcl_status check_encode(gpcl_error *error, const void *given, const gpcl_input *input) {
  const gpcl_encode_options *options = given;
  const gpcl_voxel_options voxel = voxel_grid_of(options);
  if ((unsigned)options->effort > GPCL_EFFORT_BEST)
    return GPCL_REFUSE(error, "the effort is %d, which is no gpcl_effort", (int)options->effort);
  if (options->keep_order)
    GPCL_TRY(check_order(error, options, input));
  if (options->leaf != 0)
    GPCL_TRY(gpcl_check_options(error, &gpcl_voxel_grid_row, &voxel, input));
  const bool is_exact = options->leaf == 0 && options->step == 0;
  if (is_exact && !options->keep_order)
    return GPCL_REFUSE(error, "the step is 0; give a step, or a leaf to take a tenth of, or keep "
                              "the order for exact positions");
  const double step = step_of(options);
  if (!is_exact && !(step >= GPCL_MIN_STEP && step <= GPCL_MAX_STEP))
    return GPCL_REFUSE(error, "the step is %g; it must be from %g to %g", step, GPCL_MIN_STEP,
                       GPCL_MAX_STEP);
  for (size_t i = 0; i < sizeof options->viewpoint / sizeof(double); i++)
    if (!isfinite(options->viewpoint[i]))
      return GPCL_REFUSE(error, "the viewpoint is not finite");
  return input ? check_choices(error, &input->cloud, options) : GPCL_OK;
}

static const gpcl_parameter encode_parameters[] = {
    {"step", "each coordinate comes back within half of this",
     GPCL_MEMBER(gpcl_encode_options, step), .option = "--step", .form = "SIZE"},
    {"leaf", "keep one point for each cell; the step defaults to a tenth",
     GPCL_MEMBER(gpcl_encode_options, leaf), .option = "--leaf", .form = "SIZE",
     .notation = GPCL_NOTATION_NONZERO,
     .complaint = "a leaf is one positive number, as in 0.05, and does not go with --keep-order"},
    GPCL_POLICY(gpcl_encode_options),
    {"merge", "keep one of the points that share a position",
     GPCL_MEMBER(gpcl_encode_options, merge), .option = "--merge"},
    {"viewpoint", "the sensor's position and quaternion",
     GPCL_MEMBER(gpcl_encode_options, viewpoint)},
    {"keep_order", "keep the order, the rows and the invalid points; a step of 0 is then exact",
     GPCL_MEMBER(gpcl_encode_options, keep_order), .option = "--keep-order"},
    {"effort", "fast (the default), or best for a smaller frame",
     GPCL_MEMBER(gpcl_encode_options, effort),
     .choices = (const char *const[]){"fast", "best", NULL}, .option = "--effort", .form = "NAME"},
    {0}};

const gpcl_row gpcl_encode_row = {.about = {.name = "encode",
                                            .help = "compress a cloud into a frame",
                                            GPCL_OPTIONS(gpcl_encode_options, .step = 0.01)},
                                  .parameters = encode_parameters,
                                  .earlier_sizes = {offsetof(gpcl_encode_options, keep_order)},
                                  .check = check_encode,
                                  .log_name = "encoding",
                                  .cost = GPCL_BUCKETING,
                                  .run = gpcl_run_encode};

static gpcl_status plan_encode(gpcl_error *error, const gpcl_cloud *cloud,
                               const gpcl_encode_options *options, gpcl_encode_job *job,
                               gpcl_request *request) {
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(gpcl_check_cloud(error, cloud, true, &job->input, request));
  GPCL_TRY(check_encode(error, options, &job->input));
  job->voxel = voxel_grid_of(options);
  gpcl_frame_header *header = &job->format.header;
  header->leaf = options->leaf;
  header->step = step_of(options);
  header->merged = options->merge;
  header->layout = options->keep_order ? GPCL_FRAME_ORDERED
                   : options->effort == GPCL_EFFORT_BEST
                       ? GPCL_FRAME_BEST_TREE /* or whichever is smaller */
                       : GPCL_FRAME_TREE;
  header->height = options->keep_order ? GPCL_MAX(options->height, (size_t)1) : 1;
  memcpy(header->viewpoint, options->viewpoint, sizeof header->viewpoint);
  return keep_fields(error, cloud, options, job);
}

size_t gpcl_encode_bound(const gpcl_cloud *cloud, const gpcl_encode_options *options) {
  gpcl_error ignored = {{0}, 0};
  gpcl_encode_job job = {0};
  gpcl_request request = {0};
  if (plan_encode(&ignored, cloud, options, &job, &request) != GPCL_OK)
    return 0;
  return (options->keep_order ? gpcl_ordered_bound : gpcl_gpc_bound)(&job.format, job.input.count);
}

gpcl_status gpcl_encode(gpcl_context *context, const gpcl_cloud *cloud,
                        const gpcl_encode_options *options, gpcl_array *frame,
                        gpcl_encode_report *report) {
  GPCL_TRY(gpcl_begin(context));
  gpcl_encode_job job = {.frame = frame, .report = report};
  gpcl_error *error = &context->error;
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_encode_row),
                          .outputs = {{frame, 1, 1, "the frame"}}, .job = &job};
  GPCL_TRY(plan_encode(error, cloud, options, &job, &request));
  GPCL_TRY(gpcl_check_given(error, frame, "the frame"));
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  if (!gpcl_is_host_memory(frame->memory))
    return GPCL_REFUSE(error, "a frame must be in host or pinned memory");
  GPCL_HOLD(context, cloud, options, options->fields, report);
  for (size_t i = 0; i < options->field_count; i++)
    GPCL_HOLD(context, options->fields[i].name);
  return gpcl_dispatch(context, &request);
}
