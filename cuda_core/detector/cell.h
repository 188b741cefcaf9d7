/* A detector's grid: the cell of a point, its key, and its coordinates. */
#ifndef GPCL_DETECTOR_CELL_H
#define GPCL_DETECTOR_CELL_H

#include "common/denormals.h"
#include "common/rounded.h"

/* A key has this many bits for each axis, x lowest. */
#define GPCL_DETECTOR_AXIS_BITS 21
#define GPCL_OUTSIDE_KEY (~(uint64_t)0)

typedef struct gpcl_detector_grid {
  float low[3];
  float size[3];
  float cells[3];
  uint32_t columns; /* of coordinates: 3, or 4 with the cloud's number */
} gpcl_detector_grid;

/* Divide, as spconv does: multiplying by the inverse moves points that lie near a cell face. */
GPCL_RULE uint64_t gpcl_detector_key(const gpcl_detector_grid *grid, GPCL_GLOBAL const float *row) {
  uint64_t key = 0;
  bool inside = true;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const float cell =
        gpcl_rounded_quotient(GPCL_SUBTRACT(row[axis], grid->low[axis]), grid->size[axis]);
    inside = inside && GPCL_IS_AT_MOST(0.0f, cell) && GPCL_IS_LESS(cell, grid->cells[axis]);
    key |= (uint64_t)(inside ? (int32_t)cell : 0) << axis * GPCL_DETECTOR_AXIS_BITS;
  }
  return inside ? key : GPCL_OUTSIDE_KEY;
}

/* Where a search for the key starts, in a hash table of `entries`. */
GPCL_RULE uint32_t gpcl_detector_hash(uint64_t key, uint32_t entries) {
  return (uint32_t)((key * GPCL_GOLDEN_LONG >> 32) * entries >> 32);
}

GPCL_RULE void gpcl_write_coordinates(const gpcl_detector_grid *grid, uint64_t key, uint32_t cloud,
                                      GPCL_GLOBAL uint32_t *all, uint32_t row) {
  GPCL_GLOBAL uint32_t *at = all + (uint64_t)row * grid->columns;
  if (grid->columns > 3)
    *at++ = cloud;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t cell =
        (uint32_t)(key >> axis * GPCL_DETECTOR_AXIS_BITS) % (1u << GPCL_DETECTOR_AXIS_BITS);
    at[2 - axis] = key == GPCL_OUTSIDE_KEY ? GPCL_NONE : cell;
  }
}

#endif
