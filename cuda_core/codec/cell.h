/* Converts between positions and the tree's cells.
 *
 * A coordinate is rounded to a tick (step.h) and counted from the cloud's lowest tick. The cell
 * holds up to 21 low bits of that. Any higher bits are the axis's rest, which is coded as a channel
 * of its own. So a cloud of any extent fits in one tree, and a small one pays nothing for that. */
#ifndef GPCL_CODEC_CELL_H
#define GPCL_CODEC_CELL_H

#include "codec/cone.h"
#include "codec/step.h"
#include "common/morton.h"
#include "common/point.h"

#define GPCL_GPC_AXIS_BITS GPCL_MORTON_AXIS_BITS
#define GPCL_GPC_MOST_RINGS 256

/* The height model: how a point's z is predicted. */
enum {
  GPCL_GPC_LEVEL, /* the height of a recent point */
  GPCL_GPC_CONES, /* on the cone through a recent point; see cone.h */
  GPCL_GPC_RINGS  /* on a listed cone: the cell's z is its number, and z's rest the error */
};

typedef struct gpcl_gpc_axis {
  gpcl_gpc_step step;
  int64_t first;  /* the lowest tick */
  uint32_t bits;  /* of a tick that the cell holds */
  uint32_t shift; /* the tree splits on its bits as if they were this much higher */
  uint32_t rest;  /* which of a point's rests is this axis's, or GPCL_NONE */
  int32_t sensor; /* the sensor's coordinate, in ticks from `first` */
} gpcl_gpc_axis;

typedef struct gpcl_gpc_space {
  gpcl_gpc_axis axes[3];
  uint32_t heights; /* the height model */
  uint32_t rings;
  uint32_t rests; /* of each point */
  uint32_t unused;
} gpcl_gpc_space;

/* A cell packs x, y and z in 21 bits each, x lowest. */
GPCL_RULE uint32_t gpcl_gpc_coordinate(uint64_t cell, int axis) {
  return (uint32_t)(cell >> axis * GPCL_GPC_AXIS_BITS) & ((1u << GPCL_GPC_AXIS_BITS) - 1);
}

GPCL_RULE uint64_t gpcl_gpc_on_axis(uint64_t coordinate, int axis) {
  return coordinate << axis * GPCL_GPC_AXIS_BITS;
}

/* The tree's order is that of a Morton code with z highest. Frames of lidar scans are then 1 to 3%
 * smaller than with x highest. */
GPCL_RULE uint64_t gpcl_gpc_morton_code(const gpcl_gpc_space *space, uint64_t cell) {
  return gpcl_morton_code(gpcl_gpc_coordinate(cell, 2) << space->axes[2].shift,
                          gpcl_gpc_coordinate(cell, 1) << space->axes[1].shift,
                          gpcl_gpc_coordinate(cell, 0) << space->axes[0].shift);
}

GPCL_RULE int32_t gpcl_gpc_radius_of(const gpcl_gpc_space *space, uint64_t cell) {
  return gpcl_gpc_radius((int32_t)gpcl_gpc_coordinate(cell, 0) - space->axes[0].sensor,
                         (int32_t)gpcl_gpc_coordinate(cell, 1) - space->axes[1].sensor);
}

/* `slopes` ascend. */
GPCL_RULE uint32_t gpcl_gpc_nearest_ring(GPCL_GLOBAL const int32_t *slopes, uint32_t rings,
                                         int32_t slope) {
  uint32_t ring = 0;
  for (uint32_t left = rings; left > 1; left -= left / 2) {
    const uint32_t other = ring + left / 2;
    ring = slopes[other - 1] + slopes[other] < 2 * slope ? other : ring;
  }
  return ring;
}

/* +1 if the cone passes above the middle of its nearest cell, and -1 if below. An error is
 * multiplied by this, so that the likelier direction always has the same sign. */
GPCL_RULE int64_t gpcl_gpc_lean(int32_t slope, int32_t radius) {
  return 1 - 2 * (gpcl_gpc_half_rise(slope, radius) & 1);
}

GPCL_RULE uint64_t gpcl_gpc_to_cell(const gpcl_gpc_space *space, GPCL_GLOBAL const int32_t *slopes,
                                    const gpcl_position *position, const gpcl_layout *layout,
                                    GPCL_GLOBAL uint64_t *rests) {
  uint64_t cell = 0;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const gpcl_gpc_axis *along = &space->axes[axis];
    const uint64_t ticks =
        (uint64_t)gpcl_gpc_tick(position->bits[axis], layout->size[axis], &along->step) -
        (uint64_t)along->first;
    uint64_t low = ticks & ((1u << along->bits) - 1), rest = ticks >> along->bits;
    if (axis == 2 && space->heights == GPCL_GPC_RINGS) {
      const int32_t radius = gpcl_gpc_radius_of(space, cell), rise = (int32_t)ticks - along->sensor;
      low = gpcl_gpc_nearest_ring(slopes, space->rings, gpcl_gpc_slope(rise, radius));
      rest = (uint64_t)((rise - gpcl_gpc_rise(slopes[low], radius)) *
                        gpcl_gpc_lean(slopes[low], radius));
    }
    if (along->rest != GPCL_NONE)
      rests[along->rest] = rest;
    cell |= gpcl_gpc_on_axis(low, axis);
  }
  return cell;
}

GPCL_RULE void gpcl_gpc_from_cell(const gpcl_gpc_space *space, GPCL_GLOBAL const int32_t *slopes,
                                  uint64_t cell, GPCL_GLOBAL const uint64_t *rests,
                                  const gpcl_layout *layout, GPCL_GLOBAL uint8_t *point) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const gpcl_gpc_axis *along = &space->axes[axis];
    const uint32_t low = gpcl_gpc_coordinate(cell, axis);
    const uint64_t rest = along->rest != GPCL_NONE ? rests[along->rest] : 0;
    uint64_t ticks = rest << along->bits | low;
    if (axis == 2 && space->heights == GPCL_GPC_RINGS) {
      const int32_t slope = slopes[GPCL_MIN(low, space->rings - 1)];
      const int32_t radius = gpcl_gpc_radius_of(space, cell);
      ticks = (uint64_t)(int64_t)(along->sensor + gpcl_gpc_rise(slope, radius)) +
              rest * (uint64_t)gpcl_gpc_lean(slope, radius);
    }
    const uint32_t size = layout->size[axis] == 8 ? 8 : 4;
    gpcl_store(point + layout->offset[axis], size,
               gpcl_gpc_value((int64_t)((uint64_t)along->first + ticks), size, &along->step));
  }
}

#endif
