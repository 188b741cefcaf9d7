/* The steps of a voxel filter, one by one. */
#include "bucket/bucket.h"
#include "checks.h"
#include "markers/markers.h"

gpcl_status gpcl_find_grid(gpcl_context *context, const gpcl_cloud *cloud,
                           const gpcl_grid_spec *spec, gpcl_grid *grid, gpcl_memory grid_memory) {
  GPCL_TRY(gpcl_begin(context));
  gpcl_error *error = &context->error;
  gpcl_array result = {.data = grid, .capacity = 1, .memory = grid_memory};
  gpcl_grid_job job = {.spec = spec, .grid = &result};
  gpcl_request request = {.name = "grid params",
                          .workload = GPCL_ONE_PASS,
                          .outputs = {{&result, sizeof *grid, 1, "the grid"}},
                          .run = gpcl_run_find_grid,
                          .job = &job};
  GPCL_TRY(gpcl_check_cloud(error, cloud, true, &job.input, &request));
  GPCL_TRY(gpcl_check_grid_spec(error, spec, &job.input));
  GPCL_TRY(gpcl_check_given(error, grid, "the grid"));
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  return gpcl_dispatch(context, &request);
}

gpcl_status gpcl_hash_buckets(gpcl_context *context, const gpcl_cloud *cloud,
                              const gpcl_grid_spec *spec, const gpcl_buckets *buckets) {
  GPCL_TRY(gpcl_begin(context));
  gpcl_error *error = &context->error;
  GPCL_TRY(gpcl_check_given(error, buckets, "buckets"));
  gpcl_bucket_job job = {.spec = spec, .outputs = buckets};
  gpcl_request request = {
      .name = "bucket hash",
      .workload = GPCL_BUCKETING,
      .outputs = {GPCL_WORDS_OUTPUT(buckets, bucket_of_point), GPCL_WORDS_OUTPUT(buckets, order),
                  GPCL_WORDS_OUTPUT(buckets, begin), GPCL_WORDS_OUTPUT(buckets, end),
                  GPCL_WORDS_OUTPUT(buckets, count)},
      .run = gpcl_run_hash_buckets,
      .job = &job};
  GPCL_TRY(gpcl_check_cloud(error, cloud, true, &job.input, &request));
  GPCL_TRY(gpcl_check_grid_spec(error, spec, &job.input));
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  return gpcl_dispatch(context, &request);
}

gpcl_status gpcl_mark_first_in_bucket(gpcl_context *context, const gpcl_array *bucket_of_point,
                                      gpcl_array *markers) {
  GPCL_TRY(gpcl_begin(context));
  gpcl_error *error = &context->error;
  gpcl_mark_job job = {.markers = markers};
  gpcl_request request = {.name = "marking",
                          .workload = GPCL_ONE_PASS,
                          .outputs = {{markers, 1, 1, "markers"}},
                          .run = gpcl_run_mark_first,
                          .job = &job};
  GPCL_TRY(
      gpcl_check_input_array(error, bucket_of_point, sizeof(int32_t), "bucket_of_point", &request));
  GPCL_TRY(gpcl_check_given(error, markers, "markers"));
  GPCL_TRY(gpcl_check_output_arrays(error, &request));
  job.bucket_of_point = *bucket_of_point;
  request.points = bucket_of_point->count;
  return gpcl_dispatch(context, &request);
}

gpcl_status gpcl_compact(gpcl_context *context, const gpcl_cloud *cloud, const gpcl_array *markers,
                         const gpcl_outputs *outputs) {
  GPCL_TRY(gpcl_begin(context));
  gpcl_error *error = &context->error;
  gpcl_compact_job job = {.outputs = outputs};
  gpcl_request request = {
      .name = "compaction", .workload = GPCL_ONE_PASS, .run = gpcl_run_compact, .job = &job};
  GPCL_TRY(gpcl_check_cloud(error, cloud, false, &job.input, &request));
  GPCL_TRY(gpcl_check_input_array(error, markers, 1, "markers", &request));
  if (markers->count != job.input.count)
    return GPCL_REFUSE(error, "there are %zu markers for %u input points", markers->count,
                       job.input.count);
  GPCL_TRY(gpcl_check_outputs(error, outputs, &job.input, NULL, &request));
  job.markers = *markers;
  return gpcl_dispatch(context, &request);
}
