/* Each sample needs the one before, so these kernels are bound by latency: one barrier and one
 * trip to the cache for each. No block waits for another. */
#include "backend/cuda/phases.cuh"
#include "sampling/cuda_kernels.h"

GPCL_RULE uint64_t gpcl_sampling_lowest_in_warp(uint64_t claim) {
  const uint32_t mine = gpcl_sampling_claimed(claim), most = gpcl_warp_max(mine);
  return gpcl_sampling_claim(most, ~gpcl_warp_max(mine == most ? ~(uint32_t)claim : 0));
}

GPCL_RULE uint32_t gpcl_sampling_first_lane(bool condition) {
  return __ffs(__ballot_sync(GPCL_WHOLE_WARP, condition)) - 1;
}

/* Takes each warp's claim, and gives each lane that of the warp with its number. Calls alternate in
 * `turn`, so that a fast warp does not overwrite what a slow one has yet to read. */
GPCL_RULE uint64_t gpcl_sampling_exchange(uint64_t of_warp, uint32_t turn) {
  __shared__ uint64_t claims[2][GPCL_WARP];
  if (GPCL_LANE == 0)
    claims[turn % 2][threadIdx.x / GPCL_WARP] = of_warp;
  __syncthreads();
  return GPCL_LANE < blockDim.x / GPCL_WARP ? claims[turn % 2][GPCL_LANE] : GPCL_SAMPLING_NO_CLAIM;
}

GPCL_RULE uint64_t gpcl_sampling_lowest_in_block(uint64_t claim, uint32_t turn) {
  return gpcl_sampling_lowest_in_warp(
      gpcl_sampling_exchange(gpcl_sampling_lowest_in_warp(claim), turn));
}

GPCL_ENTRY(GPCL_SAMPLING_MOST_THREADS) sampling_in_registers(const gpcl_sampling_args args) {
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(&args, blockIdx.x);
  const uint32_t first = plan.rows.begin + threadIdx.x * GPCL_SAMPLING_POINTS_PER_THREAD;
  gpcl_site sites[GPCL_SAMPLING_POINTS_PER_THREAD];
  uint32_t remoteness[GPCL_SAMPLING_POINTS_PER_THREAD];
  uint64_t claim = GPCL_SAMPLING_NO_CLAIM;
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_SAMPLING_POINTS_PER_THREAD; i++) {
    const bool exists = first + i < plan.rows.end;
    sites[i] = gpcl_sampling_site(&args, exists ? first + i : GPCL_NONE);
    remoteness[i] = exists ? gpcl_sampling_admit(&args, sites[i]) : GPCL_SAMPLING_BARRED;
    if (exists && gpcl_site_is_finite(sites[i]))
      claim = GPCL_MIN(claim, gpcl_sampling_claim(GPCL_SAMPLING_UNREACHED, first + i));
  }
  uint32_t row = GPCL_NONE;
  for (uint32_t sample = plan.samples.begin; sample < plan.samples.end; sample++) {
    row = gpcl_sampling_winner(gpcl_sampling_lowest_in_block(claim, sample), row);
    const gpcl_site taken = gpcl_sampling_site(&args, row);
    if (threadIdx.x == 0)
      gpcl_sampling_record(&args, &plan, sample, row);
    uint32_t most = GPCL_SAMPLING_BARRED, place = 0;
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_SAMPLING_POINTS_PER_THREAD; i++) {
      remoteness[i] = gpcl_sampling_lower(remoteness[i], sites[i], taken);
      place = remoteness[i] > most ? i : place;
      most = max(remoteness[i], most);
    }
    claim = gpcl_sampling_claim(most, first + place);
  }
}

/* The warp brings a sample to a tile. Returns its lowest claim, and stores whose that is. */
GPCL_RULE uint64_t gpcl_sampling_visit_by_warp(const gpcl_sampling_args *args,
                                               gpcl_batch_range range, gpcl_site sample,
                                               gpcl_site *claimant) {
  const uint32_t rounds = 4;
  uint64_t mine = GPCL_SAMPLING_NO_CLAIM;
  gpcl_site best = sample;
  for (uint32_t first = range.begin + GPCL_LANE; first < range.end; first += rounds * GPCL_WARP) {
    gpcl_site sites[rounds];
    uint32_t before[rounds];
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const uint32_t at = first + round * GPCL_WARP;
      if (at < range.end) {
        sites[round] = args->sites[at];
        before[round] = args->remoteness[at];
      }
    }
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const uint32_t at = first + round * GPCL_WARP;
      if (at >= range.end)
        break;
      const uint32_t remoteness = gpcl_sampling_lower(before[round], sites[round], sample);
      if (remoteness != before[round])
        args->remoteness[at] = remoteness;
      const uint64_t claim = gpcl_sampling_claim(remoteness, sites[round].row);
      best = claim < mine ? sites[round] : best;
      mine = GPCL_MIN(claim, mine);
    }
  }
  const uint64_t lowest = gpcl_sampling_lowest_in_warp(mine);
  if (mine == lowest)
    *claimant = best;
  return lowest;
}

/* Each thread holds a tile. Neighbouring tiles, which a sample mostly reaches together, belong to
 * different warps. */
GPCL_ENTRY(GPCL_SAMPLING_MOST_TILES) sampling_by_tiles(const gpcl_sampling_args args) {
  __shared__ gpcl_site claimants[GPCL_SAMPLING_MOST_TILES], of_warp[2][GPCL_WARP];
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(&args, blockIdx.x);
  const uint32_t warp = threadIdx.x / GPCL_WARP, warps = GPCL_SAMPLING_MOST_TILES / GPCL_WARP;
  gpcl_sampling_tile tile = {gpcl_site_cube(INFINITY), GPCL_SAMPLING_NO_CLAIM};
  if (GPCL_LANE * warps + warp < plan.tiles)
    tile = args.tiles[plan.first_tile + GPCL_LANE * warps + warp];
  claimants[threadIdx.x] = gpcl_sampling_site(&args, (uint32_t)tile.claim);
  uint64_t lowest = gpcl_sampling_lowest_in_warp(tile.claim);
  gpcl_site taken = gpcl_sampling_site(&args, args.clouds[blockIdx.x].first_finite);
  for (uint32_t sample = plan.samples.begin; sample < plan.samples.end; sample++) {
    if (threadIdx.x == 0)
      gpcl_sampling_record(&args, &plan, sample, taken.row);
    uint32_t lanes =
        __ballot_sync(GPCL_WHOLE_WARP, gpcl_sampling_reaches(taken, tile.box, tile.claim));
    if (lanes) {
      for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = __ffs(lanes) - 1;
        const uint64_t claim =
            gpcl_sampling_visit_by_warp(&args, gpcl_sampling_sites_of(&plan, lane * warps + warp),
                                        taken, &claimants[warp * GPCL_WARP + lane]);
        tile.claim = GPCL_LANE == lane ? claim : tile.claim;
      }
      lowest = gpcl_sampling_lowest_in_warp(tile.claim);
      __syncwarp();
    }
    if (tile.claim == lowest && lowest != GPCL_SAMPLING_NO_CLAIM)
      of_warp[sample % 2][warp] = claimants[threadIdx.x];
    const uint64_t offered = gpcl_sampling_exchange(lowest, sample);
    const uint64_t winning = gpcl_sampling_lowest_in_warp(offered);
    if (gpcl_sampling_claimed(winning) != GPCL_SAMPLING_BARRED)
      taken = of_warp[sample % 2][gpcl_sampling_first_lane(offered == winning)];
  }
}
