#include "voxel/buckets.h"

#include "context/deliver.h"
#include "grid/grid.h"
#include "voxel/centroid.h"
#include "voxel/cpu/counting_sort.h"

typedef struct bucket_summary {
  uint32_t buckets;
  uint32_t in_cells; /* points */
} bucket_summary;

static bool wants_ranges(const gpcl_buckets *outputs) {
  return outputs->begin || outputs->end || outputs->count;
}

/* The voxel filter's tuned paths find each point's bucket, but do not put the points in order. On
 * the CPU a counting sort can add that cheaply. On a GPU, sorting by cell gives both at once. */
static gpcl_status fill_table(gpcl_call *call, const gpcl_bucket_job *job,
                              const gpcl_source *source, gpcl_bucket_table *table,
                              uint32_t *bucket_of_point) {
  gpcl_engine *engine = call->engine;
  const gpcl_points *points = &source->points;
  const bool needs_order = job->outputs->order || wants_ranges(job->outputs);
  if (needs_order && !gpcl_runs_tuned(engine, GPCL_BACKEND_CPU)) {
    const gpcl_lattice lattice = gpcl_make_lattice(job->spec, &points->layout);
    gpcl_grid_params grid;
    gpcl_pairs pairs;
    GPCL_TRY(gpcl_find_grid_params(engine, points, &lattice, &grid));
    GPCL_TRY(gpcl_make_pairs(engine, points->count, &pairs));
    return gpcl_sort_into_buckets(engine, points, &grid, pairs, table, bucket_of_point);
  }
  gpcl_cell_job cells = {.bucket_of_point = bucket_of_point, .bucket_count = table->bucket_count};
  if (!cells.bucket_of_point)
    GPCL_TRY(GPCL_SCRATCH(engine, points->count, &cells.bucket_of_point));
  GPCL_TRY(GPCL_SCRATCH(engine, 1, &cells.grid));
  GPCL_TRY(gpcl_group_points(call, source, &(gpcl_voxel_options){.grid = *job->spec}, cells));
  return needs_order ? gpcl_count_into_buckets(engine, cells.bucket_of_point, points->count, table)
                     : GPCL_OK;
}

static gpcl_status emit_ranges(gpcl_call *call, const gpcl_bucket_table *table, uint32_t points,
                               const gpcl_buckets *outputs) {
  const gpcl_extent buckets = gpcl_up_to(points, table->bucket_count);
  const uint32_t word = sizeof(uint32_t);
  gpcl_measure_bucket_args args = {
      .begin = table->begin, .bucket_count = table->bucket_count, .in_cells = table->in_cells};
  GPCL_TRY(gpcl_add_result(call, outputs->begin, "begin", word, buckets, &args.begin_copy));
  GPCL_TRY(gpcl_add_result(call, outputs->end, "end", word, buckets, &args.end));
  GPCL_TRY(gpcl_add_result(call, outputs->count, "count", word, buckets, &args.count));
  return gpcl_launch(call->engine, &gpcl_measure_bucket_kernel, buckets, &args);
}

gpcl_status gpcl_run_hash_buckets(gpcl_call *call, const void *argument) {
  const gpcl_bucket_job *job = argument;
  const gpcl_buckets *outputs = job->outputs;
  gpcl_source source;
  bucket_summary *summary;
  uint32_t *bucket_of_point = NULL, *order;
  GPCL_TRY(gpcl_stage_positions(call, &job->input, &source));
  GPCL_TRY(GPCL_ADD_SUMMARY(call, &summary));
  const uint32_t points = source.points.count;
  gpcl_bucket_table table = {.bucket_count = &summary->buckets, .in_cells = &summary->in_cells};
  GPCL_TRY(gpcl_add_exact_words(call, outputs->bucket_of_point, "bucket_of_point", points,
                                &bucket_of_point));
  GPCL_TRY(fill_table(call, job, &source, &table, bucket_of_point));
  if (outputs->order) {
    const gpcl_extent in_cells = gpcl_up_to(points, table.in_cells);
    GPCL_TRY(gpcl_add_result(call, outputs->order, "order", sizeof *order, in_cells, &order));
    GPCL_TRY(gpcl_entries_to_indices(call, &source, table.order, in_cells, order));
  }
  if (wants_ranges(outputs))
    GPCL_TRY(emit_ranges(call, &table, points, outputs));
  return gpcl_deliver(call);
}
