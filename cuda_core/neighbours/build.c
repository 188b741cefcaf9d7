#include "neighbours/build.h"

#include "neighbours/cuda_kernels.h"
#include "neighbours/sort.h"
#include "neighbours/split.h"
#include "neighbours/tree_kernels.h"

gpcl_tree_shape gpcl_shape_tree(const gpcl_points *points) {
  gpcl_tree_shape shape = {.count = points->count,
                           .leaves = GPCL_DIVIDE_UP(GPCL_MAX(points->count, 1u), GPCL_FAN),
                           .levels = 1,
                           .wide = gpcl_has_doubles(&points->layout)};
  while (gpcl_nodes_in_level(&shape, shape.levels) > 1)
    shape.levels++;
  return shape;
}

size_t gpcl_tree_bytes(const gpcl_tree_shape *shape) {
  return gpcl_group_offset(shape, 0, gpcl_nodes_in_level(shape, 1), shape->wide);
}

static gpcl_status bound_level(gpcl_engine *engine, const gpcl_bound_tree_node_args *args) {
  const uint32_t lanes = gpcl_nodes_in_level(&args->shape, args->level + 1) * GPCL_FAN;
  if (!gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) || args->shape.wide)
    return gpcl_launch(engine, &gpcl_bound_tree_node_kernel, gpcl_weighted(lanes, GPCL_FAN), args);
  const gpcl_launch_shape shape = {.blocks = lanes / GPCL_SEARCH_WARPS,
                                   .threads = GPCL_SEARCH_THREADS};
  return gpcl_launch_blocks(engine, &gpcl_warp_bound_tree_node_kernel, shape, args);
}

gpcl_status gpcl_fill_tree(gpcl_engine *engine, const uint8_t *spots, gpcl_tree_shape shape,
                           uint8_t *data) {
  GPCL_TRY(GPCL_LAUNCH(engine, fill_tree_slot, gpcl_exactly(shape.leaves * GPCL_FAN),
                       .spots = spots, .tree = data, .shape = shape));
  for (uint32_t level = 0; level < shape.levels; level++)
    GPCL_TRY(bound_level(engine, &(gpcl_bound_tree_node_args){data, shape, level}));
  return GPCL_OK;
}

gpcl_status gpcl_build_tree(gpcl_engine *engine, const gpcl_points *points, uint8_t *data) {
  const uint8_t *spots;
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CPU))
    GPCL_TRY(gpcl_split_spots(engine, points, &spots));
  else
    GPCL_TRY(gpcl_sort_spots(engine, points, &spots));
  return gpcl_fill_tree(engine, spots, gpcl_shape_tree(points), data);
}
