#include "ball_query/grid.h"

#include "ball_query/cuda_kernels.h"
#include "ball_query/grid_kernels.h"
#include "batch/kernels.h"
#include "primitives/sort.h"

gpcl_ball_grid gpcl_ball_grid_params(float radius) {
  /* Beyond sqrt(FLT_MAX) a squared distance overflows to infinity, so no hit is that far away. */
  const float farthest_hit = GPCL_MIN(radius, 2e19f);
  const int radius_bits = 7; /* so that a cell is under 3% wider than the ball */
  int exponent;
  const float ticks = ldexpf(frexpf(farthest_hit, &exponent), radius_bits);
  const int32_t radius_ticks = (int32_t)ceilf(ticks);
  return (gpcl_ball_grid){.ticks_per_unit = ldexpf(1, radius_bits - exponent),
                          .radius_ticks = radius_ticks,
                          .cells_per_tick = (1 << GPCL_BALL_FRACTION_BITS) / (2 * radius_ticks)};
}

static gpcl_status gather_and_bound(gpcl_engine *engine, const gpcl_ball_gather_args *args) {
  const gpcl_batch_gather_args *gather = &args->gather;
  const uint32_t segments = GPCL_DIVIDE_UP(gather->count, GPCL_BALL_SEGMENT);
  const gpcl_launch_shape shape = {.blocks = segments, .threads = GPCL_BALL_SEGMENT};
  if (gpcl_runs_tuned(engine, GPCL_BACKEND_CUDA))
    return gpcl_launch_blocks(engine, &gpcl_ball_gather_and_bound_kernel, shape, args);
  GPCL_TRY(gpcl_launch(engine, &gpcl_batch_gather_kernel, gpcl_exactly(gather->count), gather));
  return GPCL_LAUNCH(engine, ball_bound_segment, gpcl_exactly(segments), .keys = gather->keys,
                     .sorted = gather->sorted, .boxes = args->boxes, .count = gather->count);
}

gpcl_status gpcl_build_ball_grid(gpcl_engine *engine, gpcl_ball_args *args,
                                 const uint32_t *grid_items) {
  const uint32_t count = args->shape.rows[GPCL_POINT_SIDE];
  const uint32_t buckets = gpcl_batch_table_size(&args->shape, GPCL_BALL_POINTS_PER_BUCKET);
  const gpcl_extent keys = gpcl_up_to(gpcl_ball_key_items(&args->shape), grid_items);
  gpcl_pairs pairs;
  gpcl_batch_point *sorted;
  gpcl_batch_range *ranges;
  gpcl_batch_box *boxes;
  GPCL_TRY(gpcl_make_pairs(engine, count, &pairs));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &sorted));
  GPCL_TRY(GPCL_SCRATCH(engine, buckets + 1, &ranges));
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_DIVIDE_UP(count, GPCL_BALL_SEGMENT), &boxes));
  pairs.wanted = grid_items;
  args->sorted = sorted;
  args->ranges = ranges;
  args->boxes = boxes;
  GPCL_TRY(GPCL_LAUNCH(engine, ball_key, keys, .points = args->points, .starts = args->starts,
                       .keys = pairs.keys, .rows = pairs.values, .ranges = ranges,
                       .shape = args->shape, .grid = args->grid));
  GPCL_TRY(gpcl_sort_pairs(engine, &pairs, gpcl_bit_length(buckets)));
  const gpcl_batch_gather_args gather = {.keys = pairs.keys,
                                         .rows = pairs.values,
                                         .points = args->points,
                                         .sorted = sorted,
                                         .ranges = ranges,
                                         .count = count,
                                         .width = args->shape.width[GPCL_POINT_SIDE]};
  return gather_and_bound(engine, &(gpcl_ball_gather_args){gather, boxes, grid_items});
}
