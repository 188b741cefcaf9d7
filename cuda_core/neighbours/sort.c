#include "neighbours/sort.h"

#include "neighbours/cuda_kernels.h"
#include "neighbours/sort_kernels.h"

/* Each item of a merge starts with a binary search. More points for each item amortise that, but a
 * GPU also needs enough items to fill it. */
#define CPU_POINTS_PER_ITEM 1024u
#define MOST_GPU_POINTS_PER_ITEM 8u
#define GPU_ITEMS_WANTED 32768u

static uint32_t choose_points_per_item(const gpcl_engine *engine, uint32_t count) {
  if (gpcl_runs_on_host(engine))
    return CPU_POINTS_PER_ITEM;
  uint32_t per_item = 1;
  while (per_item < MOST_GPU_POINTS_PER_ITEM && count / (2 * per_item) >= GPU_ITEMS_WANTED)
    per_item *= 2;
  return per_item;
}

/* `*run` becomes the length of the runs that are already sorted. */
static gpcl_status gather(gpcl_engine *engine, const gpcl_gather_tree_point_args *args,
                          uint32_t *run) {
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) && !gpcl_has_doubles(&args->layout)) {
    *run = GPCL_SORT_TILE;
    const gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(args->count, GPCL_SORT_TILE),
                                     .threads = GPCL_SORT_TILE};
    return gpcl_launch_blocks(engine, &gpcl_morton_sort_tile_kernel, shape, args);
  }
  *run = 1;
  return gpcl_launch(engine, &gpcl_gather_tree_point_kernel, gpcl_exactly(args->count), args);
}

static gpcl_status merge(gpcl_engine *engine, const gpcl_morton_merge_args *args) {
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA) && !args->is_double) {
    const gpcl_launch_shape shape = {.blocks = GPCL_DIVIDE_UP(args->count, GPCL_MERGE_TILE),
                                     .threads = GPCL_MERGE_TILE};
    return gpcl_launch_blocks(engine, &gpcl_morton_merge_tile_kernel, shape, args);
  }
  const uint32_t items = GPCL_DIVIDE_UP(args->count, args->per_item);
  return gpcl_launch(engine, &gpcl_morton_merge_kernel, gpcl_weighted(items, 4 * args->per_item),
                     args);
}

gpcl_status gpcl_morton_order(gpcl_engine *engine, const gpcl_points *points,
                              const uint8_t **tree_points) {
  const bool is_double = gpcl_has_doubles(&points->layout);
  const uint32_t count = points->count, per_item = choose_points_per_item(engine, count);
  const size_t bytes = (size_t)count * 4 * gpcl_real_size(is_double);
  uint8_t *from, *to;
  GPCL_TRY(GPCL_SCRATCH(engine, bytes, &from));
  GPCL_TRY(GPCL_SCRATCH(engine, bytes, &to));
  uint32_t run;
  const gpcl_gather_tree_point_args args = {.points = points->data,
                                            .markers = points->markers,
                                            .tree_points = from,
                                            .layout = points->layout,
                                            .count = count};
  GPCL_TRY(gather(engine, &args, &run));
  for (; run < count; run *= 2) {
    GPCL_TRY(merge(engine, &(gpcl_morton_merge_args){from, to, count, run, per_item, is_double}));
    uint8_t *const merged = to;
    to = from;
    from = merged;
  }
  *tree_points = from;
  return GPCL_OK;
}
