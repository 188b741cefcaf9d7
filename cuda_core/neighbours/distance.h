/* Squared distances from a query to the members of a leaf or a group.
 *
 * Rounding never reverses an order, so the distances to a box, taken with the same steps, bound
 * those to its points exactly. Distances are never negative, so their bits order as they do. */
#ifndef GPCL_NEIGHBOURS_DISTANCE_H
#define GPCL_NEIGHBOURS_DISTANCE_H

#include "neighbours/tree.h"

#if defined(GPCL_ON_HOST) && defined(__SSE2__)
#include <emmintrin.h>
#endif

/* The bits of a reach that no distance is within. */
#define GPCL_NO_REACH(wide) ((wide) ? ~(uint64_t)0 : GPCL_NONE)

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type. */
#define GPCL_DEFINE_DISTANCES(suffix, real, number, bits_of)                                       \
  GPCL_RULE uint64_t gpcl_squared_length_##suffix(const real d[3]) {                               \
    return bits_of((d[0] * d[0] + d[1] * d[1]) + d[2] * d[2]);                                     \
  }                                                                                                \
                                                                                                   \
  GPCL_RULE uint64_t gpcl_to_point_##suffix(const gpcl_spot *query,                                \
                                            GPCL_GLOBAL const real *lane) {                        \
    real d[3];                                                                                     \
    GPCL_UNROLL                                                                                    \
    for (uint32_t axis = 0; axis < 3; axis++)                                                      \
      d[axis] = lane[axis * GPCL_FAN] - number(query->bits[axis]);                                 \
    return gpcl_squared_length_##suffix(d);                                                        \
  }                                                                                                \
                                                                                                   \
  GPCL_RULE uint64_t gpcl_to_box_##suffix(const gpcl_spot *query, GPCL_GLOBAL const real *lane,    \
                                          bool far_corner) {                                       \
    real d[3];                                                                                     \
    GPCL_UNROLL                                                                                    \
    for (uint32_t axis = 0; axis < 3; axis++) {                                                    \
      const real below = lane[axis * GPCL_FAN] - number(query->bits[axis]);                        \
      const real above = number(query->bits[axis]) - lane[(3 + axis) * GPCL_FAN];                  \
      const real gap = GPCL_MAX(below, above);                                                     \
      d[axis] = far_corner ? GPCL_MIN(below, above) : GPCL_MAX(gap, (real)0);                      \
    }                                                                                              \
    return gpcl_squared_length_##suffix(d);                                                        \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

GPCL_DEFINE_DISTANCES(floats, float, gpcl_as_float, gpcl_float_bits)
#if GPCL_HAS_DOUBLE
GPCL_DEFINE_DISTANCES(doubles, double, gpcl_as_double, gpcl_double_bits)
#endif

GPCL_RULE uint64_t gpcl_to_point(const gpcl_spot *query, GPCL_GLOBAL const uint8_t *leaf,
                                 uint64_t lane, bool wide) {
#if GPCL_HAS_DOUBLE
  if (wide)
    return gpcl_to_point_doubles(query, (GPCL_GLOBAL const double *)leaf + lane);
#endif
  return gpcl_to_point_floats(query, (GPCL_GLOBAL const float *)leaf + lane);
}

/* To the nearest place in the box, or to the farthest. */
GPCL_RULE uint64_t gpcl_to_box(const gpcl_spot *query, GPCL_GLOBAL const uint8_t *group,
                               uint64_t lane, bool far_corner, bool wide) {
#if GPCL_HAS_DOUBLE
  if (wide)
    return gpcl_to_box_doubles(query, (GPCL_GLOBAL const double *)group + lane, far_corner);
#endif
  return gpcl_to_box_floats(query, (GPCL_GLOBAL const float *)group + lane, far_corner);
}

/* False for a NaN on either side. */
GPCL_RULE bool gpcl_is_within(uint64_t distance, uint64_t reach, bool wide) {
#if GPCL_HAS_DOUBLE
  if (wide)
    return gpcl_as_double(distance) <= gpcl_as_double(reach);
#endif
  return gpcl_as_float(distance) <= gpcl_as_float(reach);
}

/* A distance for each lane. */
typedef union gpcl_distance_row {
  uint32_t narrow[GPCL_FAN];
  uint64_t wide[GPCL_FAN];
} gpcl_distance_row;

GPCL_RULE uint64_t gpcl_distance_in(const gpcl_distance_row *row, uint32_t lane, bool wide) {
  return wide ? row->wide[lane] : row->narrow[lane];
}

GPCL_RULE uint64_t gpcl_least_in(const gpcl_distance_row *row, bool wide) {
  uint64_t least = row->wide[0];
  uint32_t narrow = row->narrow[0];
  for (uint32_t lane = 1; lane < GPCL_FAN; lane++) {
    if (wide)
      least = GPCL_MIN(least, row->wide[lane]);
    else
      narrow = GPCL_MIN(narrow, row->narrow[lane]);
  }
  return wide ? least : narrow;
}

/* The CPU's compiler turns this loop into vector instructions. */
GPCL_RULE void gpcl_measure_row(const gpcl_spot *query, GPCL_GLOBAL const uint8_t *members,
                                bool of_boxes, gpcl_distance_row *row, bool wide) {
  for (uint64_t lane = 0; lane < GPCL_FAN; lane++) {
    const uint64_t distance = of_boxes ? gpcl_to_box(query, members, lane, false, wide)
                                       : gpcl_to_point(query, members, lane, wide);
    if (wide)
      row->wide[lane] = distance;
    else
      row->narrow[lane] = (uint32_t)distance;
  }
}

/* A bit for each lane that is within reach. */
GPCL_RULE uint32_t gpcl_lanes_within(const gpcl_distance_row *row, uint64_t reach, bool wide) {
  uint32_t lanes = 0;
#if defined(GPCL_ON_HOST) && defined(__SSE2__)
  for (uint32_t lane = 0; wide && lane < GPCL_FAN; lane += 2) {
    const __m128d two = _mm_castsi128_pd(_mm_loadu_si128((const __m128i *)&row->wide[lane]));
    lanes |= (uint32_t)_mm_movemask_pd(_mm_cmple_pd(two, _mm_set1_pd(gpcl_as_double(reach))))
             << lane;
  }
  for (uint32_t lane = 0; !wide && lane < GPCL_FAN; lane += 4) {
    const __m128 four = _mm_castsi128_ps(_mm_loadu_si128((const __m128i *)&row->narrow[lane]));
    lanes |= (uint32_t)_mm_movemask_ps(_mm_cmple_ps(four, _mm_set1_ps(gpcl_as_float(reach))))
             << lane;
  }
#else
  for (uint32_t lane = 0; lane < GPCL_FAN; lane++)
    lanes |= (uint32_t)gpcl_is_within(gpcl_distance_in(row, lane, wide), reach, wide) << lane;
#endif
  return lanes;
}

/* Of a word that is not 0. */
GPCL_RULE uint32_t gpcl_lowest_lane(uint32_t lanes) {
#ifdef GPCL_ON_HOST
  return (uint32_t)__builtin_ctz(lanes);
#else
  return 63 - gpcl_leading_zeros(lanes & (0u - lanes));
#endif
}

#endif
