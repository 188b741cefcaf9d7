/* Ordering the points of each leaf as a k-d tree. */
#ifndef GPCL_OCTREE_KD_H
#define GPCL_OCTREE_KD_H

#include "backend/engine.h"
#include "octree/layout.h"

typedef struct gpcl_kd_forest {
  const gpcl_points *points;
  const uint32_t *entries;    /* of each slot, leaf after leaf. NULL: 0, 1, 2, ... */
  const uint32_t *leaf_ranks; /* see gpcl_kd_root() */
  uint8_t *data;              /* the octree's: its leaves are read, and its splits written */
  gpcl_octree_layout layout;
  uint32_t leaves;
  uint32_t height; /* of the highest tree; 0 leaves the order as it is */
} gpcl_kd_forest;

/* Gives the spot of each slot, in scratch. */
gpcl_status gpcl_grow_kd_forest(gpcl_engine *engine, const gpcl_kd_forest *forest, uint8_t **spots);

/* As gpcl_build_tree(), with all points in the order of one k-d tree. On a GPU that takes longer
 * than Morton's order, and gives tighter boxes. */
gpcl_status gpcl_build_kd_tree(gpcl_engine *engine, const gpcl_points *points, uint8_t *data);

#endif
