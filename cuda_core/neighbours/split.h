/* The CPU's order of spots: that of a balanced k-d tree. It costs the CPU less than a sort, and a
 * search of a lidar scan opens half as many boxes as in Morton order. */
#ifndef GPCL_NEIGHBOURS_SPLIT_H
#define GPCL_NEIGHBOURS_SPLIT_H

#include "backend/engine.h"

/* As gpcl_sort_spots(), if gpcl_runs_on_host(). Every aligned run of 2^n spots, from a leaf up, is
 * a cell of the k-d tree. */
gpcl_status gpcl_split_spots(gpcl_engine *engine, const gpcl_points *points, const uint8_t **spots);

#endif
