/* Sorting points into Morton order. */
#ifndef GPCL_NEIGHBOURS_SORT_H
#define GPCL_NEIGHBOURS_SORT_H

#include "backend/engine.h"
#include "common/point.h"

/* Gives a spot for every point, in scratch, for gpcl_spot_at(). Equal spots keep their order. */
gpcl_status gpcl_sort_spots(gpcl_engine *engine, const gpcl_points *points, const uint8_t **spots);

#endif
