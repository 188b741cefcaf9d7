/* All the steps of kernels.h as the phases of one launch. A scan is so little work that latency
 * bounds it: of launches first, and then of the loads that depend on each other. There is a block
 * for each tile. */
#include "detector/cuda_kernels.h"
#include "voxel/cuda/bitmap.cuh"
#include "voxel/cuda/phases.cuh"

#define GPCL_NO_TOTALS (~(uint64_t)0)

/* The exclusive prefix sums of x and of y across the block. It adds their totals to `*sums`. */
GPCL_RULE uint2 gpcl_add_across_block(uint2 value, uint2 *sums) {
  uint2 before = *sums, total;
  __syncthreads();
  before.x += gpcl_block_prefix_sum(value.x, &total.x);
  __syncthreads();
  before.y += gpcl_block_prefix_sum(value.y, &total.y);
  *sums = make_uint2(sums->x + total.x, sums->y + total.y);
  return before;
}

/* Publishes this tile's totals, and gives the sums of the earlier tiles'. It is safe to wait for
 * those, because their tickets are lower. */
GPCL_RULE uint2 gpcl_exchange_totals(volatile uint64_t *of_tile, uint32_t tile, uint2 totals) {
  if (threadIdx.x == 0)
    of_tile[tile] = (uint64_t)totals.y << 32 | totals.x;
  uint64_t earlier = threadIdx.x < tile ? GPCL_NO_TOTALS : 0;
  while (earlier == GPCL_NO_TOTALS)
    earlier = of_tile[threadIdx.x];
  uint2 sums = {0, 0};
  gpcl_add_across_block(make_uint2((uint32_t)earlier, (uint32_t)(earlier >> 32)), &sums);
  return sums;
}

/* Marks the tile's first points, and turns GPCL_RANKS and GPCL_BEGINS into their prefix sums. */
GPCL_RULE void gpcl_rank_first_points(const gpcl_detector_cuda_args *args, uint32_t tile,
                                      gpcl_tile_span span) {
  const uint32_t count = args->steps.shape.rows[GPCL_POINT_SIDE];
  uint32_t *ranks = gpcl_detector_array(&args->steps, GPCL_RANKS);
  uint32_t *begins = gpcl_detector_array(&args->steps, GPCL_BEGINS);
  uint2 totals = {0, 0};
  for (uint32_t i = span.begin + threadIdx.x; i - threadIdx.x < span.end; i += GPCL_RANK_THREADS) {
    if (i < span.end)
      gpcl_detector_mark_first(i, &args->steps);
    const uint2 marks = i < span.end ? make_uint2(ranks[i], begins[i]) : make_uint2(0, 0);
    const uint2 before = gpcl_add_across_block(marks, &totals);
    if (i < span.end)
      ranks[i] = before.x, begins[i] = before.y;
  }
  const uint2 earlier = gpcl_exchange_totals(args->of_tile, tile, totals);
  GPCL_FOR_ITEMS (i, span) {
    ranks[i] += earlier.x;
    begins[i] += earlier.y;
  }
  if (tile == gridDim.x - 1 && threadIdx.x == 0)
    ranks[count] = earlier.x + totals.x, begins[count] = earlier.y + totals.y;
}

/* The number of voxels is not known until this phase ends, but that of the cells bounds it. */
GPCL_RULE void gpcl_clear_voxels(const gpcl_detector_args *args, const gpcl_schedule *schedule) {
  const uint32_t cells = gpcl_detector_array(args, GPCL_RANKS)[args->shape.rows[GPCL_POINT_SIDE]];
  const gpcl_tile_span words =
      gpcl_share_of(schedule, min(cells, args->most_voxels) * args->max_points *
                                  args->shape.width[GPCL_POINT_SIDE]);
  GPCL_FOR_ITEMS (word, words) {
    args->voxels[word] = 0;
  }
}

GPCL_ENTRY(GPCL_RANK_THREADS, GPCL_RANK_BLOCKS_PER_SM)
detector_all_steps(const gpcl_detector_cuda_args args) {
  const gpcl_detector_args *steps = &args.steps;
  const uint32_t count = steps->shape.rows[GPCL_POINT_SIDE];
  gpcl_schedule schedule = gpcl_join_phases(args.state, gridDim.x);
  while (gpcl_next_tile(&schedule, false)) {
    if (threadIdx.x == 0)
      args.of_tile[gpcl_tile(&schedule)] = GPCL_NO_TOTALS;
    GPCL_FOR_ITEMS (i, gpcl_share_of(&schedule, count)) {
      gpcl_detector_find_key(i, steps);
    }
  }
  while (gpcl_next_tile(&schedule, false)) {
    GPCL_FOR_ITEMS (i, gpcl_share_of(&schedule, count)) {
      gpcl_detector_claim_cell(i, steps);
    }
  }
  while (gpcl_next_tile(&schedule, false))
    gpcl_rank_first_points(&args, gpcl_tile(&schedule), gpcl_share_of(&schedule, count));
  while (gpcl_next_tile(&schedule, false)) {
    if (gpcl_tile(&schedule) == 0 && threadIdx.x == 0)
      gpcl_detector_place_clouds(0, &args.clouds);
    if (steps->voxels)
      gpcl_clear_voxels(steps, &schedule);
    GPCL_FOR_ITEMS (i, gpcl_share_of(&schedule, gpcl_detector_needs_slots(steps) ? count : 0)) {
      gpcl_detector_list_member(i, steps);
    }
  }
  while (gpcl_next_tile(&schedule, true)) {
    GPCL_FOR_ITEMS (i, gpcl_share_of(&schedule, count)) {
      gpcl_detector_write_point(i, steps);
    }
  }
  gpcl_leave_phases(&schedule);
}
