#include "neighbours/sort.h"

#include "neighbours/cuda_kernels.h"
#include "neighbours/sort_kernels.h"

/* A longer span spreads the search for its start over more spots; a GPU also needs many items. */
#define CPU_SPAN 1024u
#define LONGEST_GPU_SPAN 8u
#define GPU_ITEMS_WANTED 32768u

static uint32_t choose_span(const gpcl_engine *engine, uint32_t count) {
  if (gpcl_runs_on_host(engine))
    return CPU_SPAN;
  uint32_t span = 1;
  while (span < LONGEST_GPU_SPAN && count / (2 * span) >= GPU_ITEMS_WANTED)
    span *= 2;
  return span;
}

/* `*run` becomes the length of the runs that are already sorted. */
static gpcl_status gather(gpcl_engine *engine, const gpcl_gather_spot_args *args, uint32_t *run) {
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) && !gpcl_has_doubles(&args->layout)) {
    *run = GPCL_SPOT_TILE;
    const gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(args->count, GPCL_SPOT_TILE),
                                     .threads = GPCL_SPOT_TILE};
    return gpcl_launch_blocks(engine, &gpcl_sort_spot_tile_kernel, shape, args);
  }
  *run = 1;
  return gpcl_launch(engine, &gpcl_gather_spot_kernel, gpcl_exactly(args->count), args);
}

static gpcl_status merge(gpcl_engine *engine, const gpcl_merge_spots_args *args) {
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) && !args->wide) {
    const gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(args->count, GPCL_MERGE_TILE),
                                     .threads = GPCL_MERGE_TILE};
    return gpcl_launch_blocks(engine, &gpcl_merge_spot_tile_kernel, shape, args);
  }
  const uint32_t items = GPCL_DIVIDE_UP(args->count, args->span);
  return gpcl_launch(engine, &gpcl_merge_spots_kernel, gpcl_weighted(items, 4 * args->span), args);
}

gpcl_status gpcl_sort_spots(gpcl_engine *engine, const gpcl_points *points, const uint8_t **spots) {
  const bool wide = gpcl_has_doubles(&points->layout);
  const uint32_t count = points->count, span = choose_span(engine, count);
  const size_t bytes = (size_t)count * 4 * gpcl_real_size(wide);
  uint8_t *from, *to;
  GPCL_TRY(GPCL_SCRATCH(engine, bytes, &from));
  GPCL_TRY(GPCL_SCRATCH(engine, bytes, &to));
  uint32_t run;
  const gpcl_gather_spot_args args = {.points = points->data,
                                      .markers = points->markers,
                                      .spots = from,
                                      .layout = points->layout,
                                      .count = count};
  GPCL_TRY(gather(engine, &args, &run));
  for (; run < count; run *= 2) {
    GPCL_TRY(merge(engine, &(gpcl_merge_spots_args){from, to, count, run, span, wide}));
    uint8_t *const merged = to;
    to = from;
    from = merged;
  }
  *spots = from;
  return GPCL_OK;
}
