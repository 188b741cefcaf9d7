/* Grouping and its gradient. A slot is one element of the indices, numbered through the whole
 * batch.
 *
 * Interpolation has the same gradient with weights: a slot's term is its weight times its centre's
 * gradient. */
#ifndef GPCL_GROUPING_KERNELS_H
#define GPCL_GROUPING_KERNELS_H

#include "backend/kernel.h"
#include "batch/shape.h"
#include "common/denormals.h"

#define GPCL_GROUPING_KERNELS(X)                                                                   \
  X(grouping_copy, 4)                                                                              \
  X(grouping_key, 5)                                                                               \
  X(grouping_sum_run, 7)                                                                           \
  X(grouping_sum_point, 7)                                                                         \
  X(grouping_sum_weighted_run, 7)                                                                  \
  X(grouping_sum_weighted_point, 7)
GPCL_GROUPING_KERNELS(GPCL_DECLARE_KERNEL)

/* A band is this many channels, which one item handles. They share one load of the index, and their
 * own loads can be in flight together. */
#define GPCL_GROUPING_BAND 8u
/* A point's gradient is summed in runs of this many terms, and then the runs' sums are added. Every
 * empty ball refers to point 0, whose terms would otherwise keep one thread busy long after the
 * others. The number decides the rounding, so the public header promises it. */
#define GPCL_GROUPING_RUN 256u
/* The slots of a centre in interpolation. */
#define GPCL_WEIGHTED_SLOTS 3u

typedef struct gpcl_grouping_layout {
  gpcl_batch_shape shape;
  uint32_t points_first;
} gpcl_grouping_layout;

/* Both layouts can be indexed as [block][channel][point or slot]. With channels first, a block is a
 * cloud; with points first, it is one point or one centre. These give the last dimension. */
GPCL_RULE uint32_t gpcl_grouping_points_per_block(const gpcl_grouping_layout *layout) {
  return layout->points_first ? 1 : layout->shape.rows_per_cloud[GPCL_POINT_SIDE];
}

GPCL_RULE uint32_t gpcl_grouping_centres_per_block(const gpcl_grouping_layout *layout) {
  return layout->points_first ? 1 : layout->shape.rows_per_cloud[GPCL_CENTRE_SIDE];
}

GPCL_RULE uint32_t gpcl_grouping_slots_per_block(const gpcl_grouping_layout *layout) {
  return layout->shape.width[GPCL_CENTRE_SIDE] * gpcl_grouping_centres_per_block(layout);
}

/* The offset of channel 0 of a point or slot. Each further channel is `per_block` elements on. */
GPCL_RULE uint32_t gpcl_grouping_element(const gpcl_grouping_layout *layout, uint32_t number,
                                         uint32_t per_block) {
  return number + number / per_block * per_block * (layout->shape.width[GPCL_POINT_SIDE] - 1);
}

GPCL_RULE uint32_t gpcl_grouping_slots(const gpcl_grouping_layout *layout) {
  return layout->shape.rows[GPCL_CENTRE_SIDE] * layout->shape.width[GPCL_CENTRE_SIDE];
}

/* The rows of the cloud that a slot's index refers to. */
GPCL_RULE gpcl_batch_range gpcl_grouping_rows(GPCL_GLOBAL const uint32_t *starts,
                                              const gpcl_batch_shape *shape, uint32_t slot) {
  const uint32_t centre = slot / shape->width[GPCL_CENTRE_SIDE];
  return gpcl_batch_rows(starts, shape, GPCL_POINT_SIDE,
                         gpcl_batch_cloud_of(starts, shape, GPCL_CENTRE_SIDE, centre));
}

/* Processors differ in which NaN they make, so a result has only one. */
GPCL_RULE uint32_t gpcl_grouping_bits_of(float sum) {
  const uint32_t bits = gpcl_float_bits(sum);
  return gpcl_is_nan(bits, sizeof bits) ? GPCL_FLOAT_NAN : bits;
}

typedef struct gpcl_grouping_band {
  uint32_t number; /* of a slot, window or point */
  uint32_t channel;
  uint32_t channels;
} gpcl_grouping_band;

/* Items go through all `count` numbers for one band of channels, then for the next. */
GPCL_RULE gpcl_grouping_band gpcl_grouping_band_of(const gpcl_grouping_layout *layout,
                                                   uint32_t item, uint32_t count) {
  const uint32_t channel = item / count * GPCL_GROUPING_BAND;
  const uint32_t left = layout->shape.width[GPCL_POINT_SIDE] - channel;
  const gpcl_grouping_band band = {item % count, channel, GPCL_MIN(left, GPCL_GROUPING_BAND)};
  return band;
}

typedef struct gpcl_grouping_copy_args {
  GPCL_GLOBAL const uint32_t *features; /* floats, as their bits */
  GPCL_GLOBAL const uint32_t *indices;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *groups;
  gpcl_grouping_layout layout;
} gpcl_grouping_copy_args;

GPCL_RULE void gpcl_grouping_copy(uint32_t item, const gpcl_grouping_copy_args *args) {
  const gpcl_grouping_layout *layout = &args->layout;
  const gpcl_grouping_band band = gpcl_grouping_band_of(layout, item, gpcl_grouping_slots(layout));
  const gpcl_batch_range rows = gpcl_grouping_rows(args->starts, &layout->shape, band.number);
  const uint32_t index = args->indices[band.number];
  const uint32_t from_step = gpcl_grouping_points_per_block(layout);
  const uint32_t to_step = gpcl_grouping_slots_per_block(layout);
  const bool found = index < rows.end - rows.begin;
  const uint32_t missing = rows.begin == rows.end ? 0 : GPCL_FLOAT_NAN;
  const uint32_t from = found ? gpcl_grouping_element(layout, rows.begin + index, from_step) : 0;
  const uint32_t to = gpcl_grouping_element(layout, band.number, to_step);
  uint32_t values[GPCL_GROUPING_BAND];
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++)
    values[i] = found && i < band.channels ? args->features[from + (band.channel + i) * from_step]
                                           : missing;
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++)
    if (i < band.channels)
      args->groups[to + (band.channel + i) * to_step] = values[i];
}

typedef struct gpcl_grouping_key_args {
  GPCL_GLOBAL const uint32_t *indices;
  GPCL_GLOBAL const uint32_t *starts;
  GPCL_GLOBAL uint32_t *keys; /* the row of the slot's point; one past the last for a bad index */
  /* The offset of the slot's channel 0 in the groups; with weights, the slot itself. */
  GPCL_GLOBAL uint32_t *elements;
  GPCL_GLOBAL gpcl_batch_range *ranges;
  gpcl_grouping_layout layout;
  uint32_t is_weighted;
} gpcl_grouping_key_args;

/* Gives slot i its sort key. Item i also clears the range of point i, which saves a launch. */
GPCL_RULE void gpcl_grouping_key(uint32_t i, const gpcl_grouping_key_args *args) {
  const gpcl_grouping_layout *layout = &args->layout;
  const uint32_t points = layout->shape.rows[GPCL_POINT_SIDE];
  if (i < points)
    args->ranges[i].begin = args->ranges[i].end = 0;
  if (i >= gpcl_grouping_slots(layout))
    return;
  const gpcl_batch_range rows = gpcl_grouping_rows(args->starts, &layout->shape, i);
  const uint32_t index = args->indices[i];
  args->keys[i] = index < rows.end - rows.begin ? rows.begin + index : points;
  args->elements[i] = args->is_weighted
                          ? i
                          : gpcl_grouping_element(layout, i, gpcl_grouping_slots_per_block(layout));
}

/* The slots, sorted by point, are cut into windows of GPCL_GROUPING_RUN. Leaving aside each point's
 * first run, at most one run starts in any window. grouping_sum_run sums those runs, with an item
 * for each window. grouping_sum_point then sums each point's first run, and adds its others. */
typedef struct gpcl_grouping_sum_args {
  GPCL_GLOBAL const float *of_groups; /* with weights, one for each centre and channel */
  GPCL_GLOBAL const float *weights;
  GPCL_GLOBAL const uint32_t *keys;
  GPCL_GLOBAL const uint32_t *elements;
  GPCL_GLOBAL const gpcl_batch_range *ranges;
  GPCL_GLOBAL float *of_windows; /* for each window, its run's sum in every channel */
  GPCL_GLOBAL uint32_t *of_features;
  gpcl_grouping_layout layout;
} gpcl_grouping_sum_args, gpcl_grouping_sum_run_args, gpcl_grouping_sum_point_args,
    gpcl_grouping_sum_weighted_run_args, gpcl_grouping_sum_weighted_point_args;

GPCL_RULE uint32_t gpcl_grouping_windows(const gpcl_grouping_layout *layout) {
  return GPCL_DIVIDE_UP(gpcl_grouping_slots(layout), GPCL_GROUPING_RUN);
}

/* The terms that are loaded together. A ball's padding slots are adjacent and refer to one point.
 * If a GPU loaded them one at a time, it would evict their cache line between iterations. */
#ifdef GPCL_ON_HOST
#define GPCL_GROUPING_FETCH 1u
#else
#define GPCL_GROUPING_FETCH 8u
#endif

GPCL_RULE void gpcl_grouping_add_run(const gpcl_grouping_sum_args *args, gpcl_grouping_band band,
                                     uint32_t begin, uint32_t end, float *sums, bool is_weighted) {
  const gpcl_grouping_layout *layout = &args->layout;
  const uint32_t step =
      is_weighted ? gpcl_grouping_centres_per_block(layout) : gpcl_grouping_slots_per_block(layout);
  end = GPCL_MIN(end, begin + GPCL_GROUPING_RUN);
  for (uint32_t at = begin; at < end; at += GPCL_GROUPING_FETCH) {
    uint32_t elements[GPCL_GROUPING_FETCH];
    float weights[GPCL_GROUPING_FETCH];
    GPCL_UNROLL
    for (uint32_t term = 0; term < GPCL_GROUPING_FETCH; term++) {
      const uint32_t listed = args->elements[GPCL_MIN(at + term, end - 1)];
      elements[term] =
          is_weighted ? gpcl_grouping_element(layout, listed / GPCL_WEIGHTED_SLOTS, step) : listed;
      weights[term] = is_weighted ? args->weights[listed] : 1;
    }
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++) {
      GPCL_GLOBAL const float *terms =
          args->of_groups + (band.channel + GPCL_MIN(i, band.channels - 1)) * step;
      GPCL_UNROLL
      for (uint32_t term = 0; term < GPCL_GROUPING_FETCH; term++) {
        const float plain = at + term < end ? terms[elements[term]] : 0;
        const bool takes_weight = is_weighted && at + term < end;
        sums[i] = GPCL_ADD(sums[i], takes_weight ? GPCL_MULTIPLY(weights[term], plain) : plain);
      }
    }
  }
}

GPCL_RULE GPCL_GLOBAL float *gpcl_grouping_run_sums(const gpcl_grouping_sum_args *args,
                                                    gpcl_grouping_band band, uint32_t begin) {
  return args->of_windows + begin / GPCL_GROUPING_RUN * args->layout.shape.width[GPCL_POINT_SIDE] +
         band.channel;
}

GPCL_RULE void gpcl_grouping_add_later_run(uint32_t item, const gpcl_grouping_sum_args *args,
                                           bool is_weighted) {
  const gpcl_grouping_layout *layout = &args->layout;
  const gpcl_grouping_band band =
      gpcl_grouping_band_of(layout, item, gpcl_grouping_windows(layout));
  const uint32_t window = band.number * GPCL_GROUPING_RUN;
  const gpcl_batch_range range = args->ranges[args->keys[window]];
  const uint32_t begin = window + range.begin % GPCL_GROUPING_RUN;
  if (begin == range.begin || begin >= range.end)
    return;
  float sums[GPCL_GROUPING_BAND] = {0};
  gpcl_grouping_add_run(args, band, begin, range.end, sums, is_weighted);
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++)
    if (i < band.channels)
      gpcl_grouping_run_sums(args, band, begin)[i] = sums[i];
}

GPCL_RULE void gpcl_grouping_add_runs(uint32_t item, const gpcl_grouping_sum_args *args,
                                      bool is_weighted) {
  const gpcl_grouping_layout *layout = &args->layout;
  const gpcl_grouping_band band =
      gpcl_grouping_band_of(layout, item, layout->shape.rows[GPCL_POINT_SIDE]);
  const gpcl_batch_range range = args->ranges[band.number];
  float sums[GPCL_GROUPING_BAND] = {0};
  gpcl_grouping_add_run(args, band, range.begin, range.end, sums, is_weighted);
  for (uint32_t at = range.begin + GPCL_GROUPING_RUN; at < range.end; at += GPCL_GROUPING_RUN) {
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++)
      sums[i] =
          GPCL_ADD(sums[i], i < band.channels ? gpcl_grouping_run_sums(args, band, at)[i] : 0);
  }
  const uint32_t step = gpcl_grouping_points_per_block(layout);
  const uint32_t to = gpcl_grouping_element(layout, band.number, step) + band.channel * step;
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++)
    if (i < band.channels)
      args->of_features[to + i * step] = gpcl_grouping_bits_of(sums[i]);
}

/* Weights have kernels of their own, so that plain grouping does not pay for their registers. */
GPCL_RULE void gpcl_grouping_sum_run(uint32_t item, const gpcl_grouping_sum_args *args) {
  gpcl_grouping_add_later_run(item, args, false);
}

GPCL_RULE void gpcl_grouping_sum_point(uint32_t item, const gpcl_grouping_sum_args *args) {
  gpcl_grouping_add_runs(item, args, false);
}

GPCL_RULE void gpcl_grouping_sum_weighted_run(uint32_t item, const gpcl_grouping_sum_args *args) {
  gpcl_grouping_add_later_run(item, args, true);
}

GPCL_RULE void gpcl_grouping_sum_weighted_point(uint32_t item, const gpcl_grouping_sum_args *args) {
  gpcl_grouping_add_runs(item, args, true);
}

#endif
