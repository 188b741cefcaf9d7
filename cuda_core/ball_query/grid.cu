/* The last two steps of building the hash grid, fused into one launch. Each block gathers one
 * segment's points and finds their bounding box. */
#include "backend/cuda/entry.cuh"
#include "ball_query/cuda_kernels.h"

/* A warp's maximum works on integers, so floats are mapped to words that order as they do. */
GPCL_RULE uint32_t gpcl_ball_order_key(float value) {
  return (uint32_t)gpcl_order_key(gpcl_float_bits(value), sizeof value, GPCL_REAL);
}

GPCL_RULE float gpcl_ball_float_of_key(uint32_t key) {
  return gpcl_as_float(gpcl_real_of_key(key, sizeof key));
}

GPCL_ENTRY(GPCL_BALL_SEGMENT) ball_gather_and_bound(const gpcl_ball_gather_args args) {
  if (!*args.grid_items)
    return;
  const uint32_t i = blockIdx.x * GPCL_BALL_SEGMENT + threadIdx.x;
  const bool is_one_bucket =
      gpcl_ball_segment_is_one_bucket(args.gather.keys, args.gather.count, blockIdx.x);
  if (i < args.gather.count)
    gpcl_batch_gather(i, &args.gather);
  if (!is_one_bucket) {
    if (threadIdx.x == 0)
      args.boxes[blockIdx.x] = gpcl_batch_infinite_box();
    return;
  }
  /* Negating the coordinates for the low faces makes all six reductions maxima. */
  const uint32_t faces = 6, warps = GPCL_BALL_SEGMENT / GPCL_WARP;
  __shared__ uint32_t of_warp[faces][warps];
  const gpcl_batch_point point = args.gather.sorted[i];
  const float outward[faces] = {-point.x, -point.y, -point.z, point.x, point.y, point.z};
  GPCL_UNROLL
  for (uint32_t face = 0; face < faces; face++) {
    const uint32_t farthest = gpcl_warp_max(gpcl_ball_order_key(outward[face]));
    if (GPCL_LANE == 0)
      of_warp[face][threadIdx.x / GPCL_WARP] = farthest;
  }
  __syncthreads();
  if (threadIdx.x > 0)
    return;
  float out[faces];
  GPCL_UNROLL
  for (uint32_t face = 0; face < faces; face++) {
    uint32_t farthest = 0;
    for (uint32_t warp = 0; warp < warps; warp++)
      farthest = max(farthest, of_warp[face][warp]);
    out[face] = gpcl_ball_float_of_key(farthest);
  }
  const gpcl_batch_box box = {{-out[0], -out[1], -out[2], 0}, {out[3], out[4], out[5], 0}};
  args.boxes[blockIdx.x] = box;
}
