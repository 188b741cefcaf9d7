/* The rules of farthest point sampling, and the kernel that makes its tiles. sampling.c describes
 * the method. */
#ifndef GPCL_SAMPLING_KERNELS_H
#define GPCL_SAMPLING_KERNELS_H

#include "backend/kernel.h"
#include "sampling/order_kernels.h"

#define GPCL_SAMPLING_KERNELS(X) X(sampling_make_tile, 7)
GPCL_SAMPLING_KERNELS(GPCL_DECLARE_KERNEL)

/* The most tiles in a cloud is CUDA's largest block size, so that each tile can have a thread. */
#define GPCL_SAMPLING_MOST_TILES 1024u
#define GPCL_SAMPLING_SMALLEST_TILE 32u /* points: one for each lane of a warp */

/* A point's `min_distance` is its squared distance to the nearest sample, stored as the float's
 * bits plus one. That orders as the floats do, and leaves 0 for points that must never be
 * sampled. */
#define GPCL_SAMPLING_EXCLUDED 0u
#define GPCL_SAMPLING_INFINITELY_FAR (GPCL_FLOAT_INFINITY + 1)

typedef struct gpcl_sampling_tile {
  gpcl_batch_box box;
  uint64_t candidate; /* the best among its points */
} gpcl_sampling_tile;

typedef struct gpcl_sampling_args {
  GPCL_GLOBAL const float *points;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL const gpcl_sampling_cloud *clouds;
  GPCL_GLOBAL const gpcl_batch_point *sorted;
  GPCL_GLOBAL uint32_t *min_distance; /* of each sorted point */
  GPCL_GLOBAL gpcl_sampling_tile *tiles;
  GPCL_GLOBAL uint32_t *indices;
  gpcl_batch_shape shape;
  uint32_t index_whole_batch;
  uint32_t skip_near_origin;
} gpcl_sampling_args, gpcl_sampling_make_tile_args;

GPCL_RULE uint32_t gpcl_sampling_encode_distance(float distance) {
  return gpcl_float_bits(distance) + 1;
}

/* A point's `min_distance` before the first sample. */
GPCL_RULE uint32_t gpcl_sampling_initial_distance(const gpcl_sampling_args *args,
                                                  gpcl_batch_point point) {
  /* gpcl_sampling_options sets the limit at a squared norm of 1/1000, inclusive. 0.001f is the
   * first float above that, so `<` is the right test. */
  const float limit = 0.001f;
  const bool skipped =
      args->skip_near_origin && gpcl_batch_squared_norm(point.x, point.y, point.z) < limit;
  return gpcl_batch_is_finite(point) && !skipped ? GPCL_SAMPLING_INFINITELY_FAR
                                                 : GPCL_SAMPLING_EXCLUDED;
}

GPCL_RULE uint32_t gpcl_sampling_update_distance(uint32_t min_distance, gpcl_batch_point point,
                                                 gpcl_batch_point sample) {
  const uint32_t from_sample = gpcl_sampling_encode_distance(gpcl_batch_distance(point, sample));
  return GPCL_MIN(min_distance, from_sample);
}

/* A candidate for the next sample, packed so that the smallest is the best: the farthest point, and
 * among equals the lowest row. */
GPCL_RULE uint64_t gpcl_sampling_candidate(uint32_t min_distance, uint32_t row) {
  return (uint64_t)~min_distance << 32 | row;
}

#define GPCL_SAMPLING_NO_CANDIDATE gpcl_sampling_candidate(GPCL_SAMPLING_EXCLUDED, GPCL_NONE)

GPCL_RULE uint32_t gpcl_sampling_distance_of(uint64_t candidate) {
  return ~(uint32_t)(candidate >> 32);
}

/* The best candidate's row. If every point is excluded, the last sample is repeated. */
GPCL_RULE uint32_t gpcl_sampling_next_row(uint64_t candidate, uint32_t last_sample) {
  return gpcl_sampling_distance_of(candidate) == GPCL_SAMPLING_EXCLUDED ? last_sample
                                                                        : (uint32_t)candidate;
}

/* False if the sample is no nearer to the box than the largest `min_distance` in it, which is its
 * best candidate's. The sample can then lower none of them. */
GPCL_RULE bool gpcl_sampling_may_change(gpcl_batch_point sample, gpcl_batch_box box,
                                        uint64_t candidate) {
  return gpcl_sampling_encode_distance(gpcl_batch_box_distance(box, sample)) <
         gpcl_sampling_distance_of(candidate);
}

/* Where one cloud's points, samples and tiles lie. */
typedef struct gpcl_sampling_plan {
  gpcl_batch_range rows;
  gpcl_batch_range samples;
  uint32_t first_tile;
  uint32_t tiles;
  uint32_t tile_size;
} gpcl_sampling_plan;

GPCL_RULE gpcl_sampling_plan gpcl_sampling_plan_for(const gpcl_sampling_args *args,
                                                    uint32_t cloud) {
  gpcl_sampling_plan plan;
  plan.rows = gpcl_batch_rows(args->starts, &args->shape, GPCL_POINT_SIDE, cloud);
  plan.samples = gpcl_batch_rows(args->starts, &args->shape, GPCL_CENTRE_SIDE, cloud);
  const uint32_t size = plan.rows.end - plan.rows.begin, unit = GPCL_SAMPLING_SMALLEST_TILE;
  plan.first_tile = gpcl_batch_table_part(plan.rows, cloud, unit).begin;
  plan.tile_size = unit * GPCL_DIVIDE_UP(GPCL_MAX(size, 1u), unit * GPCL_SAMPLING_MOST_TILES);
  plan.tiles = GPCL_DIVIDE_UP(size, plan.tile_size);
  return plan;
}

GPCL_RULE gpcl_batch_range gpcl_sampling_tile_range(const gpcl_sampling_plan *plan, uint32_t tile) {
  const uint32_t begin = plan->rows.begin + tile * plan->tile_size;
  const gpcl_batch_range range = {begin, GPCL_MIN(begin + plan->tile_size, plan->rows.end)};
  return range;
}

/* `row` is GPCL_NONE in a cloud with no finite point. */
GPCL_RULE void gpcl_sampling_record(const gpcl_sampling_args *args, const gpcl_sampling_plan *plan,
                                    uint32_t sample, uint32_t row) {
  const uint32_t index = row == GPCL_NONE ? 0 : row - plan->rows.begin;
  args->indices[sample] = args->index_whole_batch ? plan->rows.begin + index : index;
}

/* For GPCL_NONE the position does not matter: it is the sample only if every point is excluded. */
GPCL_RULE gpcl_batch_point gpcl_sampling_point_at(const gpcl_sampling_args *args, uint32_t row) {
  const gpcl_batch_point none = {0, 0, 0, GPCL_NONE};
  if (row == GPCL_NONE)
    return none;
  return gpcl_read_batch_point(args->points, args->shape.width[GPCL_POINT_SIDE], row);
}

/* An item for each sorted point. The first item of each tile also finds its box and best
 * candidate. */
GPCL_RULE void gpcl_sampling_make_tile(uint32_t i, const gpcl_sampling_args *args) {
  args->min_distance[i] = gpcl_sampling_initial_distance(args, args->sorted[i]);
  const gpcl_sampling_plan plan = gpcl_sampling_plan_for(
      args, gpcl_batch_cloud_of(args->starts, &args->shape, GPCL_POINT_SIDE, i));
  const uint32_t number = (i - plan.rows.begin) / plan.tile_size;
  const gpcl_batch_range range = gpcl_sampling_tile_range(&plan, number);
  if (i != range.begin)
    return;
  gpcl_sampling_tile tile = {gpcl_batch_empty_box(), GPCL_SAMPLING_NO_CANDIDATE};
  for (uint32_t at = range.begin; at < range.end; at++) {
    const gpcl_batch_point point = args->sorted[at];
    if (gpcl_sampling_initial_distance(args, point) == GPCL_SAMPLING_EXCLUDED)
      continue;
    gpcl_widen_batch_box(&tile.box, point);
    tile.candidate =
        GPCL_MIN(tile.candidate, gpcl_sampling_candidate(GPCL_SAMPLING_INFINITELY_FAR, point.row));
  }
  args->tiles[plan.first_tile + number] = tile;
}

/* Updates every `step`-th point of the range for a new sample, and returns their best candidate. */
GPCL_RULE uint64_t gpcl_sampling_visit(const gpcl_sampling_args *args, gpcl_batch_range range,
                                       uint32_t step, gpcl_batch_point sample) {
  uint64_t best = GPCL_SAMPLING_NO_CANDIDATE;
  for (uint32_t at = range.begin; at < range.end; at += step) {
    const gpcl_batch_point point = args->sorted[at];
    const uint32_t min_distance =
        gpcl_sampling_update_distance(args->min_distance[at], point, sample);
    args->min_distance[at] = min_distance;
    best = GPCL_MIN(best, gpcl_sampling_candidate(min_distance, point.row));
  }
  return best;
}

#endif
