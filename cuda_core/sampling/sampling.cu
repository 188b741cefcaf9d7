/* Each sample needs the one before, so these kernels are bound by latency, and by the instructions
 * that every warp spends on each sample. No block waits for another. */
#include "backend/cuda/entry.cuh"
#include "sampling/cuda_kernels.h"

GPCL_RULE uint64_t gpcl_sampling_lowest_in_warp(uint64_t claim) {
  const uint32_t mine = gpcl_sampling_claimed(claim), most = gpcl_warp_max(mine);
  return gpcl_sampling_claim(most, ~gpcl_warp_max(mine == most ? ~(uint32_t)claim : 0));
}

/* Calls alternate in `turn`, so that a fast warp does not overwrite what a slow one has yet to
 * read. */
GPCL_RULE uint64_t gpcl_sampling_lowest_in_block(uint64_t claim, uint32_t turn) {
  __shared__ uint64_t of_warp[2][GPCL_WARP];
  const uint64_t lowest = gpcl_sampling_lowest_in_warp(claim);
  if (GPCL_LANE == 0)
    of_warp[turn % 2][threadIdx.x / GPCL_WARP] = lowest;
  __syncthreads();
  return gpcl_sampling_lowest_in_warp(
      GPCL_LANE < blockDim.x / GPCL_WARP ? of_warp[turn % 2][GPCL_LANE] : GPCL_SAMPLING_NO_CLAIM);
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

#define GPCL_SAMPLING_MOST_ROUNDS 4u

/* The warp brings a sample to a tile, `rounds` times 32 points at once. Returns the tile's lowest
 * claim, and stores whose that is. */
GPCL_RULE uint64_t gpcl_sampling_visit_by_warp(const gpcl_sampling_args *args,
                                               gpcl_batch_range range, gpcl_site sample,
                                               uint32_t rounds, gpcl_site *claimant) {
  uint64_t mine = GPCL_SAMPLING_NO_CLAIM;
  gpcl_site best = sample;
  _Pragma("unroll 1") for (uint32_t first = range.begin + GPCL_LANE; first < range.end;
                           first += rounds * GPCL_WARP) {
    const gpcl_site *sites = args->sites + first;
    uint32_t *remoteness = args->remoteness + first, before[GPCL_SAMPLING_MOST_ROUNDS];
    gpcl_site loaded[GPCL_SAMPLING_MOST_ROUNDS];
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const bool exists = first + round * GPCL_WARP < range.end;
      const gpcl_site none = {0, 0, 0, GPCL_NONE};
      loaded[round] = exists ? sites[round * GPCL_WARP] : none;
      before[round] = exists ? remoteness[round * GPCL_WARP] : GPCL_SAMPLING_BARRED;
    }
    GPCL_UNROLL
    for (uint32_t round = 0; round < rounds; round++) {
      const uint32_t after = gpcl_sampling_lower(before[round], loaded[round], sample);
      if (after != before[round])
        remoteness[round * GPCL_WARP] = after;
      const uint64_t claim = gpcl_sampling_claim(after, loaded[round].row);
      if (claim < mine) {
        mine = claim;
        best = loaded[round];
      }
    }
  }
  const uint64_t lowest = gpcl_sampling_lowest_in_warp(mine);
  if (mine == lowest)
    *claimant = best;
  return lowest;
}

typedef struct gpcl_sampling_board {
  gpcl_site claimant_of_tile[GPCL_SAMPLING_MOST_TILES]; /* by the thread that holds it */
  gpcl_site claimant_of_warp[GPCL_WARP];
  uint64_t claim_of_warp[GPCL_WARP];
  gpcl_site sample;
} gpcl_sampling_board;

/* Puts up the lowest claim of the warp's tiles. */
GPCL_RULE void gpcl_sampling_post(gpcl_sampling_board *board, uint64_t claim) {
  __syncwarp();
  const gpcl_site claimant = board->claimant_of_tile[threadIdx.x];
  if (claim == gpcl_sampling_lowest_in_warp(claim) && claim != GPCL_SAMPLING_NO_CLAIM) {
    board->claim_of_warp[threadIdx.x / GPCL_WARP] = claim;
    board->claimant_of_warp[threadIdx.x / GPCL_WARP] = claimant;
  }
}

/* One warp picks the next sample. With no claim, the last one stays. */
GPCL_RULE void gpcl_sampling_elect(gpcl_sampling_board *board) {
  const uint64_t claim = board->claim_of_warp[GPCL_LANE];
  const gpcl_site claimant = board->claimant_of_warp[GPCL_LANE];
  if (claim == gpcl_sampling_lowest_in_warp(claim) && claim != GPCL_SAMPLING_NO_CLAIM)
    board->sample = claimant;
}

/* Each thread holds a tile. Neighbouring tiles, which a sample mostly reaches together, belong to
 * different warps. */
GPCL_ENTRY(GPCL_SAMPLING_MOST_TILES) sampling_by_tiles(const gpcl_sampling_args args) {
  __shared__ gpcl_sampling_board board;
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(&args, blockIdx.x);
  const uint32_t warp = threadIdx.x / GPCL_WARP, warps = blockDim.x / GPCL_WARP;
  gpcl_sampling_tile tile = {gpcl_site_cube(INFINITY), GPCL_SAMPLING_NO_CLAIM};
  if (GPCL_LANE * warps + warp < plan.tiles)
    tile = args.tiles[plan.first_tile + GPCL_LANE * warps + warp];
  board.claimant_of_tile[threadIdx.x] = gpcl_sampling_site(&args, (uint32_t)tile.claim);
  if (warp == 0)
    board.claim_of_warp[GPCL_LANE] = GPCL_SAMPLING_NO_CLAIM;
  if (threadIdx.x == 0)
    board.sample = gpcl_sampling_site(&args, args.clouds[blockIdx.x].first_finite);
  __syncthreads();
  gpcl_sampling_post(&board, tile.claim);
  __syncwarp();
  for (uint32_t number = plan.samples.begin; number < plan.samples.end; number++) {
    const gpcl_site sample = board.sample;
    uint32_t lanes =
        __ballot_sync(GPCL_WHOLE_WARP, gpcl_sampling_reaches(sample, tile.box, tile.claim));
    if (lanes) {
      for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = __ffs(lanes) - 1;
        const gpcl_batch_range sites = gpcl_sampling_sites_of(&plan, lane * warps + warp);
        gpcl_site *claimant = &board.claimant_of_tile[warp * GPCL_WARP + lane];
        const uint64_t claim = plan.tile_size == GPCL_WARP
                                   ? gpcl_sampling_visit_by_warp(&args, sites, sample, 1, claimant)
                                   : gpcl_sampling_visit_by_warp(
                                         &args, sites, sample, GPCL_SAMPLING_MOST_ROUNDS, claimant);
        tile.claim = GPCL_LANE == lane ? claim : tile.claim;
      }
      gpcl_sampling_post(&board, tile.claim);
    }
    __syncthreads();
    if (warp == 0)
      gpcl_sampling_elect(&board);
    else if (threadIdx.x == GPCL_WARP)
      gpcl_sampling_record(&args, &plan, number, sample.row);
    __syncthreads();
  }
}
