/* Moves points between the cloud's order and that of the walk by beam. */
#include "codec/ordered/frame.h"
#include "codec/ordered/sort_kernels.h"
#include "primitives/prefix_sum.h"

gpcl_status gpcl_ordered_move_points(gpcl_engine *engine, const gpcl_ordered_move *move) {
  gpcl_gpc_blocks tiles = {move->count, GPCL_ORDERED_TILE,
                           GPCL_DIVIDE_UP(move->count, GPCL_ORDERED_TILE), 0};
  const gpcl_extent items =
      gpcl_stream_items(engine, &(gpcl_streams){.count = tiles.count}, &tiles.spacing);
  const uint32_t counters = move->beam_count * tiles.count;
  uint32_t *counts, *ranks;
  GPCL_TRY(GPCL_SCRATCH(engine, counters + 1, &counts));
  GPCL_TRY(GPCL_SCRATCH(engine, move->count, &ranks));
  GPCL_TRY(GPCL_LAUNCH(engine, ordered_count_beams, items, .beams = move->beams, .counts = counts,
                       .ranks = ranks, .tiles = tiles, .beam_count = move->beam_count));
  GPCL_TRY(gpcl_prefix_sum(engine, (gpcl_addends){counts, NULL, sizeof *counts, counters}, counts));
  return GPCL_LAUNCH(engine, ordered_move_point, gpcl_exactly(move->count), .points = move->points,
                     .sorted = move->sorted, .beams = move->beams, .starts = counts, .ranks = ranks,
                     .tiles = tiles.count, .stride = move->stride, .is_sorting = move->is_sorting);
}
