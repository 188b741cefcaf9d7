/* The operations of PointNet++. */
#include "ball_query/ball_query.h"
#include "batches.h"
#include "grouping/grouping.h"
#include "rows.h"
#include "sampling/sampling.h"
#include "three_nn/three_nn.h"

static const gpcl_parameter sampling_parameters[] = {
    {"samples", "the samples of all clouds together", GPCL_MEMBER(gpcl_sampling_options, samples),
     .is_required = true},
    {"index_whole_batch", "count indices from the batch's first point",
     GPCL_MEMBER(gpcl_sampling_options, index_whole_batch)},
    {"skip_near_origin", "skip points near the origin, as Pointnet2_PyTorch does",
     GPCL_MEMBER(gpcl_sampling_options, skip_near_origin)},
    {0}};

const gpcl_row gpcl_sample_farthest_row = {
    .about = {.name = "sample_farthest",
              .help = "farthest point sampling",
              GPCL_OPTIONS(gpcl_sampling_options, .samples = 1024)},
    .parameters = sampling_parameters,
    .log_name = "sampling",
    .cost = GPCL_BUCKETING,
    .run = gpcl_run_sampling};

gpcl_status gpcl_sample_farthest(gpcl_context *context, const gpcl_batch *points,
                                 const gpcl_sampling_options *options, gpcl_array *indices) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, points, options);
  gpcl_error *error = &context->error;
  gpcl_sampling_job job = {.options = options, .indices = indices};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_sample_farthest_row), .job = &job};
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(gpcl_add_positions(error, points, "points", GPCL_POINT_SIDE, &job.input, &request));
  const gpcl_batch samples = {.count = options->samples,
                              .clouds = points->clouds,
                              .sizes = options->sizes,
                              .memory = points->memory};
  GPCL_TRY(
      gpcl_add_batch_shape(error, &samples, "samples", GPCL_CENTRE_SIDE, &job.input, &request));
  GPCL_TRY(gpcl_add_words_output(error, indices, samples.count, 1, "indices", 0, &request));
  return gpcl_submit_batch(context, &request, options->workspace,
                           gpcl_sample_farthest_workspace(points->clouds, points->count));
}

static gpcl_status check_ball(gpcl_error *error, const void *given, const gpcl_input *input) {
  (void)input;
  const gpcl_ball_options *options = given;
  if (!(options->radius >= GPCL_MIN_LEAF))
    return GPCL_REFUSE(error, "the radius is %g; it must be at least %g", options->radius,
                       GPCL_MIN_LEAF);
  if (options->nsample == 0)
    return GPCL_REFUSE(error, "nsample is 0; it must be at least 1");
  return GPCL_OK;
}

static const gpcl_parameter ball_parameters[] = {
    {"radius", "the ball's radius", GPCL_MEMBER(gpcl_ball_options, radius), .is_required = true},
    {"nsample", "the slots for each centre", GPCL_MEMBER(gpcl_ball_options, nsample),
     .is_required = true},
    {0}};

const gpcl_row gpcl_ball_query_row = {
    .about = {.name = "ball_query",
              .help = "find the first points within a radius of each centre",
              GPCL_OPTIONS(gpcl_ball_options, .radius = 0.2, .nsample = 32)},
    .parameters = ball_parameters,
    .check = check_ball,
    .log_name = "ball query",
    .cost = GPCL_BUCKETING,
    .run = gpcl_run_ball_query};

gpcl_status gpcl_ball_query(gpcl_context *context, const gpcl_batch *points,
                            const gpcl_batch *centres, const gpcl_ball_options *options,
                            gpcl_array *indices, gpcl_array *counts) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, points, centres, options);
  gpcl_error *error = &context->error;
  gpcl_ball_job job = {.indices = indices, .counts = counts};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_ball_query_row), .job = &job};
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(check_ball(error, options, NULL));
  GPCL_TRY(gpcl_add_positions(error, points, "points", GPCL_POINT_SIDE, &job.input, &request));
  GPCL_TRY(gpcl_add_positions(error, centres, "centres", GPCL_CENTRE_SIDE, &job.input, &request));
  GPCL_TRY(gpcl_add_words_output(error, indices, centres->count, options->nsample, "indices", 0,
                                 &request));
  if (counts)
    GPCL_TRY(gpcl_add_words_output(error, counts, centres->count, 1, "counts", 1, &request));
  job.radius = (float)options->radius;
  job.nsample = (uint32_t)options->nsample;
  return gpcl_submit_batch(context, &request, options->workspace,
                           gpcl_ball_query_workspace(points->clouds, points->count));
}

static gpcl_status check_layout(gpcl_error *error, const void *given, const gpcl_input *input) {
  (void)input;
  const gpcl_group_options *options = given;
  if ((unsigned)options->layout > GPCL_POINTS_FIRST)
    return GPCL_REFUSE(error, "the layout is %d; use GPCL_CHANNELS_FIRST or GPCL_POINTS_FIRST",
                       (int)options->layout);
  return GPCL_OK;
}

static const gpcl_parameter group_parameters[] = {
    {"layout", "the order of the features' axes", GPCL_MEMBER(gpcl_group_options, layout),
     .choices = (const char *const[]){"channels_first", "points_first", NULL}},
    {0}};

/* The checks that grouping, interpolation and their gradients share. Each then adds its own float
 * arrays. */
static gpcl_status add_grouping(gpcl_error *error, const gpcl_batch *features,
                                const gpcl_batch *indices, const gpcl_group_options *options,
                                gpcl_grouping_job *job, gpcl_request *request) {
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(
      gpcl_add_batch_shape(error, features, "features", GPCL_POINT_SIDE, &job->input, request));
  GPCL_TRY(gpcl_add_batch_shape(error, indices, "indices", GPCL_CENTRE_SIDE, &job->input, request));
  GPCL_TRY(gpcl_check_product(error, features->count, features->width, "features"));
  GPCL_TRY(gpcl_check_product(error, indices->count, indices->width, "indices"));
  GPCL_TRY(check_layout(error, options, NULL));
  if (options->layout == GPCL_CHANNELS_FIRST && (features->sizes || indices->sizes))
    return GPCL_REFUSE(error, "a stacked batch needs the layout GPCL_POINTS_FIRST");
  job->layout = options->layout;
  request->points = features->count;
  request->job = job;
  return gpcl_add_batch_data(error, indices, GPCL_CENTRE_SIDE, &job->input, request);
}

const gpcl_row gpcl_group_features_row = {
    .about = {.name = "group_features",
              .help = "copy the features of each centre's points",
              GPCL_OPTIONS(gpcl_group_options, 0)},
    .parameters = group_parameters,
    .check = check_layout,
    .log_name = "grouping",
    .cost = GPCL_ONE_PASS,
    .run = gpcl_run_grouping};

gpcl_status gpcl_group_features(gpcl_context *context, const gpcl_batch *features,
                                const gpcl_batch *indices, const gpcl_group_options *options,
                                gpcl_array *groups) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, features, indices, options);
  gpcl_error *error = &context->error;
  gpcl_grouping_job job = {.result = groups};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_group_features_row)};
  GPCL_TRY(add_grouping(error, features, indices, options, &job, &request));
  GPCL_TRY(gpcl_add_batch_data(error, features, GPCL_POINT_SIDE, &job.input, &request));
  GPCL_TRY(gpcl_add_words_output(error, groups, indices->count * indices->width, features->width,
                                 "groups", 0, &request));
  return gpcl_submit_batch(context, &request, options->workspace,
                           gpcl_group_features_workspace(features->clouds));
}

const gpcl_row gpcl_group_gradient_row = {.about = {.name = "group_gradient",
                                                    .help = "the gradient of group_features",
                                                    GPCL_OPTIONS(gpcl_group_options, 0)},
                                          .parameters = group_parameters,
                                          .check = check_layout,
                                          .log_name = "grouping gradient",
                                          .cost = GPCL_ONE_PASS,
                                          .run = gpcl_run_grouping_gradient};

gpcl_status gpcl_group_gradient(gpcl_context *context, const gpcl_batch *features,
                                const gpcl_batch *indices, const gpcl_group_options *options,
                                const float *of_groups, gpcl_array *of_features) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, features, indices, options);
  gpcl_error *error = &context->error;
  gpcl_grouping_job job = {.of_groups = of_groups, .result = of_features};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_group_gradient_row)};
  GPCL_TRY(add_grouping(error, features, indices, options, &job, &request));
  const size_t slots = indices->count * indices->width;
  GPCL_TRY(gpcl_check_product(error, slots, features->width, "groups"));
  GPCL_TRY(gpcl_add_words_input(error, of_groups, slots * features->width, features->memory,
                                "gradients of the groups", GPCL_POINT_SIDE, &request));
  GPCL_TRY(gpcl_add_words_output(error, of_features, features->count, features->width,
                                 "of_features", 0, &request));
  return gpcl_submit_batch(
      context, &request, options->workspace,
      gpcl_group_gradient_workspace(features->clouds, features->count, slots, features->width));
}

static const gpcl_parameter three_nn_parameters[] = {
    {"index_whole_batch", "count indices from the batch's first point",
     GPCL_MEMBER(gpcl_three_nn_options, index_whole_batch)},
    {0}};

const gpcl_row gpcl_three_nn_row = {
    .about = {.name = "three_nn",
              .help = "find the three nearest known points of each unknown one",
              GPCL_OPTIONS(gpcl_three_nn_options, 0)},
    .parameters = three_nn_parameters,
    .log_name = "three nearest",
    .cost = GPCL_SEARCHING,
    .run = gpcl_run_three_nn};

gpcl_status gpcl_three_nn(gpcl_context *context, const gpcl_batch *unknown, const gpcl_batch *known,
                          const gpcl_three_nn_options *options, gpcl_array *distances,
                          gpcl_array *indices) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, unknown, known, options);
  gpcl_error *error = &context->error;
  gpcl_three_nn_job job = {.distances = distances, .indices = indices};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_three_nn_row), .job = &job};
  GPCL_TRY(gpcl_check_given(error, options, "options"));
  GPCL_TRY(gpcl_add_positions(error, known, "known points", GPCL_POINT_SIDE, &job.input, &request));
  GPCL_TRY(
      gpcl_add_positions(error, unknown, "unknown points", GPCL_CENTRE_SIDE, &job.input, &request));
  GPCL_TRY(gpcl_add_words_output(error, distances, unknown->count, 3, "distances", 0, &request));
  GPCL_TRY(gpcl_add_words_output(error, indices, unknown->count, 3, "indices", 1, &request));
  job.index_whole_batch = options->index_whole_batch;
  return gpcl_submit_batch(context, &request, options->workspace,
                           gpcl_three_nn_workspace(known->clouds, known->count));
}

/* The weights take the place of the indices' sizes among the request's inputs. */
static gpcl_status add_interpolation(gpcl_error *error, const gpcl_batch *features,
                                     const gpcl_batch *indices, const gpcl_group_options *options,
                                     gpcl_grouping_job *job, gpcl_request *request) {
  GPCL_TRY(gpcl_check_given(error, features, "features"));
  GPCL_TRY(gpcl_check_given(error, indices, "indices"));
  if (features->sizes || indices->sizes)
    return GPCL_REFUSE(error, "interpolation takes no sizes; give a stacked batch as one cloud, "
                              "with indices from index_whole_batch");
  GPCL_TRY(add_grouping(error, features, indices, options, job, request));
  if (indices->width != 3)
    return GPCL_REFUSE(error, "the indices have a width of %zu; it must be 3", indices->width);
  GPCL_TRY(gpcl_check_product(error, indices->count, features->width, "interpolated features"));
  return gpcl_add_words_input(error, job->weights, indices->count * indices->width, indices->memory,
                              "weights", GPCL_SIDES + GPCL_CENTRE_SIDE, request);
}

const gpcl_row gpcl_three_interpolate_row = {
    .about = {.name = "three_interpolate",
              .help = "add up the weighted features of three points",
              GPCL_OPTIONS(gpcl_group_options, 0)},
    .parameters = group_parameters,
    .check = check_layout,
    .log_name = "interpolation",
    .cost = GPCL_ONE_PASS,
    .run = gpcl_run_interpolation};

gpcl_status gpcl_three_interpolate(gpcl_context *context, const gpcl_batch *features,
                                   const gpcl_batch *indices, const float *weights,
                                   const gpcl_group_options *options, gpcl_array *interpolated) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, features, indices, options);
  gpcl_error *error = &context->error;
  gpcl_grouping_job job = {.weights = weights, .result = interpolated};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_three_interpolate_row)};
  GPCL_TRY(add_interpolation(error, features, indices, options, &job, &request));
  GPCL_TRY(gpcl_add_batch_data(error, features, GPCL_POINT_SIDE, &job.input, &request));
  GPCL_TRY(gpcl_add_words_output(error, interpolated, indices->count, features->width,
                                 "interpolated", 0, &request));
  return gpcl_submit_batch(context, &request, options->workspace, 0);
}

const gpcl_row gpcl_interpolate_gradient_row = {
    .about = {.name = "interpolate_gradient",
              .help = "the gradient of three_interpolate",
              GPCL_OPTIONS(gpcl_group_options, 0)},
    .parameters = group_parameters,
    .check = check_layout,
    .log_name = "interpolation gradient",
    .cost = GPCL_ONE_PASS,
    .run = gpcl_run_grouping_gradient};

gpcl_status gpcl_interpolate_gradient(gpcl_context *context, const gpcl_batch *features,
                                      const gpcl_batch *indices, const float *weights,
                                      const gpcl_group_options *options,
                                      const float *of_interpolated, gpcl_array *of_features) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_HOLD(context, features, indices, options);
  gpcl_error *error = &context->error;
  gpcl_grouping_job job = {.weights = weights, .of_groups = of_interpolated, .result = of_features};
  gpcl_request request = {GPCL_REQUEST_FROM(gpcl_interpolate_gradient_row)};
  GPCL_TRY(add_interpolation(error, features, indices, options, &job, &request));
  GPCL_TRY(gpcl_add_words_input(error, of_interpolated, indices->count * features->width,
                                features->memory, "gradients of the interpolated features",
                                GPCL_POINT_SIDE, &request));
  GPCL_TRY(gpcl_add_words_output(error, of_features, features->count, features->width,
                                 "of_features", 0, &request));
  return gpcl_submit_batch(context, &request, options->workspace,
                           gpcl_group_gradient_workspace(features->clouds, features->count,
                                                         indices->count * indices->width,
                                                         features->width));
}
