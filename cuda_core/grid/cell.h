/* The cell of a point, and the key that puts cells in PCL's order. */
#ifndef GPCL_GRID_CELL_H
#define GPCL_GRID_CELL_H

#include "cloud/point.h"

/* Up to here a cell's number is its floor. Beyond, not every integer is a double, and cells are
 * numbered by the values that exist, so that even 1e300 has a cell that fits 64 bits. */
#define GPCL_PLAIN_CELL_BITS 53

#define GPCL_NEAR_CELLS (1 << 30)

/* Each number is the bits of its axis' own type. */
typedef struct gpcl_lattice {
  uint64_t leaf[3];
  uint64_t inverse[3];
  uint64_t origin[3];
  uint64_t origin_at_minimum; /* until the bounds are known */
} gpcl_lattice;

/* Order keys. `low` is above `high` while there is no point. */
typedef struct gpcl_bounds {
  uint64_t low[3];
  uint64_t high[3];
} gpcl_bounds;

/* A lattice fitted to a cloud. A key has one part, the cell's linear index, if that fits 63 bits;
 * otherwise three, the cell's place along x, y and z. The last part is the most significant. */
typedef struct gpcl_frame {
  gpcl_lattice lattice;
  gpcl_bounds bounds;
  int64_t min_cell[3];
  uint64_t cells[3];
  uint64_t part_limit[3]; /* each part is below its limit; 0 while there is no point */
  uint32_t parts;
  uint32_t is_near; /* floats, one part, and cells within GPCL_NEAR_CELLS: words are enough */
} gpcl_frame;

/* `floored` and `coordinate` are bits. A product that overflowed is told apart by its coordinate,
 * which the smallest leaf keeps within 2^61 of the largest number. */
GPCL_RULE int64_t gpcl_far_cell(uint64_t floored, uint64_t coordinate, uint32_t size) {
  const uint64_t sign = gpcl_sign_bit(size), infinity = gpcl_infinity(size);
  const uint32_t fraction_bits = size == 8 ? GPCL_DOUBLE_FRACTION_BITS : GPCL_FLOAT_FRACTION_BITS;
  const uint64_t bias = infinity >> (fraction_bits + 1);
  const uint64_t first_far = (bias + GPCL_PLAIN_CELL_BITS) << fraction_bits;
  const uint64_t first_overflow = infinity - ((uint64_t)61 << fraction_bits);
  uint64_t steps = GPCL_MIN(floored & ~sign, infinity) - first_far;
  if (!gpcl_is_finite(floored, size) && ((floored ^ coordinate) & sign) == 0)
    steps += GPCL_MAX(coordinate & ~sign, first_overflow) - first_overflow;
  const int64_t cell = (int64_t)(((uint64_t)1 << GPCL_PLAIN_CELL_BITS) + steps);
  /* A NaN is an infinite difference times an inverse of zero: an infinite leaf has one cell. */
  return gpcl_is_nan(floored, size) ? 0 : floored & sign ? -cell : cell;
}

/* Multiply by the inverse, as PCL does: dividing moves points that lie on a cell face. */
GPCL_RULE float gpcl_floor_float(float x, const gpcl_lattice *lattice, int axis) {
  return floorf((x - gpcl_as_float(lattice->origin[axis])) * gpcl_as_float(lattice->inverse[axis]));
}

#if GPCL_HAS_DOUBLE
GPCL_RULE double gpcl_floor_double(double x, const gpcl_lattice *lattice, int axis) {
  return floor((x - gpcl_as_double(lattice->origin[axis])) *
               gpcl_as_double(lattice->inverse[axis]));
}
#endif

GPCL_RULE int64_t gpcl_cell(uint64_t coordinate, uint32_t size, const gpcl_lattice *lattice,
                            int axis) {
  const float plain_limit = (float)((uint64_t)1 << GPCL_PLAIN_CELL_BITS);
#if GPCL_HAS_DOUBLE
  if (size == 8) {
    const double cell = gpcl_floor_double(gpcl_as_double(coordinate), lattice, axis);
    return fabs(cell) < plain_limit ? (int64_t)cell
                                    : gpcl_far_cell(gpcl_double_bits(cell), coordinate, 8);
  }
#endif
  const float cell = gpcl_floor_float(gpcl_as_float(coordinate), lattice, axis);
  return fabsf(cell) < plain_limit ? (int64_t)cell
                                   : gpcl_far_cell(gpcl_float_bits(cell), coordinate, 4);
}

GPCL_RULE void gpcl_clear_bounds(gpcl_bounds *bounds) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds->low[axis] = ~(uint64_t)0;
    bounds->high[axis] = 0;
  }
}

GPCL_RULE void gpcl_widen_bounds(gpcl_bounds *bounds, const gpcl_position *position,
                                 const gpcl_layout *layout) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t key = gpcl_order_key(position->bits[axis], layout->size[axis], GPCL_REAL);
    bounds->low[axis] = GPCL_MIN(bounds->low[axis], key);
    bounds->high[axis] = GPCL_MAX(bounds->high[axis], key);
  }
}

GPCL_RULE void gpcl_join_bounds(gpcl_bounds *bounds, const gpcl_bounds *other) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds->low[axis] = GPCL_MIN(bounds->low[axis], other->low[axis]);
    bounds->high[axis] = GPCL_MAX(bounds->high[axis], other->high[axis]);
  }
}

/* Completes a frame whose lattice and bounds are set. */
GPCL_RULE void gpcl_fit_frame(gpcl_frame *frame, const gpcl_layout *layout) {
  const bool empty = frame->bounds.low[0] > frame->bounds.high[0];
  uint32_t key_bits = 0;
  bool is_near = !gpcl_has_doubles(layout);
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t size = layout->size[axis];
    const uint64_t low = empty ? 0 : gpcl_real_of_key(frame->bounds.low[axis], size);
    const uint64_t high = gpcl_real_of_key(frame->bounds.high[axis], size);
    if (frame->lattice.origin_at_minimum)
      frame->lattice.origin[axis] = low;
    const int64_t first = empty ? 0 : gpcl_cell(low, size, &frame->lattice, axis);
    const int64_t last = empty ? -1 : gpcl_cell(high, size, &frame->lattice, axis);
    frame->min_cell[axis] = first;
    frame->cells[axis] = frame->part_limit[axis] = (uint64_t)last - (uint64_t)first + 1;
    key_bits += gpcl_bit_length(frame->cells[axis]);
    is_near &= first > -GPCL_NEAR_CELLS && last < GPCL_NEAR_CELLS &&
               gpcl_as_float(frame->lattice.inverse[axis]) > 0;
  }
  frame->is_near = is_near && key_bits < 64;
  frame->parts = key_bits < 64 ? 1 : 3;
  if (frame->parts == 1)
    frame->part_limit[0] = frame->cells[0] * frame->cells[1] * frame->cells[2];
}

GPCL_RULE uint64_t gpcl_near_key(const gpcl_position *position, const gpcl_frame *frame) {
  uint32_t place[3];
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const float cell = gpcl_floor_float(gpcl_as_float(position->bits[axis]), &frame->lattice, axis);
    place[axis] = (uint32_t)(int32_t)cell - (uint32_t)frame->min_cell[axis];
  }
  return place[0] +
         (uint32_t)frame->cells[0] * (place[1] + (uint64_t)(uint32_t)frame->cells[1] * place[2]);
}

GPCL_RULE uint64_t gpcl_key_part(const gpcl_position *position, const gpcl_layout *layout,
                                 const gpcl_frame *frame, uint32_t part) {
  if (frame->is_near)
    return gpcl_near_key(position, frame);
  uint64_t place[3];
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++)
    place[axis] =
        (uint64_t)gpcl_cell(position->bits[axis], layout->size[axis], &frame->lattice, axis) -
        (uint64_t)frame->min_cell[axis];
  if (frame->parts == 1)
    return place[0] + frame->cells[0] * (place[1] + frame->cells[1] * place[2]);
  return part == 0 ? place[0] : part == 1 ? place[1] : place[2];
}

#endif
