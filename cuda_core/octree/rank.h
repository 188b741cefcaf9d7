/* A running count of markers, which are 0 or 1. */
#ifndef GPCL_OCTREE_RANK_H
#define GPCL_OCTREE_RANK_H

#include "backend/engine.h"

/* Fills `count` + 1 ranks: the markers set before each place. Unless `through` is NULL, the marker
 * of place i is markers[through[i]]. */
gpcl_status gpcl_rank_markers(gpcl_engine *engine, const uint8_t *markers, const uint32_t *through,
                              uint32_t count, uint32_t *ranks);

#endif
