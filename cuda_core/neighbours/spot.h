/* A spot is a position with its entry, and spots have an order: Morton's, taken on the coordinates
 * themselves. With no grid to fit, no stray point can make it coarse.
 *
 * `wide` says that coordinates are doubles. Rules are inlined where it is a constant. */
#ifndef GPCL_NEIGHBOURS_SPOT_H
#define GPCL_NEIGHBOURS_SPOT_H

#include "common/point.h"

/* A point that is dropped or not finite has NaNs, which sort last and are near nothing. */
typedef struct gpcl_spot {
  uint64_t bits[3];
  uint32_t entry;
} gpcl_spot;

GPCL_RULE uint32_t gpcl_real_size(bool wide) {
  return wide ? 8 : 4;
}

GPCL_RULE gpcl_spot gpcl_absent_spot(uint32_t entry, bool wide) {
  const uint64_t nan = wide ? GPCL_DOUBLE_NAN : GPCL_FLOAT_NAN;
  const gpcl_spot spot = {{nan, nan, nan}, entry};
  return spot;
}

GPCL_RULE bool gpcl_is_present(const gpcl_spot *spot, bool wide) {
  return gpcl_is_finite(spot->bits[0], gpcl_real_size(wide));
}

/* Converts the position if its type is another. `markers` may be NULL. */
GPCL_RULE gpcl_spot gpcl_read_spot(GPCL_GLOBAL const uint8_t *points,
                                   GPCL_GLOBAL const uint8_t *markers, const gpcl_layout *layout,
                                   uint32_t entry, bool wide) {
  gpcl_position position;
  bool present = gpcl_read_kept_position(points, markers, layout, entry, &position);
  gpcl_spot spot;
  spot.entry = entry;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    uint64_t bits = position.bits[axis];
#if GPCL_HAS_DOUBLE
    if (layout->size[axis] != gpcl_real_size(wide))
      bits = wide ? gpcl_double_bits((double)gpcl_as_float(bits))
                  : gpcl_float_bits((float)gpcl_as_double(bits));
#endif
    present &= gpcl_is_finite(bits, gpcl_real_size(wide));
    /* The two zeros are one place, and must sort as one. */
    spot.bits[axis] = bits == gpcl_sign_bit(gpcl_real_size(wide)) ? 0 : bits;
  }
  return present ? spot : gpcl_absent_spot(entry, wide);
}

/* Element i of an aligned array of floats or doubles. */
GPCL_RULE uint64_t gpcl_real_at(GPCL_GLOBAL const uint8_t *reals, uint64_t i, bool wide) {
  return wide ? ((GPCL_GLOBAL const uint64_t *)reals)[i] : ((GPCL_GLOBAL const uint32_t *)reals)[i];
}

GPCL_RULE void gpcl_set_real(GPCL_GLOBAL uint8_t *reals, uint64_t i, uint64_t bits, bool wide) {
  if (wide)
    ((GPCL_GLOBAL uint64_t *)reals)[i] = bits;
  else
    ((GPCL_GLOBAL uint32_t *)reals)[i] = (uint32_t)bits;
}

/* In an array, a spot takes the room of four reals. */
GPCL_RULE gpcl_spot gpcl_spot_at(GPCL_GLOBAL const uint8_t *spots, uint64_t i, bool wide) {
#ifndef GPCL_ON_HOST
  if (!wide) {
    const uint4 words = ((GPCL_GLOBAL const uint4 *)spots)[i];
    const gpcl_spot narrow = {{words.x, words.y, words.z}, words.w};
    return narrow;
  }
#endif
  const gpcl_spot spot = {{gpcl_real_at(spots, 4 * i, wide), gpcl_real_at(spots, 4 * i + 1, wide),
                           gpcl_real_at(spots, 4 * i + 2, wide)},
                          (uint32_t)gpcl_real_at(spots, 4 * i + 3, wide)};
  return spot;
}

GPCL_RULE void gpcl_set_spot(GPCL_GLOBAL uint8_t *spots, uint64_t i, const gpcl_spot *spot,
                             bool wide) {
  GPCL_UNROLL
  for (uint32_t part = 0; part < 4; part++)
    gpcl_set_real(spots, 4 * i + part, part < 3 ? spot->bits[part] : spot->entry, wide);
}

/* Grows with the place of the highest bit in which two numbers differ, were they written out in
 * fixed point. 0 if they are equal. */
GPCL_RULE uint32_t gpcl_parting_bit(uint64_t a, uint64_t b, bool wide) {
  const uint32_t fraction_bits = wide ? GPCL_DOUBLE_FRACTION_BITS : GPCL_FLOAT_FRACTION_BITS;
  const uint64_t sign = gpcl_sign_bit(gpcl_real_size(wide)), differing = a ^ b;
  const uint32_t exponent_a = (uint32_t)((a & ~sign) >> fraction_bits);
  const uint32_t exponent_b = (uint32_t)((b & ~sign) >> fraction_bits);
  const uint32_t length = 64 - gpcl_leading_zeros(differing | 1);
  const uint32_t place = GPCL_MAX(exponent_a, exponent_b) + GPCL_MIN(length, fraction_bits + 1);
  return (differing ? place : 0) | (differing & sign ? GPCL_NONE : 0);
}

/* The axis on which two spots part first decides; x before y before z, as in common/morton.h. */
GPCL_RULE bool gpcl_spot_precedes(const gpcl_spot *a, const gpcl_spot *b, bool wide) {
  const uint64_t sign = gpcl_sign_bit(gpcl_real_size(wide));
  uint32_t highest = 0;
  bool precedes = false;
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t of_a = a->bits[axis], of_b = b->bits[axis];
    const uint32_t bit = gpcl_parting_bit(of_a, of_b, wide);
    const bool is_less = (of_a < of_b) != (((of_a | of_b) & sign) != 0);
    precedes = bit > highest ? is_less : precedes;
    highest = GPCL_MAX(highest, bit);
  }
  return precedes;
}

#endif
