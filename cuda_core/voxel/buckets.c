/* The voxel filter numbers the buckets. Sorting by those numbers then takes fewer passes than
 * sorting by cell would. */
#include "voxel/buckets.h"

#include "context/deliver.h"
#include "primitives/sort.h"
#include "voxel/bucket_kernels.h"
#include "voxel/centroid.h"

typedef struct bucket_summary {
  uint32_t buckets;
  uint32_t in_buckets; /* points */
} bucket_summary;

static gpcl_status emit_order_and_ranges(gpcl_call *call, gpcl_source *source,
                                         const uint32_t *bucket_of_point, bucket_summary *summary,
                                         const gpcl_buckets *outputs) {
  gpcl_engine *engine = call->engine;
  const uint32_t points = source->points.count;
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(engine, points, &pairs));
  GPCL_TRY(GPCL_LAUNCH(engine, pair_with_bucket, gpcl_exactly(points),
                       .bucket_of_point = bucket_of_point, .buckets = pairs.keys,
                       .entries = pairs.values));
  /* In this many bits GPCL_NONE still comes after every bucket. */
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(points)));

  const gpcl_extent buckets = gpcl_up_to(points, &summary->buckets);
  const gpcl_extent in_buckets = gpcl_up_to(points, &summary->in_buckets);
  uint32_t *begin, *end, *count, *order;
  GPCL_TRY(gpcl_add_result(call, outputs->begin, "begin", sizeof *begin, buckets, &begin));
  GPCL_TRY(gpcl_add_result(call, outputs->end, "end", sizeof *end, buckets, &end));
  GPCL_TRY(GPCL_LAUNCH(engine, find_bucket_range, gpcl_exactly(points + 1), .buckets = pairs.keys,
                       .begin = begin, .end = end, .in_buckets = &summary->in_buckets,
                       .count = points));
  if (outputs->count) {
    GPCL_TRY(gpcl_add_result(call, outputs->count, "count", sizeof *count, buckets, &count));
    GPCL_TRY(
        GPCL_LAUNCH(engine, measure_bucket, buckets, .begin = begin, .end = end, .count = count));
  }
  if (!outputs->order)
    return GPCL_OK;
  GPCL_TRY(gpcl_add_result(call, outputs->order, "order", sizeof *order, in_buckets, &order));
  return gpcl_entries_to_indices(call, source, pairs.values, in_buckets, order);
}

gpcl_status gpcl_run_hash_buckets(gpcl_call *call, const void *argument) {
  const gpcl_bucket_job *job = argument;
  const gpcl_buckets *outputs = job->outputs;
  gpcl_source source;
  bucket_summary *summary;
  GPCL_TRY(gpcl_stage_positions(call, &job->input, &source));
  GPCL_TRY(GPCL_ADD_SUMMARY(call, &summary));
  gpcl_cell_job cells = {.bucket_count = &summary->buckets};
  GPCL_TRY(GPCL_SCRATCH(call->engine, 1, &cells.grid));
  GPCL_TRY(gpcl_add_result(call, outputs->bucket_of_point, "bucket_of_point", sizeof(uint32_t),
                           gpcl_exactly(source.points.count), &cells.bucket_of_point));
  GPCL_TRY(gpcl_group_points(call, &source, &(gpcl_voxel_options){.grid = *job->spec}, cells));
  if (outputs->order || outputs->begin || outputs->end || outputs->count)
    GPCL_TRY(emit_order_and_ranges(call, &source, cells.bucket_of_point, summary, outputs));
  return gpcl_deliver(call);
}
