/* Interpolation: the weighted sum of the features of a centre's three slots. */
#ifndef GPCL_GROUPING_INTERPOLATION_KERNELS_H
#define GPCL_GROUPING_INTERPOLATION_KERNELS_H

#include "grouping/kernels.h"

#define GPCL_GROUPING_INTERPOLATION_KERNELS(X) X(grouping_interpolate, 4)
GPCL_GROUPING_INTERPOLATION_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_grouping_interpolate_args {
  GPCL_GLOBAL const float *features;
  GPCL_GLOBAL const uint32_t *indices;
  GPCL_GLOBAL const float *weights;
  GPCL_GLOBAL uint32_t *interpolated; /* floats, as their bits */
  gpcl_grouping_layout layout;
} gpcl_grouping_interpolate_args;

/* An item does one band of one centre. Adjacent items write adjacent floats: those of adjacent
 * centres, or with points first of adjacent channels. So here a band's channels are interleaved
 * with those of the other bands. */
GPCL_RULE void gpcl_grouping_interpolate(uint32_t item,
                                         const gpcl_grouping_interpolate_args *args) {
  const gpcl_grouping_layout *layout = &args->layout;
  const uint32_t centres = layout->shape.rows[GPCL_CENTRE_SIDE];
  const uint32_t channels = layout->shape.width[GPCL_POINT_SIDE];
  const uint32_t bands = GPCL_DIVIDE_UP(channels, GPCL_GROUPING_BAND);
  const uint32_t centre = layout->points_first ? item / bands : item % centres;
  const uint32_t band = layout->points_first ? item % bands : item / centres;
  const gpcl_batch_range rows = gpcl_grouping_rows(0, &layout->shape, centre * GPCL_WEIGHTED_SLOTS);
  const uint32_t from_step = gpcl_grouping_points_per_block(layout);
  const uint32_t to_step = gpcl_grouping_centres_per_block(layout);
  uint32_t from[GPCL_WEIGHTED_SLOTS];
  float weights[GPCL_WEIGHTED_SLOTS];
  bool found = true;
  GPCL_UNROLL
  for (uint32_t slot = 0; slot < GPCL_WEIGHTED_SLOTS; slot++) {
    const uint32_t index = args->indices[centre * GPCL_WEIGHTED_SLOTS + slot];
    found = found && index < rows.end - rows.begin;
    from[slot] = found ? gpcl_grouping_element(layout, rows.begin + index, from_step) : 0;
    weights[slot] = args->weights[centre * GPCL_WEIGHTED_SLOTS + slot];
  }
  uint32_t values[GPCL_GROUPING_BAND];
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++) {
    const uint32_t channel = band + i * bands;
    values[i] = rows.begin == rows.end ? 0 : GPCL_FLOAT_NAN;
    if (!found || channel >= channels)
      continue;
    GPCL_GLOBAL const float *features = args->features + channel * from_step;
    float sum = GPCL_MULTIPLY(weights[0], features[from[0]]);
    GPCL_UNROLL
    for (uint32_t slot = 1; slot < GPCL_WEIGHTED_SLOTS; slot++)
      sum = GPCL_ADD(sum, GPCL_MULTIPLY(weights[slot], features[from[slot]]));
    values[i] = gpcl_grouping_bits_of(sum);
  }
  const uint32_t to = gpcl_grouping_element(layout, centre, to_step);
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_GROUPING_BAND; i++)
    if (band + i * bands < channels)
      args->interpolated[to + (band + i * bands) * to_step] = values[i];
}

#endif
