/* The CPU's order of spots: that of a balanced k-d tree. It costs the CPU less than a sort, and a
 * search of a lidar scan opens half as many boxes as in Morton order. */
#ifndef GPCL_NEIGHBOURS_SPLIT_H
#define GPCL_NEIGHBOURS_SPLIT_H

#include "backend/engine.h"
#include "common/point.h"

/* As gpcl_sort_spots(), if gpcl_runs_on_host(). Every aligned run of 2^n spots, from a leaf up, is
 * a cell of the k-d tree. */
gpcl_status gpcl_split_spots(gpcl_engine *engine, const gpcl_points *points, const uint8_t **spots);

/* No spot before the middle is above `bits` along `axis`, and none from there on is below. */
typedef struct gpcl_split {
  uint64_t bits;
  uint32_t axis;
} gpcl_split;

/* Parts the spots of [begin, end) at `middle`, across their longest extent. Among equal coordinates
 * the earlier entries go first. */
gpcl_split gpcl_split_cell(uint8_t *spots, size_t begin, size_t middle, size_t end, bool wide);

#endif
