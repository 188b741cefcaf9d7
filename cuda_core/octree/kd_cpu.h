/* The leaves' k-d trees on the CPU, where each split is a quickselect. */
#ifndef GPCL_OCTREE_KD_CPU_H
#define GPCL_OCTREE_KD_CPU_H

#include "backend/engine.h"
#include "octree/kd_forest.h"

/* Reorders `tree_points`, which lie leaf after leaf, and writes the forest's planes. */
void gpcl_cpu_split_kd_forest(gpcl_engine *engine, const gpcl_kd_forest *forest,
                              uint8_t *tree_points);

#endif
