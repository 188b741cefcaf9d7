/* Cell keys in vector instructions, for the usual grid whose keys fit a word. */
#include "backend/cpu/lanes.h"

uint32_t gpcl_cpu_find_key_word(const void *arguments, uint32_t begin, uint32_t end) {
  const gpcl_find_key_word_args args = *(const gpcl_find_key_word_args *)arguments;
  const gpcl_frame *frame = &args.frame;
  if (args.order || !gpcl_suits_lanes(&args.layout) || !frame->is_near ||
      frame->part_limit[0] > UINT32_MAX)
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
    memcpy(args.keys + i, &key, sizeof key);
  }
  return i;
}
