/* The last two steps of building the index, in one launch: a block for each stretch. */
#include "backend/cuda/entry.cuh"
#include "ball_query/cuda_kernels.h"

/* Floats as words in the same order, for which a warp has a maximum. */
GPCL_RULE uint32_t gpcl_ball_order(float value) {
  return (uint32_t)gpcl_order_key(gpcl_float_bits(value), sizeof value, GPCL_REAL);
}

GPCL_RULE float gpcl_ball_unorder(uint32_t key) {
  return gpcl_as_float(gpcl_real_of_key(key, sizeof key));
}

GPCL_ENTRY(GPCL_BALL_STRETCH) ball_arrange_and_bound(const gpcl_ball_arrange_args args) {
  if (!*args.demand)
    return;
  const uint32_t i = blockIdx.x * GPCL_BALL_STRETCH + threadIdx.x;
  const bool filled = gpcl_ball_fills_stretch(args.arrange.keys, args.arrange.count, blockIdx.x);
  if (i < args.arrange.count)
    gpcl_batch_arrange(i, &args.arrange);
  if (!filled) {
    if (threadIdx.x == 0)
      args.boxes[blockIdx.x] = gpcl_site_cube(-INFINITY);
    return;
  }
  const uint32_t faces = 6, warps = GPCL_BALL_STRETCH / GPCL_WARP;
  __shared__ uint32_t of_warp[faces][warps];
  const gpcl_site site = args.arrange.sites[i];
  const float outward[faces] = {-site.x, -site.y, -site.z, site.x, site.y, site.z};
  GPCL_UNROLL
  for (uint32_t face = 0; face < faces; face++) {
    const uint32_t farthest = gpcl_warp_max(gpcl_ball_order(outward[face]));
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
    out[face] = gpcl_ball_unorder(farthest);
  }
  const gpcl_site_box box = {{-out[0], -out[1], -out[2], 0}, {out[3], out[4], out[5], 0}};
  args.boxes[blockIdx.x] = box;
}
