/* Several phases in one ordinary launch, each of which starts when the one before has ended.
 *
 * A phase is cut into tiles. A block takes a tile by drawing the next ticket from a counter, and
 * waits only for tiles with lower tickets. Those belong to blocks that are already running. So,
 * unlike a grid-wide barrier, this cannot deadlock or stall when another user of the GPU keeps some
 * of the blocks from starting. */
#ifndef GPCL_VOXEL_CUDA_PHASES_CUH
#define GPCL_VOXEL_CUDA_PHASES_CUH

#include "backend/cuda/entry.cuh"
#include "voxel/cuda/cuda_kernels.h"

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
    first_ticket = (uint32_t)atomicAdd(&state->progress, 1);
  __syncthreads();
  const gpcl_schedule schedule = {state, tiles, tiles, first_ticket, false};
  return schedule;
}

#define GPCL_ONE_FINISHED (1ull << 32)

/* Counts a tile as finished and draws a ticket. What the block wrote before this is seen by whoever
 * waits for the count. Returns the progress, counting this tile; its low word is the ticket. */
GPCL_RULE uint64_t gpcl_finish_tile(gpcl_phase_state *state) {
  uint64_t before;
#if __CUDA_ARCH__ >= 700
  asm volatile("atom.acq_rel.gpu.global.add.u64 %0, [%1], %2;"
               : "=l"(before)
               : "l"(&state->progress), "l"(GPCL_ONE_FINISHED + 1)
               : "memory");
#else
  __threadfence();
  before = atomicAdd(&state->progress, GPCL_ONE_FINISHED + 1);
  __threadfence();
#endif
  return before + GPCL_ONE_FINISHED;
}

GPCL_RULE uint64_t gpcl_read_progress(const gpcl_phase_state *state) {
  uint64_t progress;
#if __CUDA_ARCH__ >= 700
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
               : "=l"(progress)
               : "l"(&state->progress)
               : "memory");
#else
  progress = *(const volatile unsigned long long *)&state->progress;
  __threadfence();
#endif
  return progress;
}

/* Returns the block's next ticket. If that is of a later phase, waits for this one to end. */
GPCL_RULE uint32_t gpcl_await_ticket(const gpcl_schedule *schedule, bool last) {
  uint64_t progress = schedule->ticket;
  if (schedule->working)
    progress = last ? atomicAdd(&schedule->state->progress, 1) : gpcl_finish_tile(schedule->state);
  const uint32_t ticket = (uint32_t)progress;
  while (!last && ticket >= schedule->phase_end && progress >> 32 < schedule->phase_end)
    progress = gpcl_read_progress(schedule->state);
  return ticket;
}

/* True if the block has another tile of this phase to do. False when the phase has ended, and all
 * that it wrote can be read. No block waits for the end of the `last` phase. */
GPCL_RULE bool gpcl_next_tile(gpcl_schedule *schedule, bool last) {
  __shared__ uint32_t shared_ticket;
  if (schedule->working || schedule->ticket >= schedule->phase_end) {
    __syncthreads();
    if (threadIdx.x == 0)
      shared_ticket = gpcl_await_ticket(schedule, last);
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

/* The tile's contiguous share of `count` items. It starts at a multiple of the warp size. */
GPCL_RULE gpcl_tile_span gpcl_share_of(const gpcl_schedule *schedule, uint32_t count) {
  const uint32_t size = GPCL_DIVIDE_UP(count, schedule->tiles * GPCL_WARP) * GPCL_WARP;
  const uint32_t begin = GPCL_MIN(gpcl_tile(schedule) * size, count);
  const gpcl_tile_span span = {begin, GPCL_MIN(begin + size, count)};
  return span;
}

#define GPCL_FOR_ITEMS(i, span)                                                                    \
  for (uint32_t i = (span).begin + threadIdx.x; i < (span).end; i += GPCL_RANK_THREADS)

GPCL_RULE void gpcl_leave_phases(const gpcl_schedule *schedule) {
  gpcl_phase_state *state = schedule->state;
  if (threadIdx.x != 0 || atomicAdd(&state->departed, 1) != gridDim.x - 1)
    return;
  state->progress = state->departed = 0;
  for (int axis = 0; axis < 3; axis++)
    state->inverted_low[axis] = state->high[axis] = 0;
}

#endif
