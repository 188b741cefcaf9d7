/* Grouping on the CPU, one ball at a time. The divisions that locate a slot are then done once for
 * each ball, and the stores are consecutive. */
#include "grouping/cpu_kernels.h"
#include "grouping/kernels.h"

/* Copies `slots` slots of one centre, from slot `band.number` on. False, with nothing copied, if an
 * index is out of range. */
static bool copy_slots(const gpcl_grouping_copy_args *args, gpcl_grouping_band band,
                       uint32_t slots) {
  const gpcl_grouping_layout *layout = &args->layout;
  const gpcl_batch_range rows = gpcl_grouping_rows(args->starts, &layout->shape, band.number);
  const uint32_t *indices = args->indices + band.number;
  uint32_t any_missing = 0;
  for (uint32_t slot = 0; slot < slots; slot++)
    any_missing |= indices[slot] >= rows.end - rows.begin;
  if (any_missing)
    return false;
  const uint32_t from_step = gpcl_grouping_points_per_block(layout);
  const uint32_t to_step = gpcl_grouping_slots_per_block(layout);
  const size_t point_step = layout->points_first ? layout->shape.width[GPCL_POINT_SIDE] : 1;
  const uint32_t *cloud = args->features + gpcl_grouping_element(layout, rows.begin, from_step);
  uint32_t *ball = args->groups + gpcl_grouping_element(layout, band.number, to_step);
  for (uint32_t channel = band.channel; channel < band.channel + band.channels; channel++) {
    const uint32_t *from = cloud + channel * from_step;
    uint32_t *to = ball + channel * to_step;
    for (uint32_t slot = 0; slot < slots; slot++)
      to[slot] = from[indices[slot] * point_step];
  }
  return true;
}

uint32_t gpcl_cpu_grouping_copy(const void *argument, uint32_t begin, uint32_t end) {
  const gpcl_grouping_copy_args args = *(const gpcl_grouping_copy_args *)argument;
  const uint32_t nsample = args.layout.shape.width[GPCL_CENTRE_SIDE];
  while (begin < end) {
    const gpcl_grouping_band band =
        gpcl_grouping_band_of(&args.layout, begin, gpcl_grouping_slots(&args.layout));
    const uint32_t slots = GPCL_MIN(nsample - band.number % nsample, end - begin);
    if (!copy_slots(&args, band, slots))
      for (uint32_t item = begin; item < begin + slots; item++)
        gpcl_grouping_copy(item, &args);
    begin += slots;
  }
  return end;
}
