/* Sorting points into Morton order. */
#ifndef GPCL_NEIGHBOURS_SORT_H
#define GPCL_NEIGHBOURS_SORT_H

#include "backend/engine.h"

/* Gives a spot for every point, in scratch, for gpcl_spot_at(). Equal spots keep their order. */
gpcl_status gpcl_sort_spots(gpcl_engine *engine, const gpcl_points *points, const uint8_t **spots);

/* `*count` items that each cost as much as `weight` points of a simple pass. The CPU shares a
 * launch among its threads by the extent's bound, so there the bound is raised. */
static inline gpcl_extent gpcl_heavy_items(const gpcl_engine *engine, const uint32_t *count,
                                           uint32_t weight) {
  const uint64_t work = GPCL_MIN((uint64_t)*count * weight, UINT32_MAX);
  return gpcl_runs_on_host(engine) ? (gpcl_extent){(uint32_t)work, count} : gpcl_exactly(*count);
}

#endif
