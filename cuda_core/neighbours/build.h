/* Building a search tree. */
#ifndef GPCL_NEIGHBOURS_BUILD_H
#define GPCL_NEIGHBOURS_BUILD_H

#include "backend/engine.h"
#include "neighbours/tree.h"

gpcl_tree_shape gpcl_shape_tree(const gpcl_points *points);

size_t gpcl_tree_bytes(const gpcl_tree_shape *shape);

/* Over spots that are already in their order. */
gpcl_status gpcl_fill_tree(gpcl_engine *engine, const uint8_t *spots, gpcl_tree_shape shape,
                           uint8_t *data);

/* Over the finite points that are still kept. `data` has room for gpcl_tree_bytes(). */
gpcl_status gpcl_build_tree(gpcl_engine *engine, const gpcl_points *points, uint8_t *data);

#endif
