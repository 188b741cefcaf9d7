/* Cell keys in vector instructions, for the usual grid whose keys fit a word. */
#include "backend/cpu/lanes.h"

static bool cells_fit_lanes(const gpcl_frame *frame) {
  const int64_t reach = 1 << 30;
  bool fit = frame->parts == 1 && frame->part_limit[0] <= UINT32_MAX;
  for (int axis = 0; axis < 3 && fit; axis++)
    fit = frame->min_cell[axis] > -reach &&
          frame->min_cell[axis] + (int64_t)frame->cells[axis] < reach &&
          gpcl_as_float(frame->lattice.inverse[axis]) > 0;
  return fit;
}

uint32_t gpcl_cpu_find_key_word(const void *arguments, uint32_t begin, uint32_t end) {
  const gpcl_find_key_word_args args = *(const gpcl_find_key_word_args *)arguments;
  const gpcl_frame *frame = &args.frame;
  if (args.order_so_far || !gpcl_suits_lanes(&args.layout) || !cells_fit_lanes(frame))
    return begin;
  const uint32_t no_cell = (uint32_t)frame->part_limit[0];
  uint32_t i = begin;
  for (; gpcl_lanes_fit(i, end); i += GPCL_LANES) {
    gpcl_floats p[3];
    const gpcl_ints kept = gpcl_read_lanes(args.points, &args.layout, i, p) &
                           (gpcl_read_markers(args.markers, i) == GPCL_KEPT);
    gpcl_words key = {0};
    GPCL_UNROLL
    for (int axis = 2; axis >= 0; axis--) {
      const gpcl_floats scaled = (p[axis] - gpcl_as_float(frame->lattice.origin[axis])) *
                                 gpcl_as_float(frame->lattice.inverse[axis]);
      const gpcl_ints cell = gpcl_floor_lanes((gpcl_floats)((gpcl_ints)scaled & kept));
      key = key * (uint32_t)frame->cells[axis] + (gpcl_words)cell - (uint32_t)frame->min_cell[axis];
    }
    key = (key & (gpcl_words)kept) | (no_cell & (gpcl_words)~kept);
    const gpcl_words order = i + (gpcl_words){0, 1, 2, 3};
    memcpy(args.keys + i, &key, sizeof key);
    memcpy(args.order + i, &order, sizeof order);
  }
  return i;
}

uint32_t gpcl_cpu_mark_new_cell(const void *arguments, uint32_t begin, uint32_t end) {
  const gpcl_mark_new_cell_args *args = arguments;
  const uint32_t *keys = args->whole_keys, no_cell = (uint32_t)args->frame.part_limit[0];
  if (!keys || begin == end)
    return begin;
  gpcl_mark_new_cell(begin, args);
  uint8_t *starts = args->starts;
  uint32_t i = begin + 1;
  /* The portable rule finds where the points in cells end. */
  for (; gpcl_lanes_fit(i, end) && keys[i + GPCL_LANES - 1] != no_cell; i += GPCL_LANES) {
    gpcl_ints here, before;
    memcpy(&here, keys + i, sizeof here);
    memcpy(&before, keys + i - 1, sizeof before);
    gpcl_write_markers(starts, i, (here != before) & 1);
  }
  return i;
}
