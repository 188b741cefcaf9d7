/* The voxel filter numbers the buckets. Sorting by those numbers then takes fewer passes than
 * sorting by cell would. */
#include "voxel/buckets.h"

#include "context/deliver.h"
#include "primitives/prefix_sum.h"
#include "primitives/sort.h"
#include "voxel/bucket_kernels.h"
#include "voxel/centroid.h"

typedef struct bucket_summary {
  uint32_t buckets;
  uint32_t in_buckets; /* points */
} bucket_summary;

/* In engine memory. Bucket b has the entries order[begin[b]] to order[end[b] - 1]. */
typedef struct bucket_table {
  uint32_t *order;
  uint32_t *begin;
  uint32_t *end;
  bucket_summary *summary;
} bucket_table;

static gpcl_status fill_by_sorting(gpcl_engine *engine, const uint32_t *bucket_of_point,
                                   uint32_t points, bucket_table *table) {
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(engine, points, &pairs));
  GPCL_TRY(GPCL_LAUNCH(engine, pair_with_bucket, gpcl_exactly(points),
                       .bucket_of_point = bucket_of_point, .buckets = pairs.keys,
                       .entries = pairs.values));
  /* In this many bits GPCL_NONE still comes after every bucket. */
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(points)));
  table->order = pairs.values;
  return GPCL_LAUNCH(engine, find_bucket_range, gpcl_exactly(points + 1), .buckets = pairs.keys,
                     .begin = table->begin, .end = table->end,
                     .in_buckets = &table->summary->in_buckets, .count = points);
}

/* A counting sort. On one CPU thread it takes a quarter of the radix sort's time. */
static gpcl_status fill_by_counting(gpcl_engine *engine, const uint32_t *bucket_of_point,
                                    uint32_t points, bucket_table *table) {
  const uint32_t buckets = table->summary->buckets;
  uint32_t *next; /* for each bucket: its count, then where its next entry goes */
  GPCL_TRY(GPCL_SCRATCH(engine, points + 1, &next));
  GPCL_TRY(GPCL_SCRATCH(engine, points, &table->order));
  memset(next, 0, buckets * sizeof *next);
  for (uint32_t i = 0; i < points; i++)
    if (bucket_of_point[i] != GPCL_NONE)
      next[bucket_of_point[i]]++;
  const gpcl_addends counts = {.values = next, .size = sizeof *next, .count = buckets};
  GPCL_TRY(gpcl_prefix_sum(engine, counts, next));
  memcpy(table->begin, next, buckets * sizeof *next);
  memcpy(table->end, next + 1, buckets * sizeof *next);
  table->summary->in_buckets = next[buckets];
  for (uint32_t i = 0, *order = table->order; i < points; i++)
    if (bucket_of_point[i] != GPCL_NONE)
      order[next[bucket_of_point[i]]++] = i;
  return GPCL_OK;
}

static gpcl_status emit_order_and_ranges(gpcl_call *call, gpcl_source *source,
                                         const uint32_t *bucket_of_point, bucket_summary *summary,
                                         const gpcl_buckets *outputs) {
  gpcl_engine *engine = call->engine;
  const uint32_t points = source->points.count, word = sizeof(uint32_t);
  const gpcl_extent buckets = gpcl_up_to(points, &summary->buckets);
  const gpcl_extent in_buckets = gpcl_up_to(points, &summary->in_buckets);
  bucket_table table = {.summary = summary};
  GPCL_TRY(gpcl_add_result(call, outputs->begin, "begin", word, buckets, &table.begin));
  GPCL_TRY(gpcl_add_result(call, outputs->end, "end", word, buckets, &table.end));
  GPCL_TRY(gpcl_runs_tuned(engine, GPCL_BACKEND_CPU)
               ? fill_by_counting(engine, bucket_of_point, points, &table)
               : fill_by_sorting(engine, bucket_of_point, points, &table));
  uint32_t *count, *order;
  if (outputs->count) {
    GPCL_TRY(gpcl_add_result(call, outputs->count, "count", word, buckets, &count));
    GPCL_TRY(GPCL_LAUNCH(engine, measure_bucket, buckets, .begin = table.begin, .end = table.end,
                         .count = count));
  }
  if (!outputs->order)
    return GPCL_OK;
  GPCL_TRY(gpcl_add_result(call, outputs->order, "order", word, in_buckets, &order));
  return gpcl_entries_to_indices(call, source, table.order, in_buckets, order);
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
