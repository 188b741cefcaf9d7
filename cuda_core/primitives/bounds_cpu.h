/* The bounding box of float positions, in vector instructions. */
#ifndef GPCL_PRIMITIVES_BOUNDS_CPU_H
#define GPCL_PRIMITIVES_BOUNDS_CPU_H

#include "common/point.h"

/* Widens `bounds` by points from `begin` on, and returns the first that it has left out. */
uint32_t gpcl_cpu_widen_bounds(const gpcl_points *points, uint32_t begin, uint32_t end,
                               gpcl_bounds *bounds);

#endif
