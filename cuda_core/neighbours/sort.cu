/* The merge sort of sort_kernels.h, through shared memory. Bound by the latency of its binary
 * searches. */
#include "backend/cuda/entry.cuh"
#include "neighbours/cuda_kernels.h"
#include "neighbours/sort_kernels.h"

/* How many of the `count` points of the other run sort before this one. Ties go to the left run.
 * `top` is a power of two above `count` / 2. */
GPCL_RULE uint32_t gpcl_count_before(const gpcl_tree_point *point, bool in_right,
                                     const uint4 *other, uint32_t count, uint32_t top) {
  uint32_t before = 0;
  for (uint32_t step = top; step > 0; step /= 2) {
    if (before + step > count)
      continue;
    const gpcl_tree_point tried =
        gpcl_load_tree_point((const uint8_t *)other, before + step - 1, false);
    const gpcl_tree_point of_right = in_right ? *point : tried, of_left = in_right ? tried : *point;
    before += gpcl_morton_precedes(&of_right, &of_left, false) != in_right ? step : 0;
  }
  return before;
}

/* Gathers the points, and does all the rounds of merging that fit in one block. Ignores
 * `entries`. */
GPCL_ENTRY(GPCL_SORT_TILE) morton_sort_tile(const gpcl_gather_tree_point_args args) {
  __shared__ uint4 tile[GPCL_SORT_TILE];
  const uint32_t i = blockIdx.x * GPCL_SORT_TILE + threadIdx.x;
  gpcl_tree_point point =
      i < args.count ? gpcl_read_tree_point(args.points, args.markers, &args.layout, i, false)
                     : gpcl_invalid_tree_point(GPCL_NONE, false);
  gpcl_store_tree_point((uint8_t *)tile, threadIdx.x, &point, false);
  __syncthreads();
  for (uint32_t run = 1; run < GPCL_SORT_TILE; run *= 2) {
    const uint4 *other = tile + ((threadIdx.x ^ run) & ~(run - 1));
    const uint32_t before = gpcl_count_before(&point, threadIdx.x & run, other, run, run);
    __syncthreads();
    gpcl_store_tree_point((uint8_t *)tile, (threadIdx.x & ~run) + before, &point, false);
    __syncthreads();
    point = gpcl_load_tree_point((uint8_t *)tile, threadIdx.x, false);
  }
  if (i < args.count)
    ((uint4 *)args.tree_points)[i] = tile[threadIdx.x];
}

/* Finds `path->left` by a 32-way search, with one probe for each lane. */
GPCL_RULE void gpcl_warp_search_merge_path(const uint8_t *tree_points, gpcl_merge_path *path) {
  while (path->left < path->most) {
    const uint32_t step = GPCL_DIVIDE_UP(path->most - path->left, GPCL_WARP);
    const uint32_t tried = path->left + GPCL_LANE * step;
    const bool goes_before =
        tried < path->most &&
        !gpcl_right_goes_first(tree_points, path->diagonal - tried - 1, tried, false);
    const uint32_t lanes = __popc(__ballot_sync(GPCL_WHOLE_WARP, goes_before));
    path->most = min(path->most, path->left + lanes * step);
    path->left += lanes ? (lanes - 1) * step + 1 : 0;
  }
}

/* One of the later rounds. Two warps find where the block's outputs begin and end in the left run.
 * The block loads just those inputs, and each thread finds its point's rank among them. */
GPCL_ENTRY(GPCL_MERGE_TILE) morton_merge_tile(const gpcl_morton_merge_args args) {
  __shared__ uint4 tile[GPCL_MERGE_TILE];
  __shared__ uint32_t lefts[2];
  const uint32_t begin = blockIdx.x * GPCL_MERGE_TILE, warp = threadIdx.x / GPCL_WARP;
  const uint32_t size = min(args.count - begin, GPCL_MERGE_TILE);
  gpcl_merge_path path = gpcl_begin_merge_path(&args, begin, warp ? begin + size : begin);
  if (warp < 2) {
    gpcl_warp_search_merge_path(args.from, &path);
    if (GPCL_LANE == 0)
      lefts[warp] = path.left;
  }
  __syncthreads();
  const uint32_t left = lefts[0], right = begin + path.middle - left, from_left = lefts[1] - left;
  const bool in_right = threadIdx.x >= from_left;
  const uint32_t rank = in_right ? threadIdx.x - from_left : threadIdx.x;
  if (threadIdx.x < size)
    tile[threadIdx.x] = ((const uint4 *)args.from)[(in_right ? right : left) + rank];
  __syncthreads();
  if (threadIdx.x >= size)
    return;
  const gpcl_tree_point point = gpcl_load_tree_point((uint8_t *)tile, threadIdx.x, false);
  const uint32_t before =
      gpcl_count_before(&point, in_right, in_right ? tile : tile + from_left,
                        in_right ? from_left : size - from_left, GPCL_MERGE_TILE / 2);
  ((uint4 *)args.to)[begin + rank + before] = tile[threadIdx.x];
}
