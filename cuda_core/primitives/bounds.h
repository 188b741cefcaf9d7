/* The bounding box of a cloud, on any back end. */
#ifndef GPCL_PRIMITIVES_BOUNDS_H
#define GPCL_PRIMITIVES_BOUNDS_H

#include "backend/engine.h"
#include "common/point.h"

/* Bounds the finite points that their markers keep. Waits, and writes `bounds` in host memory. */
gpcl_status gpcl_find_bounds(gpcl_engine *engine, const gpcl_points *points, gpcl_bounds *bounds);

#endif
