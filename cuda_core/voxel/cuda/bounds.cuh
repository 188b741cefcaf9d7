/* The first phase: the cloud's bounding box, from which every block computes the grid parameters.
 */
#ifndef GPCL_VOXEL_CUDA_BOUNDS_CUH
#define GPCL_VOXEL_CUDA_BOUNDS_CUH

#include "voxel/cuda/sweep.cuh"

GPCL_RULE uint64_t gpcl_warp_max_key(uint64_t key, uint32_t size) {
  const uint32_t high = size == 8 ? gpcl_warp_max((uint32_t)(key >> 32)) : 0;
  const bool contends = size == 4 || key >> 32 == high;
  return (uint64_t)high << 32 | gpcl_warp_max(contends ? (uint32_t)key : 0);
}

/* Inverting the keys turns a minimum into a maximum, whose running value can start at zero. */
GPCL_RULE uint64_t gpcl_invert_key(uint64_t key, uint32_t size) {
  return size == 8 ? ~key : ~(uint32_t)key;
}

/* The same bounds as gpcl_widen_bounds() gives, in a quarter of the instructions. */
GPCL_RULE void gpcl_bound_floats(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                 gpcl_bounds *bounds) {
  float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  GPCL_SWEEP (i, args, schedule) {
    gpcl_position position;
    if (!gpcl_sweep_position(args, i, &position))
      continue;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      low[axis] = fminf(low[axis], gpcl_as_float(position.bits[axis]));
      high[axis] = fmaxf(high[axis], gpcl_as_float(position.bits[axis]));
    }
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds->low[axis] = gpcl_order_key(gpcl_float_bits(low[axis]), 4, GPCL_REAL);
    bounds->high[axis] = gpcl_order_key(gpcl_float_bits(high[axis]), 4, GPCL_REAL);
  }
}

GPCL_RULE void gpcl_bound_tile(const gpcl_rank_args *args, const gpcl_schedule *schedule) {
  enum { WARPS = GPCL_RANK_THREADS / GPCL_WARP };
  __shared__ uint64_t of_warp[6][WARPS];
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  if (gpcl_has_doubles(&args->layout)) {
    GPCL_SWEEP (i, args, schedule) {
      gpcl_position position;
      if (gpcl_sweep_position(args, i, &position))
        gpcl_widen_bounds(&bounds, &position, &args->layout);
    }
  } else {
    gpcl_bound_floats(args, schedule, &bounds);
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = args->layout.size[axis];
    const uint64_t low = gpcl_warp_max_key(gpcl_invert_key(bounds.low[axis], size), size);
    const uint64_t high = gpcl_warp_max_key(bounds.high[axis], size);
    if (GPCL_LANE == 0) {
      of_warp[axis][threadIdx.x / GPCL_WARP] = low;
      of_warp[3 + axis][threadIdx.x / GPCL_WARP] = high;
    }
  }
  __syncthreads();
  const uint32_t end = threadIdx.x / GPCL_WARP;
  if (end >= 6)
    return;
  const uint64_t key = gpcl_warp_max_key(of_warp[end][GPCL_LANE % WARPS], 8);
  uint64_t *total = end < 3 ? &args->state->inverted_low[end] : &args->state->high[end - 3];
  if (GPCL_LANE == 0)
    atomicMax((unsigned long long *)total, key);
}

/* Call this once the phase has ended. */
GPCL_RULE void gpcl_fit_shared_grid(const gpcl_rank_args *args, gpcl_grid_params *shared_grid) {
  if (threadIdx.x == 0) {
    gpcl_grid_params grid;
    grid.lattice = args->lattice;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      grid.bounds.low[axis] =
          gpcl_invert_key(args->state->inverted_low[axis], args->layout.size[axis]);
      grid.bounds.high[axis] = args->state->high[axis];
    }
    gpcl_fit_grid(&grid, &args->layout);
    *shared_grid = grid;
  }
  __syncthreads();
}

#endif
