/* The cell keys of a stretch, as gpcl_sort_key_part() gives them. */
#ifndef GPCL_BUCKET_KEYS_CPU_H
#define GPCL_BUCKET_KEYS_CPU_H

#include "cloud/stretch_cpu.h"

/* `narrow` says that a word holds every key. */
GPCL_RULE void gpcl_find_near_keys(const gpcl_stretch *stretch, const gpcl_frame *given,
                                   bool narrow, uint64_t *restrict keys) {
  const gpcl_frame frame = *given;
  const uint32_t columns = (uint32_t)frame.cells[0], rows = (uint32_t)frame.cells[1];
  for (size_t k = 0, count = gpcl_whole_vectors(stretch->count); k < count; k++) {
    const uint32_t kept = gpcl_kept_mask(stretch, k);
    uint32_t place[3];
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      const float scaled = (stretch->axis[axis][k] - gpcl_as_float(frame.lattice.origin[axis])) *
                           gpcl_as_float(frame.lattice.inverse[axis]);
      place[axis] =
          (uint32_t)gpcl_floor_near(gpcl_mask_float(scaled, kept)) - (uint32_t)frame.min_cell[axis];
    }
    if (narrow) {
      const uint32_t key = place[0] + columns * (place[1] + rows * place[2]);
      keys[k] = (key & kept) | ((uint32_t)frame.part_limit[0] & ~kept);
    } else {
      const uint64_t key = place[0] + columns * (place[1] + (uint64_t)rows * place[2]);
      keys[k] = kept ? key : frame.part_limit[0];
    }
  }
}

/* Reads the stretch's positions too, if the frame is near. */
GPCL_RULE void gpcl_find_keys(const gpcl_points *points, const gpcl_frame *frame,
                              gpcl_stretch *stretch, uint64_t *keys) {
  if (!frame->is_near) {
    for (uint32_t k = 0; k < stretch->count; k++)
      keys[k] = gpcl_sort_key_part(points->data, points->markers, &points->layout, frame,
                                   stretch->first + k, 0);
    return;
  }
  gpcl_read_stretch(points, stretch);
  if (frame->part_limit[0] <= UINT32_MAX)
    gpcl_find_near_keys(stretch, frame, true, keys);
  else
    gpcl_find_near_keys(stretch, frame, false, keys);
}

#endif
