/* Launches whose items are each much work. */
#ifndef GPCL_BACKEND_HEAVY_H
#define GPCL_BACKEND_HEAVY_H

#include "backend/engine.h"

/* `*count` items that each cost as much as `weight` points of a simple pass. The CPU shares a
 * launch among its threads by the extent's bound, so there the bound is raised. */
static inline gpcl_extent gpcl_heavy_items(const gpcl_engine *engine, const uint32_t *count,
                                           uint32_t weight) {
  const uint64_t work = GPCL_MIN((uint64_t)*count * weight, UINT32_MAX);
  return gpcl_runs_on_host(engine) ? (gpcl_extent){(uint32_t)work, count} : gpcl_exactly(*count);
}

#endif
