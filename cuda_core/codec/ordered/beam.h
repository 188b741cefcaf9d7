/* Which beam a point belongs to. The frame stores each point's beam, so this is the encoder's
 * affair; it need only give the same answer on every back end. */
#ifndef GPCL_CODEC_ORDERED_BEAM_H
#define GPCL_CODEC_ORDERED_BEAM_H

#include "codec/inverse_root.h"
#include "common/point.h"

#define GPCL_ORDERED_MOST_BEAMS 256u

/* A clue is a number that a table turns into the beam. With this many, a clue of elevation is 0.03
 * degrees wide, which is a quarter of the gap between the closest beams of a 128-beam lidar. */
#define GPCL_ORDERED_CLUES 4096u

enum {
  GPCL_ORDERED_FROM_PERIOD,   /* the beams take turns, and no point is left out */
  GPCL_ORDERED_FROM_FIELD,    /* a field such as `ring` names the beam */
  GPCL_ORDERED_FROM_ELEVATION /* each beam sweeps a cone; only for floats */
};

typedef struct gpcl_ordered_clue {
  uint32_t source;
  uint32_t period;
  uint32_t offset; /* of the field's lowest byte */
  float origin[3];
} gpcl_ordered_clue;

GPCL_RULE float gpcl_ordered_from_origin(const gpcl_ordered_clue *clue, const gpcl_layout *layout,
                                         GPCL_GLOBAL const uint8_t *point, int axis) {
  return gpcl_as_float(gpcl_load_word(point + layout->offset[axis])) - clue->origin[axis];
}

GPCL_RULE uint32_t gpcl_ordered_find_clue(const gpcl_ordered_clue *clue, const gpcl_layout *layout,
                                          GPCL_GLOBAL const uint8_t *point, uint32_t entry) {
  if (clue->source != GPCL_ORDERED_FROM_ELEVATION)
    return clue->source == GPCL_ORDERED_FROM_FIELD ? point[clue->offset] : entry % clue->period;
  const float x = gpcl_ordered_from_origin(clue, layout, point, 0);
  const float y = gpcl_ordered_from_origin(clue, layout, point, 1);
  const float z = gpcl_ordered_from_origin(clue, layout, point, 2);
  const float squared = x * x + y * y + z * z;
  /* Within these limits it does not matter whether a device flushes denormals. */
  if (!(squared > 1e-12f && squared < 1e24f))
    return 0;
  const float sine = z * gpcl_gpc_inverse_root(squared), middle = 0.5f * GPCL_ORDERED_CLUES;
  return (uint32_t)(int32_t)(sine * (middle - 1) + middle);
}

#endif
