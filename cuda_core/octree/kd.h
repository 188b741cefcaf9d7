/* Ordering the points of each leaf as a k-d tree. */
#ifndef GPCL_OCTREE_KD_H
#define GPCL_OCTREE_KD_H

#include "backend/engine.h"
#include "octree/kd_forest.h"

/* Gives the point in each slot, in scratch. */
gpcl_status gpcl_build_kd_forest(gpcl_engine *engine, const gpcl_kd_forest *forest,
                                 uint8_t **tree_points);

/* As gpcl_build_tree(), but with all points in the order of one k-d tree. On a GPU that is slower
 * to build than Morton order, and gives tighter boxes. */
gpcl_status gpcl_build_kd_tree(gpcl_engine *engine, const gpcl_points *points, uint8_t *data);

#endif
