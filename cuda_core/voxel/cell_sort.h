/* Sorting points into PCL's order of cells. */
#ifndef GPCL_VOXEL_CELL_SORT_H
#define GPCL_VOXEL_CELL_SORT_H

#include "grid/cell.h"
#include "primitives/sort.h"

/* The points of each bucket, side by side. Every pointer is to engine memory. */
typedef struct gpcl_bucket_table {
  uint32_t *order; /* entries by bucket, and within one in input order */
  uint32_t *begin; /* for each bucket, where it starts in `order` */
  uint32_t *bucket_count;
  uint32_t *in_cells; /* how many points are in a bucket, which is where the last one ends */
} gpcl_bucket_table;

/* Writes the table's two counts, points its arrays into `pairs`, which is scratch for every point,
 * and fills `bucket_of_point` unless that is NULL. `grid` is in host memory. */
gpcl_status gpcl_sort_into_buckets(gpcl_engine *engine, const gpcl_points *points,
                                   const gpcl_grid_params *grid, gpcl_pairs pairs,
                                   gpcl_bucket_table *table, uint32_t *bucket_of_point);

/* Sorts these entries, or with NULL all, into the pairs' values. Points in no cell come last.
 * `grid` is in host memory. */
gpcl_status gpcl_sort_by_cell(gpcl_engine *engine, const gpcl_points *points,
                              const gpcl_grid_params *grid, const uint32_t *entries,
                              gpcl_pairs *pairs);

#endif
