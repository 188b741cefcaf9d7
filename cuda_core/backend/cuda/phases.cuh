/* Several phases in one ordinary launch.
 *
 * A phase is cut into tiles, and blocks draw numbered tickets for them. Whoever holds a ticket is
 * running, and only ever waits for lower tickets. So, unlike a grid-wide barrier, this cannot
 * stall when another user of the GPU keeps some of the blocks from starting. */
#ifndef GPCL_BACKEND_CUDA_PHASES_CUH
#define GPCL_BACKEND_CUDA_PHASES_CUH

#include "backend/cuda/cuda_kernels.h"
#include "backend/cuda/entry.cuh"

/* The same in every thread of a block. */
typedef struct gpcl_schedule {
  gpcl_phase_state *state;
  uint32_t tiles;
  uint32_t phase_end; /* the first ticket of the next phase */
  uint32_t ticket;
  bool working;
} gpcl_schedule;

typedef struct gpcl_tile_span {
  uint32_t begin;
  uint32_t end;
} gpcl_tile_span;

GPCL_RULE gpcl_schedule gpcl_join_phases(gpcl_phase_state *state, uint32_t tiles) {
  __shared__ uint32_t first_ticket;
  if (threadIdx.x == 0)
    first_ticket = atomicAdd(state->tickets, 1);
  __syncthreads();
  const gpcl_schedule schedule = {state, tiles, tiles, first_ticket, false};
  return schedule;
}

/* What the block wrote before this is seen by whoever waits for the count. */
GPCL_RULE void gpcl_count_finished(uint32_t *finished) {
#if __CUDA_ARCH__ >= 700
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(finished) : "memory");
#else
  __threadfence();
  atomicAdd(finished, 1);
#endif
}

GPCL_RULE void gpcl_await_finished(const uint32_t *finished, uint32_t count) {
#if __CUDA_ARCH__ >= 700
  for (uint32_t seen = 0; seen < count;)
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(finished) : "memory");
#else
  while (*(const volatile uint32_t *)finished < count) {
  }
  __threadfence();
#endif
}

/* True with another tile of this phase to do. False at its end: then all that the phase wrote can
 * be read, unless it is the `last`, which nobody waits for. */
GPCL_RULE bool gpcl_next_tile(gpcl_schedule *schedule, bool last) {
  __shared__ uint32_t shared_ticket;
  if (schedule->working || schedule->ticket >= schedule->phase_end) {
    __syncthreads();
    if (threadIdx.x == 0) {
      uint32_t ticket = schedule->ticket;
      if (schedule->working && !last)
        gpcl_count_finished(schedule->state->finished);
      if (schedule->working)
        ticket = atomicAdd(schedule->state->tickets, 1);
      if (ticket >= schedule->phase_end && !last)
        gpcl_await_finished(schedule->state->finished, schedule->phase_end);
      shared_ticket = ticket;
    }
    __syncthreads();
    schedule->ticket = shared_ticket;
  }
  schedule->working = schedule->ticket < schedule->phase_end;
  if (!schedule->working)
    schedule->phase_end += schedule->tiles;
  return schedule->working;
}

GPCL_RULE uint32_t gpcl_tile(const gpcl_schedule *schedule) {
  return schedule->ticket + schedule->tiles - schedule->phase_end;
}

/* The tile's share of `count` items, starting on a whole warp. */
GPCL_RULE gpcl_tile_span gpcl_share_of(const gpcl_schedule *schedule, uint32_t count) {
  const uint32_t size = GPCL_DIVIDE_UP(count, schedule->tiles * GPCL_WARP) * GPCL_WARP;
  const uint32_t begin = GPCL_MIN(gpcl_tile(schedule) * size, count);
  const gpcl_tile_span span = {begin, GPCL_MIN(begin + size, count)};
  return span;
}

/* Each thread gets every GPCL_RANK_THREADS-th item. A warp stays whole, so that it can shuffle:
 * `i` may pass the end. */
#define GPCL_FOR_WHOLE_WARPS(i, span)                                                              \
  for (uint32_t i = (span).begin + threadIdx.x; i - GPCL_LANE < (span).end; i += GPCL_RANK_THREADS)

#define GPCL_FOR_ITEMS(i, span)                                                                    \
  for (uint32_t i = (span).begin + threadIdx.x; i < (span).end; i += GPCL_RANK_THREADS)

/* Starts fetching the item that this thread will want two turns from now. */
GPCL_RULE void gpcl_fetch_ahead(const void *items, uint32_t size, uint32_t i, gpcl_tile_span span) {
  const uint32_t later = i + 2 * GPCL_RANK_THREADS;
  if (later < span.end)
    asm volatile("prefetch.global.L2 [%0];"
                 :
                 : "l"((const uint8_t *)items + (uint64_t)later * size));
}

GPCL_RULE void gpcl_leave_phases(const gpcl_schedule *schedule) {
  gpcl_phase_state *state = schedule->state;
  if (threadIdx.x != 0 || atomicAdd(state->departed, 1) != gridDim.x - 1)
    return;
  state->tickets[0] = state->finished[0] = state->departed[0] = 0;
  for (int axis = 0; axis < 3; axis++)
    state->inverted_low[axis] = state->high[axis] = 0;
}

/* The sum of `value` over the block's threads before this one. `*total` is the sum over all. */
GPCL_RULE uint32_t gpcl_block_sum_before(uint32_t value, uint32_t *total) {
  __shared__ uint32_t of_warp[GPCL_RANK_THREADS / GPCL_WARP];
  uint32_t through = value;
  GPCL_UNROLL
  for (uint32_t distance = 1; distance < GPCL_WARP; distance *= 2) {
    const uint32_t earlier = __shfl_up_sync(GPCL_WHOLE_WARP, through, distance);
    through += GPCL_LANE >= distance ? earlier : 0;
  }
  __syncthreads();
  if (GPCL_LANE == GPCL_WARP - 1)
    of_warp[threadIdx.x / GPCL_WARP] = through;
  __syncthreads();
  uint32_t before = through - value, all = 0;
  GPCL_UNROLL
  for (uint32_t warp = 0; warp < GPCL_RANK_THREADS / GPCL_WARP; warp++) {
    before += warp < threadIdx.x / GPCL_WARP ? of_warp[warp] : 0;
    all += of_warp[warp];
  }
  *total = all;
  return before;
}

#endif
