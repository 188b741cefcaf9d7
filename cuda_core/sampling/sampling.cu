/* Farthest point sampling on CUDA, with one block for each cloud. Each sample depends on the one
 * before, so these kernels are bound by latency, and by the instructions that every warp issues for
 * each sample. No block waits for another. */
#include "backend/cuda/entry.cuh"
#include "sampling/cuda_kernels.h"

/* A 64-bit minimum, as two 32-bit reductions: the largest distance, then its lowest row. */
GPCL_RULE uint64_t gpcl_sampling_best_in_warp(uint64_t candidate) {
  const uint32_t mine = gpcl_sampling_distance_of(candidate), most = gpcl_warp_max(mine);
  return gpcl_sampling_candidate(most, ~gpcl_warp_max(mine == most ? ~(uint32_t)candidate : 0));
}

/* Successive iterations use alternate buffers, so that a fast warp cannot overwrite what a slow one
 * has yet to read. That saves a second barrier. */
GPCL_RULE uint64_t gpcl_sampling_best_in_block(uint64_t candidate, uint32_t iteration) {
  __shared__ uint64_t of_warp[2][GPCL_WARP];
  const uint64_t best = gpcl_sampling_best_in_warp(candidate);
  if (GPCL_LANE == 0)
    of_warp[iteration % 2][threadIdx.x / GPCL_WARP] = best;
  __syncthreads();
  return gpcl_sampling_best_in_warp(GPCL_LANE < blockDim.x / GPCL_WARP
                                        ? of_warp[iteration % 2][GPCL_LANE]
                                        : GPCL_SAMPLING_NO_CANDIDATE);
}

GPCL_ENTRY(GPCL_SAMPLING_MOST_THREADS) sampling_in_registers(const gpcl_sampling_args args) {
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(&args, blockIdx.x);
  const uint32_t first = plan.rows.begin + threadIdx.x * GPCL_SAMPLING_POINTS_PER_THREAD;
  gpcl_batch_point sorted[GPCL_SAMPLING_POINTS_PER_THREAD];
  uint32_t min_distance[GPCL_SAMPLING_POINTS_PER_THREAD];
  uint64_t candidate = GPCL_SAMPLING_NO_CANDIDATE;
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_SAMPLING_POINTS_PER_THREAD; i++) {
    const bool exists = first + i < plan.rows.end;
    sorted[i] = gpcl_sampling_point_at(&args, exists ? first + i : GPCL_NONE);
    min_distance[i] =
        exists ? gpcl_sampling_initial_distance(&args, sorted[i]) : GPCL_SAMPLING_EXCLUDED;
    if (exists && gpcl_batch_is_finite(sorted[i]))
      candidate =
          GPCL_MIN(candidate, gpcl_sampling_candidate(GPCL_SAMPLING_INFINITELY_FAR, first + i));
  }
  uint32_t row = GPCL_NONE;
  for (uint32_t sample = plan.samples.begin; sample < plan.samples.end; sample++) {
    row = gpcl_sampling_next_row(gpcl_sampling_best_in_block(candidate, sample), row);
    const gpcl_batch_point taken = gpcl_sampling_point_at(&args, row);
    if (threadIdx.x == 0)
      gpcl_sampling_record(&args, &plan, sample, row);
    uint32_t most = GPCL_SAMPLING_EXCLUDED, farthest = 0;
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_SAMPLING_POINTS_PER_THREAD; i++) {
      min_distance[i] = gpcl_sampling_update_distance(min_distance[i], sorted[i], taken);
      farthest = min_distance[i] > most ? i : farthest;
      most = max(min_distance[i], most);
    }
    candidate = gpcl_sampling_candidate(most, first + farthest);
  }
}

#define GPCL_SAMPLING_MOST_ROUNDS 4u

/* The warp updates one tile for a new sample, `rounds` * 32 points at a time. Returns the tile's
 * best candidate, and stores that point in `*farthest`. */
GPCL_RULE uint64_t gpcl_sampling_visit_by_warp(const gpcl_sampling_args *args,
                                               gpcl_batch_range range, gpcl_batch_point sample,
                                               uint32_t rounds, gpcl_batch_point *farthest) {
  uint64_t mine = GPCL_SAMPLING_NO_CANDIDATE;
  gpcl_batch_point best_point = sample;
  _Pragma("unroll 1") for (uint32_t first = range.begin + GPCL_LANE; first < range.end;
                           first += rounds * GPCL_WARP) {
    const gpcl_batch_point *sorted = args->sorted + first;
    uint32_t *min_distance = args->min_distance + first, before[GPCL_SAMPLING_MOST_ROUNDS];
    gpcl_batch_point loaded[GPCL_SAMPLING_MOST_ROUNDS];
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const bool exists = first + round * GPCL_WARP < range.end;
      const gpcl_batch_point none = {0, 0, 0, GPCL_NONE};
      loaded[round] = exists ? sorted[round * GPCL_WARP] : none;
      before[round] = exists ? min_distance[round * GPCL_WARP] : GPCL_SAMPLING_EXCLUDED;
    }
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const uint32_t after = gpcl_sampling_update_distance(before[round], loaded[round], sample);
      if (after != before[round])
        min_distance[round * GPCL_WARP] = after;
      const uint64_t candidate = gpcl_sampling_candidate(after, loaded[round].row);
      if (candidate < mine) {
        mine = candidate;
        best_point = loaded[round];
      }
    }
  }
  const uint64_t best = gpcl_sampling_best_in_warp(mine);
  if (mine == best)
    *farthest = best_point;
  return best;
}

/* The block's shared memory. Each candidate's position is kept with it, so that the next sample
 * need not be loaded from global memory. */
typedef struct gpcl_sampling_shared {
  /* Indexed by the thread that owns the tile. */
  gpcl_batch_point farthest_of_tile[GPCL_SAMPLING_MOST_TILES];
  gpcl_batch_point farthest_of_warp[GPCL_WARP];
  uint64_t candidate_of_warp[GPCL_WARP];
  gpcl_batch_point sample;
} gpcl_sampling_shared;

/* Publishes the best candidate of the warp's tiles. */
GPCL_RULE void gpcl_sampling_publish(gpcl_sampling_shared *shared, uint64_t candidate) {
  __syncwarp();
  const gpcl_batch_point farthest = shared->farthest_of_tile[threadIdx.x];
  if (candidate == gpcl_sampling_best_in_warp(candidate) &&
      candidate != GPCL_SAMPLING_NO_CANDIDATE) {
    shared->candidate_of_warp[threadIdx.x / GPCL_WARP] = candidate;
    shared->farthest_of_warp[threadIdx.x / GPCL_WARP] = farthest;
  }
}

/* One warp picks the next sample. If there is no candidate, the last sample stays. */
GPCL_RULE void gpcl_sampling_pick(gpcl_sampling_shared *shared) {
  const uint64_t candidate = shared->candidate_of_warp[GPCL_LANE];
  const gpcl_batch_point farthest = shared->farthest_of_warp[GPCL_LANE];
  if (candidate == gpcl_sampling_best_in_warp(candidate) && candidate != GPCL_SAMPLING_NO_CANDIDATE)
    shared->sample = farthest;
}

/* Each thread owns one tile. A sample tends to change consecutive tiles, so those go to different
 * warps, which visit them in parallel. */
GPCL_ENTRY(GPCL_SAMPLING_MOST_TILES) sampling_by_tiles(const gpcl_sampling_args args) {
  __shared__ gpcl_sampling_shared shared;
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(&args, blockIdx.x);
  const uint32_t warp = threadIdx.x / GPCL_WARP, warps = blockDim.x / GPCL_WARP;
  gpcl_sampling_tile tile = {gpcl_batch_empty_box(), GPCL_SAMPLING_NO_CANDIDATE};
  if (GPCL_LANE * warps + warp < plan.tiles)
    tile = args.tiles[plan.first_tile + GPCL_LANE * warps + warp];
  shared.farthest_of_tile[threadIdx.x] = gpcl_sampling_point_at(&args, (uint32_t)tile.candidate);
  if (warp == 0)
    shared.candidate_of_warp[GPCL_LANE] = GPCL_SAMPLING_NO_CANDIDATE;
  if (threadIdx.x == 0)
    shared.sample = gpcl_sampling_point_at(&args, args.clouds[blockIdx.x].first_finite);
  __syncthreads();
  gpcl_sampling_publish(&shared, tile.candidate);
  __syncwarp();
  for (uint32_t number = plan.samples.begin; number < plan.samples.end; number++) {
    const gpcl_batch_point sample = shared.sample;
    uint32_t lanes =
        __ballot_sync(GPCL_WHOLE_WARP, gpcl_sampling_may_change(sample, tile.box, tile.candidate));
    if (lanes) {
      for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = __ffs(lanes) - 1;
        const gpcl_batch_range range = gpcl_sampling_tile_range(&plan, lane * warps + warp);
        gpcl_batch_point *farthest = &shared.farthest_of_tile[warp * GPCL_WARP + lane];
        const uint64_t candidate =
            plan.tile_size == GPCL_WARP
                ? gpcl_sampling_visit_by_warp(&args, range, sample, 1, farthest)
                : gpcl_sampling_visit_by_warp(&args, range, sample, GPCL_SAMPLING_MOST_ROUNDS,
                                              farthest);
        tile.candidate = GPCL_LANE == lane ? candidate : tile.candidate;
      }
      gpcl_sampling_publish(&shared, tile.candidate);
    }
    __syncthreads();
    if (warp == 0)
      gpcl_sampling_pick(&shared);
    else if (threadIdx.x == GPCL_WARP)
      gpcl_sampling_record(&args, &plan, number, sample.row);
    __syncthreads();
  }
}
