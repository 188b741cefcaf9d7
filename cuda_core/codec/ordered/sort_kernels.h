/* Kernels that sort points by beam: a counting sort, with one thread for each tile of points.
 *
 * It gives each point's rank, so that it writes in order. The general sort scatters to one place
 * for each beam, and with 1,024 or 2,048 points to a beam those share a set of the CPU's caches:
 * it took four times as long on an Ouster scan. */
#ifndef GPCL_CODEC_ORDERED_SORT_KERNELS_H
#define GPCL_CODEC_ORDERED_SORT_KERNELS_H

#include "backend/kernel.h"
#include "codec/ordered/beam.h"
#include "codec/ordered/channel.h"

#define GPCL_CODEC_ORDERED_SORT_KERNELS(X)                                                         \
  X(ordered_count_beams, 3)                                                                        \
  X(ordered_move_point, 5)
GPCL_CODEC_ORDERED_SORT_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ordered_count_beams_args {
  GPCL_GLOBAL const uint8_t *beams;
  GPCL_GLOBAL uint32_t *counts; /* by beam, and then by tile */
  GPCL_GLOBAL uint32_t *ranks;  /* at first, among the points of one tile and beam */
  gpcl_gpc_blocks tiles;
  uint32_t beam_count;
} gpcl_ordered_count_beams_args;

GPCL_RULE void gpcl_ordered_count_beams(uint32_t i, const gpcl_ordered_count_beams_args *args) {
  if (!gpcl_item_has_stream(i, args->tiles.spacing))
    return;
  const gpcl_gpc_stream tile = gpcl_gpc_stream_of(i, args->tiles);
  uint32_t counts[GPCL_ORDERED_MOST_BEAMS];
  for (uint32_t beam = 0; beam < args->beam_count; beam++)
    counts[beam] = 0;
  for (uint32_t entry = tile.first; entry < tile.first + tile.count; entry++)
    args->ranks[entry] = counts[args->beams[entry]]++;
  for (uint32_t beam = 0; beam < args->beam_count; beam++)
    args->counts[beam * args->tiles.count + tile.block] = counts[beam];
}

#define GPCL_ORDERED_TILE 256u

typedef struct gpcl_ordered_move_point_args {
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint8_t *sorted;
  GPCL_GLOBAL const uint8_t *beams;
  GPCL_GLOBAL const uint32_t *starts; /* the prefix sums of the counts */
  GPCL_GLOBAL const uint32_t *ranks;
  uint32_t tiles;
  uint32_t stride;
  uint32_t is_sorting; /* from `points` to `sorted`, or else back */
} gpcl_ordered_move_point_args;

GPCL_RULE void gpcl_ordered_move_point(uint32_t i, const gpcl_ordered_move_point_args *args) {
  const uint64_t rank =
      args->starts[args->beams[i] * args->tiles + i / GPCL_ORDERED_TILE] + args->ranks[i];
  GPCL_GLOBAL uint8_t *point = args->points + (uint64_t)i * args->stride;
  GPCL_GLOBAL uint8_t *sorted = args->sorted + rank * args->stride;
  GPCL_GLOBAL uint8_t *to = args->is_sorting ? sorted : point;
  GPCL_GLOBAL const uint8_t *from = args->is_sorting ? point : sorted;
#ifdef GPCL_ON_HOST
  /* The processor's own prefetching cannot follow as many streams as there are beams. */
  __builtin_prefetch((const void *)((uintptr_t)sorted + 2 * (uintptr_t)args->stride));
  /* Two copies that may overlap spare a point of an odd size the loops over words and bytes. */
  if (args->stride >= 16 && args->stride <= 32) {
    memcpy(to, from, 16);
    memcpy(to + args->stride - 16, from + args->stride - 16, 16);
    return;
  }
#endif
  gpcl_copy_record(to, from, args->stride);
}

#endif
