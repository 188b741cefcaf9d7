/* Sorting points into PCL's order of cells. */
#ifndef GPCL_VOXEL_CELL_SORT_H
#define GPCL_VOXEL_CELL_SORT_H

#include "grid/cell.h"
#include "primitives/sort.h"

/* Sorts these entries, or with NULL all, into the pairs' values. Points in no cell come last.
 * `grid` is in host memory. */
gpcl_status gpcl_sort_by_cell(gpcl_engine *engine, const gpcl_points *points,
                              const gpcl_grid_params *grid, const uint32_t *entries,
                              gpcl_pairs *pairs);

#endif
