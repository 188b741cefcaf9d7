/* The portable way to group points: sort them by cell, find where the cell changes, and give each
 * run of points to one thread. */
#include "voxel/cell_sort.h"

#include "primitives/compact.h"
#include "primitives/sort.h"
#include "voxel/cells.h"

typedef struct cell_keys {
  const gpcl_points *points;
  const gpcl_grid_params *grid;
} cell_keys;

static gpcl_status write_cell_keys(gpcl_engine *engine, const void *source, gpcl_key_word word,
                                   const gpcl_pairs *pairs) {
  const cell_keys *keys = source;
  const gpcl_points *points = keys->points;
  return GPCL_LAUNCH(engine, find_key_word, gpcl_exactly(pairs->count), .points = points->data,
                     .markers = points->markers, .order_so_far = word.order, .keys = pairs->keys,
                     .order = pairs->values, .grid = *keys->grid, .layout = points->layout,
                     .part = word.field, .shift = word.shift);
}

gpcl_status gpcl_sort_by_cell(gpcl_engine *engine, const gpcl_points *points,
                              const gpcl_grid_params *grid, const uint32_t *entries,
                              gpcl_pairs *pairs) {
  const cell_keys source = {points, grid};
  gpcl_wide_key key = {.write = write_cell_keys, .source = &source, .fields = grid->parts};
  for (uint32_t part = 0; part < grid->parts; part++)
    key.bits[part] = gpcl_bit_length(grid->part_limit[part]);
  return gpcl_sort_by_key(engine, &key, entries, pairs);
}

gpcl_status gpcl_sort_into_buckets(gpcl_engine *engine, const gpcl_points *points,
                                   const gpcl_grid_params *grid, gpcl_pairs pairs,
                                   gpcl_bucket_table *table, uint32_t *bucket_of_point) {
  if (points->count == 0)
    GPCL_TRY(gpcl_fill(engine, table->in_cells, 0, sizeof *table->in_cells));
  GPCL_TRY(gpcl_sort_by_cell(engine, points, grid, NULL, &pairs));
  table->order = pairs.values;

  /* The sort's spare arrays are free now. */
  uint8_t *starts = (uint8_t *)pairs.spare_keys;
  table->begin = pairs.spare_values;
  const bool keys_are_whole = grid->parts == 1 && grid->part_limit[0] <= UINT32_MAX;
  GPCL_TRY(GPCL_LAUNCH(engine, mark_new_cell, gpcl_exactly(points->count), .points = points->data,
                       .markers = points->markers, .order = table->order,
                       .whole_keys = keys_are_whole ? pairs.keys : NULL, .starts = starts,
                       .in_cells = table->in_cells, .grid = *grid, .layout = points->layout,
                       .count = points->count));
  GPCL_TRY(gpcl_compact_markers(engine, &(gpcl_compaction){.markers = starts,
                                                           .entries = table->begin,
                                                           .entry_count = table->bucket_count,
                                                           .count = points->count,
                                                           .mask = 1}));
  if (!bucket_of_point)
    return GPCL_OK;
  GPCL_TRY(gpcl_fill(engine, bucket_of_point, 0xFF, points->count * sizeof *bucket_of_point));
  return GPCL_LAUNCH(engine, assign_bucket, gpcl_up_to(points->count, table->bucket_count),
                     .order = table->order, .begin = table->begin,
                     .bucket_count = table->bucket_count, .in_cells = table->in_cells,
                     .bucket_of_point = bucket_of_point);
}

gpcl_status gpcl_group_by_sorting(gpcl_engine *engine, const gpcl_cell_job *job,
                                  const gpcl_grid_params *grid, gpcl_pairs pairs) {
  const gpcl_points *points = job->points;
  gpcl_bucket_table table = {.bucket_count = job->bucket_count};
  GPCL_TRY(GPCL_SCRATCH(engine, 1, &table.in_cells));
  GPCL_TRY(gpcl_transfer(engine, GPCL_TO_ENGINE, job->grid, grid, sizeof *grid));
  GPCL_TRY(gpcl_sort_into_buckets(engine, points, grid, pairs, &table, job->bucket_of_point));
  if (!job->plan.centroids)
    return GPCL_OK;
  return GPCL_LAUNCH(engine, merge_bucket, gpcl_up_to(points->count, table.bucket_count),
                     .points = points->data, .order = table.order, .begin = table.begin,
                     .bucket_count = table.bucket_count, .in_cells = table.in_cells,
                     .plan = job->plan, .lattice = *job->lattice, .layout = points->layout);
}
