/* Float division and square root, rounded to nearest as IEEE 754 asks. C and CUDA have them. OpenCL
 * lets its own be off by up to 3 ulp, so there they are worked out in integers. */
#ifndef GPCL_COMMON_ROUNDED_H
#define GPCL_COMMON_ROUNDED_H

#include "common/bits.h"

#ifndef __OPENCL_VERSION__

/* `divisor` must be positive and finite. */
GPCL_RULE float gpcl_rounded_quotient(float dividend, float divisor) {
  return dividend / divisor;
}

/* `square` must not be negative or NaN. */
GPCL_RULE float gpcl_rounded_root(float square) {
  return sqrtf(square);
}

#else

#define GPCL_SIGNIFICAND_BITS (GPCL_FLOAT_FRACTION_BITS + 1)
#define GPCL_LEAST_EXPONENT (-149) /* the smallest denormal is 2 to this power */

/* The number `significand` * 2^exponent. */
typedef struct gpcl_scaled {
  uint64_t significand;
  int32_t exponent;
} gpcl_scaled;

/* Takes apart a positive, finite float, and gives its significand a length of `bits`. */
GPCL_RULE gpcl_scaled gpcl_split_float(uint32_t size, uint32_t bits) {
  const uint32_t scale = GPCL_MAX(size >> GPCL_FLOAT_FRACTION_BITS, 1u) - 1;
  const uint64_t significand = size - (scale << GPCL_FLOAT_FRACTION_BITS);
  const uint32_t shift = bits - gpcl_bit_length(significand);
  const gpcl_scaled number = {significand << shift, (int32_t)(scale - shift) + GPCL_LEAST_EXPONENT};
  return number;
}

/* The bits of the nearest float, ties to even. The significand has from 26 to 60 bits, and has been
 * cut short if `is_inexact`. */
GPCL_RULE uint32_t gpcl_nearest_float(gpcl_scaled number, bool is_inexact) {
  const int32_t length = (int32_t)gpcl_bit_length(number.significand);
  const int32_t dropped =
      GPCL_MAX(length - GPCL_SIGNIFICAND_BITS, GPCL_LEAST_EXPONENT - number.exponent);
  if (dropped > length)
    return 0;
  const uint64_t significand = number.significand | (is_inexact ? 1 : 0);
  const uint64_t half_ulp = (uint64_t)1 << (dropped - 1), is_odd = significand >> dropped & 1;
  const uint64_t scale = (uint64_t)(number.exponent + dropped - GPCL_LEAST_EXPONENT);
  const uint64_t bits =
      (scale << GPCL_FLOAT_FRACTION_BITS) + ((significand + half_ulp - 1 + is_odd) >> dropped);
  return (uint32_t)GPCL_MIN(bits, (uint64_t)GPCL_FLOAT_INFINITY);
}

GPCL_RULE float gpcl_rounded_quotient(float dividend, float divisor) {
  const uint32_t bits = gpcl_float_bits(dividend), size = bits & ~GPCL_FLOAT_SIGN;
  if (size == 0 || size >= GPCL_FLOAT_INFINITY)
    return dividend;
  const gpcl_scaled above = gpcl_split_float(size, 2 * GPCL_SIGNIFICAND_BITS + 2);
  const gpcl_scaled below = gpcl_split_float(gpcl_float_bits(divisor), GPCL_SIGNIFICAND_BITS);
  const gpcl_scaled quotient = {above.significand / below.significand,
                                above.exponent - below.exponent};
  const bool is_inexact = quotient.significand * below.significand != above.significand;
  return gpcl_as_float((bits & GPCL_FLOAT_SIGN) | gpcl_nearest_float(quotient, is_inexact));
}

GPCL_RULE float gpcl_rounded_root(float square) {
  const uint32_t size = gpcl_float_bits(square);
  if (size == 0 || size >= GPCL_FLOAT_INFINITY)
    return square;
  const uint32_t root_bits = GPCL_SIGNIFICAND_BITS + 2;
  gpcl_scaled number = gpcl_split_float(size, 2 * root_bits - 1);
  const int32_t is_odd = number.exponent & 1;
  number.significand <<= is_odd;
  gpcl_scaled root = {0, (number.exponent - is_odd) / 2};
  for (uint64_t bit = (uint64_t)1 << (root_bits - 1); bit > 0; bit /= 2)
    if ((root.significand | bit) * (root.significand | bit) <= number.significand)
      root.significand |= bit;
  const bool is_inexact = root.significand * root.significand != number.significand;
  return gpcl_as_float(gpcl_nearest_float(root, is_inexact));
}

#endif

#endif
