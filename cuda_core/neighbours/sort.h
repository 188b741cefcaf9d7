/* Sorting points into Morton order. */
#ifndef GPCL_NEIGHBOURS_SORT_H
#define GPCL_NEIGHBOURS_SORT_H

#include "backend/engine.h"
#include "common/point.h"

/* Gives every point in scratch, as gpcl_load_tree_point() reads them. The sort is stable. */
gpcl_status gpcl_morton_order(gpcl_engine *engine, const gpcl_points *points,
                              const uint8_t **tree_points);

#endif
