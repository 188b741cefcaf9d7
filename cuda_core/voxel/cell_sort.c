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

gpcl_status gpcl_group_by_sorting(gpcl_engine *engine, const gpcl_cell_job *job,
                                  const gpcl_grid_params *grid, gpcl_pairs pairs) {
  const gpcl_points *points = job->points;
  uint32_t *in_cells;
  GPCL_TRY(GPCL_SCRATCH(engine, 1, &in_cells));
  GPCL_TRY(gpcl_transfer(engine, GPCL_TO_ENGINE, job->grid, grid, sizeof *grid));
  GPCL_TRY(gpcl_sort_by_cell(engine, points, grid, NULL, &pairs));

  /* The sort's spare arrays are free now. */
  uint8_t *starts = (uint8_t *)pairs.spare_keys;
  uint32_t *begin = pairs.spare_values;
  const bool keys_are_whole = grid->parts == 1 && grid->part_limit[0] <= UINT32_MAX;
  GPCL_TRY(GPCL_LAUNCH(engine, mark_new_cell, gpcl_exactly(points->count), .points = points->data,
                       .markers = points->markers, .order = pairs.values,
                       .whole_keys = keys_are_whole ? pairs.keys : NULL, .starts = starts,
                       .in_cells = in_cells, .grid = *grid, .layout = points->layout,
                       .count = points->count));
  GPCL_TRY(gpcl_compact_markers(engine, &(gpcl_compaction){.markers = starts,
                                                           .entries = begin,
                                                           .entry_count = job->bucket_count,
                                                           .count = points->count,
                                                           .mask = 1}));

  const gpcl_extent buckets = gpcl_up_to(points->count, job->bucket_count);
  if (job->bucket_of_point) {
    GPCL_TRY(gpcl_fill(engine, job->bucket_of_point, 0xFF, points->count * sizeof(uint32_t)));
    GPCL_TRY(GPCL_LAUNCH(engine, assign_bucket, buckets, .order = pairs.values, .begin = begin,
                         .bucket_count = job->bucket_count, .in_cells = in_cells,
                         .bucket_of_point = job->bucket_of_point));
  }
  if (!job->plan.centroids)
    return GPCL_OK;
  return GPCL_LAUNCH(engine, merge_bucket, buckets, .points = points->data, .order = pairs.values,
                     .begin = begin, .bucket_count = job->bucket_count, .in_cells = in_cells,
                     .plan = job->plan, .lattice = *job->lattice, .layout = points->layout);
}
