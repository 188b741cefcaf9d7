/* The boxes of one level of the tree, with a warp for each. Bound by the latency of one load. */
#include "neighbours/cuda_kernels.h"
#include "neighbours/tree_kernels.h"
#include "neighbours/warp.cuh"

GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_bound_tree_node(const gpcl_bound_tree_node_args args) {
  const uint32_t node = gpcl_warp_item();
  const gpcl_tree tree = {args.tree, args.shape};
  gpcl_tree_box box = gpcl_empty_box(false);
  if (node < gpcl_nodes_in_level(&args.shape, args.level))
    box = gpcl_member_box(&tree, args.level, node, GPCL_LANE, false);
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    box.low[axis] = gpcl_warp_min((uint32_t)box.low[axis]);
    box.high[axis] = ~gpcl_warp_min(~(uint32_t)box.high[axis]);
  }
  box.min_entry = gpcl_warp_min(box.min_entry);
  box.point_count = gpcl_warp_sum(box.point_count);
  if (GPCL_LANE == 0)
    gpcl_set_tree_box(&args, node, &box, false);
}
