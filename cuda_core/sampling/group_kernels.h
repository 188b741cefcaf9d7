/* Farthest point sampling on any GPU, with one group of threads for each cloud. */
#ifndef GPCL_SAMPLING_GROUP_KERNELS_H
#define GPCL_SAMPLING_GROUP_KERNELS_H

#include "backend/gpu/group.h"
#include "backend/kernel.h"
#include "primitives/group.h"
#include "sampling/kernels.h"

#define GPCL_SAMPLING_GROUP_KERNELS(X) X(sampling_by_group, 7)
GPCL_SAMPLING_GROUP_KERNELS(GPCL_DECLARE_KERNEL)

typedef gpcl_sampling_args gpcl_sampling_by_group_args;

#ifndef GPCL_ON_HOST

/* A barrier that also orders global memory, since a different team may visit a tile next time. */
#ifdef __OPENCL_VERSION__
#define gpcl_sampling_global_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define gpcl_sampling_global_barrier() gpcl_barrier()
#endif

/* A team is the threads that visit one tile together. It stands in for a warp, which OpenCL 1.2
 * lacks. */
#define GPCL_SAMPLING_TEAM 32u

/* The group's local memory. */
typedef struct gpcl_sampling_table {
  uint64_t of_thread[GPCL_GROUP_SIZE]; /* comes first, as gpcl_group_min() reuses this memory */
  uint64_t of_tile[GPCL_SAMPLING_MOST_TILES];
  uint32_t queue[GPCL_SAMPLING_MOST_TILES]; /* a ring buffer of the tiles to visit */
  uint32_t queue_end;
} gpcl_sampling_table;

/* Each team visits one of the `count` tiles in the queue from `first` on. */
GPCL_RULE void gpcl_sampling_visit_by_teams(const gpcl_sampling_args *args,
                                            const gpcl_sampling_plan *plan, gpcl_batch_point sample,
                                            uint32_t first, uint32_t count,
                                            GPCL_LOCAL gpcl_sampling_table *table) {
  const uint32_t thread = GPCL_THREAD, team = thread / GPCL_SAMPLING_TEAM;
  const uint32_t member = thread % GPCL_SAMPLING_TEAM;
  uint32_t tile = 0;
  if (team < count) {
    tile = table->queue[(first + team) % GPCL_SAMPLING_MOST_TILES];
    gpcl_batch_range range = gpcl_sampling_tile_range(plan, tile);
    range.begin += member;
    table->of_thread[thread] = gpcl_sampling_visit(args, range, GPCL_SAMPLING_TEAM, sample);
  }
  gpcl_barrier();
  if (team < count && member == 0) {
    uint64_t best = GPCL_SAMPLING_NO_CANDIDATE;
    for (uint32_t other = 0; other < GPCL_SAMPLING_TEAM; other++)
      best = GPCL_MIN(best, table->of_thread[thread + other]);
    table->of_tile[tile] = best;
  }
  gpcl_barrier();
}

GPCL_RULE void gpcl_sampling_by_group(const gpcl_sampling_args *args, GPCL_LOCAL uint32_t *words) {
  GPCL_LOCAL gpcl_sampling_table *table = (GPCL_LOCAL gpcl_sampling_table *)words;
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(args, GPCL_GROUP);
  GPCL_GLOBAL const gpcl_sampling_tile *tiles = args->tiles + plan.first_tile;
  const uint32_t thread = GPCL_THREAD, teams = GPCL_GROUP_SIZE / GPCL_SAMPLING_TEAM;
  for (uint32_t tile = thread; tile < plan.tiles; tile += GPCL_GROUP_SIZE)
    table->of_tile[tile] = tiles[tile].candidate;
  if (thread == 0)
    table->queue_end = 0;
  uint32_t row = args->clouds[GPCL_GROUP].first_finite, visited = 0;
  for (uint32_t number = plan.samples.begin; number < plan.samples.end; number++) {
    gpcl_sampling_global_barrier();
    if (thread == 0)
      gpcl_sampling_record(args, &plan, number, row);
    const gpcl_batch_point sample = gpcl_sampling_point_at(args, row);
    for (uint32_t tile = thread; tile < plan.tiles; tile += GPCL_GROUP_SIZE)
      if (gpcl_sampling_may_change(sample, tiles[tile].box, table->of_tile[tile]))
        table->queue[gpcl_atomic_add(&table->queue_end, 1u) % GPCL_SAMPLING_MOST_TILES] = tile;
    gpcl_barrier();
    const uint32_t count = table->queue_end - visited;
    for (uint32_t done = 0; done < count; done += teams)
      gpcl_sampling_visit_by_teams(args, &plan, sample, visited + done, count - done, table);
    visited += count;
    uint64_t best = GPCL_SAMPLING_NO_CANDIDATE;
    for (uint32_t tile = thread; tile < plan.tiles; tile += GPCL_GROUP_SIZE)
      best = GPCL_MIN(best, table->of_tile[tile]);
    row = gpcl_sampling_next_row(gpcl_group_min(best, words), row);
  }
}

#endif

#endif
