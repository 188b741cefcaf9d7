#include "markers/markers.h"

#include "context/bring.h"
#include "context/deliver.h"
#include "context/selection.h"
#include "markers/kernels.h"

gpcl_status gpcl_find_best(gpcl_engine *engine, const uint32_t *bucket_of_point,
                           const uint32_t *scores, uint32_t count, uint32_t *best) {
  GPCL_TRY(gpcl_fill(engine, best, 0xFF, count * sizeof *best));
  return GPCL_LAUNCH(engine, lower_best, gpcl_exactly(count), .bucket_of_point = bucket_of_point,
                     .scores = scores, .best = best);
}

gpcl_status gpcl_keep_best(gpcl_engine *engine, const uint32_t *bucket_of_point,
                           const uint32_t *scores, uint32_t count, uint32_t *best,
                           uint32_t *contenders) {
  GPCL_TRY(gpcl_find_best(engine, bucket_of_point, scores, count, best));
  return GPCL_LAUNCH(engine, drop_beaten, gpcl_exactly(count), .bucket_of_point = bucket_of_point,
                     .scores = scores, .best = best, .contenders = contenders);
}

static gpcl_status check_buckets(gpcl_call *call, const uint32_t *bucket_of_point, uint32_t count) {
  uint32_t *first_bad, position;
  GPCL_TRY(GPCL_FILLED_SCRATCH(call->engine, 1, 0xFF, &first_bad));
  GPCL_TRY(GPCL_LAUNCH(call->engine, check_bucket, gpcl_exactly(count),
                       .bucket_of_point = bucket_of_point, .first_bad = first_bad, .count = count));
  GPCL_TRY(gpcl_read_back(call->engine, &position, first_bad, sizeof position));
  if (position != GPCL_NONE)
    return GPCL_FAIL(call->error, GPCL_ERROR_ARGUMENT,
                     "bucket_of_point[%u] is out of range: a bucket is -1, or less than %u",
                     position, count);
  return GPCL_OK;
}

gpcl_status gpcl_run_mark_first(gpcl_call *call, const void *argument) {
  const gpcl_mark_job *job = argument;
  const uint32_t count = (uint32_t)job->bucket_of_point.count, *bucket_of_point;
  GPCL_TRY(gpcl_bring_to_engine(call, job->bucket_of_point.data, count * sizeof(uint32_t),
                                job->bucket_of_point.memory, &bucket_of_point));
  GPCL_TRY(check_buckets(call, bucket_of_point, count));
  uint32_t *first;
  uint8_t *markers;
  GPCL_TRY(GPCL_SCRATCH(call->engine, count, &first));
  GPCL_TRY(gpcl_find_best(call->engine, bucket_of_point, NULL, count, first));
  GPCL_TRY(gpcl_add_result(call, job->markers, "markers", 1, gpcl_exactly(count), &markers));
  GPCL_TRY(GPCL_LAUNCH(call->engine, mark_winner, gpcl_exactly(count),
                       .bucket_of_point = bucket_of_point, .winners = first, .markers = markers));
  return gpcl_deliver(call);
}

gpcl_status gpcl_run_compact(gpcl_call *call, const void *argument) {
  const gpcl_compact_job *job = argument;
  const gpcl_footprint needed = {.whole = gpcl_wants_points_on_device(job->outputs)};
  gpcl_source source;
  const uint8_t *markers;
  GPCL_TRY(gpcl_stage(call, &job->input, needed, &source));
  GPCL_TRY(gpcl_bring_to_engine(call, job->markers.data, job->markers.count, job->markers.memory,
                                &markers));
  return gpcl_deliver_marked(call, &source, markers, UINT8_MAX, job->outputs);
}
