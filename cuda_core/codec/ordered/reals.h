/* Conversions of floats and doubles, as their bits, that the channels of an ordered frame share. */
#ifndef GPCL_CODEC_ORDERED_REALS_H
#define GPCL_CODEC_ORDERED_REALS_H

#include "codec/step.h"

#ifndef __OPENCL_VERSION__
#define GPCL_ORDERED_ROUNDER 0x1.8p52 /* a sum with this has no fraction */

/* The nearest whole number to a quotient below 2^31. */
GPCL_RULE uint64_t gpcl_ordered_round(double steps) {
  return gpcl_double_bits(steps + GPCL_ORDERED_ROUNDER) - gpcl_double_bits(GPCL_ORDERED_ROUNDER);
}

/* True if the quotient is small enough, and so far from a tie, that its error cannot matter. */
GPCL_RULE bool gpcl_ordered_is_clear(double steps) {
  const double nearest = steps + GPCL_ORDERED_ROUNDER - GPCL_ORDERED_ROUNDER;
  return (fabs(steps - nearest) < 0.4999) & (fabs(steps) < 0x1p31);
}
#endif

/* As gpcl_gpc_tick(). Doubles are quicker, where they are sure to exist and give the same. */
GPCL_RULE int64_t gpcl_ordered_tick(uint64_t bits, uint32_t size, const gpcl_gpc_step *step) {
#ifndef __OPENCL_VERSION__
  const double value = size == 8 ? gpcl_as_double(bits) : gpcl_as_float(bits);
  const double steps = value * (1 / gpcl_as_double(step->bits));
  if (__builtin_expect(gpcl_ordered_is_clear(steps), 1))
    return (int64_t)gpcl_ordered_round(steps);
#endif
  return gpcl_gpc_tick(bits, size, step);
}

GPCL_RULE uint64_t gpcl_ordered_nan(uint32_t size) {
  return size == 8 ? GPCL_DOUBLE_NAN : GPCL_FLOAT_NAN;
}

GPCL_RULE uint64_t gpcl_ordered_widen(uint64_t magnitude) {
  if (magnitude == 0)
    return 0;
  /* A subnormal float is shifted until it is normal, and the double's exponent makes up for it. */
  const uint32_t length = gpcl_bit_length(magnitude), normal = GPCL_FLOAT_FRACTION_BITS + 1;
  const uint64_t shift = normal - GPCL_MIN(length, normal);
  return gpcl_gpc_float_to_double(magnitude << shift) - (shift << GPCL_DOUBLE_FRACTION_BITS);
}

/* Stores an element of `size` bytes in `wanted` bytes. If they differ, it is a real. */
GPCL_RULE void gpcl_ordered_store(GPCL_GLOBAL uint8_t *at, uint32_t wanted, uint64_t bits,
                                  uint32_t size) {
  if (wanted != size) {
    const uint64_t magnitude = bits & ~gpcl_sign_bit(size);
    bits = (size == 8 ? gpcl_gpc_double_to_float(magnitude) : gpcl_ordered_widen(magnitude)) |
           (bits != magnitude ? gpcl_sign_bit(wanted) : 0);
  }
  gpcl_store(at, wanted, bits);
}

#endif
