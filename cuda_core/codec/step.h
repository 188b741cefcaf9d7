/* Rounds real numbers to multiples of a step, and back. It is all integer arithmetic, so a device
 * without doubles gives the same bits as one with them.
 *
 * The result is a tick. If its magnitude is below 2^52, it is a number of steps from zero. A value
 * too large for that, or not finite, is kept exactly: its tick is the bits of its magnitude as a
 * double, with its sign. */
#ifndef GPCL_CODEC_STEP_H
#define GPCL_CODEC_STEP_H

#include "common/bits.h"

#if defined(__OPENCL_VERSION__)
#define gpcl_multiply_high(a, b) mul_hi(a, b)
#elif defined(__CUDACC__)
#define gpcl_multiply_high(a, b) __umul64hi(a, b)
#else
#define gpcl_multiply_high(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
#endif

#define GPCL_GPC_FAR_TICK ((uint64_t)1 << GPCL_DOUBLE_FRACTION_BITS)
#define GPCL_GPC_DOUBLE_BIAS 1023
#define GPCL_GPC_EXTRA_BITS (GPCL_DOUBLE_FRACTION_BITS - GPCL_FLOAT_FRACTION_BITS)
#define GPCL_GPC_EXTRA_BIAS ((uint64_t)(GPCL_GPC_DOUBLE_BIAS - GPCL_FLOAT_BIAS))

/* The step is mantissa * 2^(exponent - 63). */
typedef struct gpcl_gpc_step {
  uint64_t mantissa; /* its top bit is set */
  uint64_t inverse;  /* (2^127 - 1) / mantissa */
  int64_t exponent;
  uint64_t bits; /* as a double */
} gpcl_gpc_step;

GPCL_RULE uint64_t gpcl_gpc_mantissa(uint64_t double_bits) {
  return double_bits << (63 - GPCL_DOUBLE_FRACTION_BITS) | GPCL_DOUBLE_SIGN;
}

GPCL_RULE int32_t gpcl_gpc_exponent(uint64_t magnitude) {
  return (int32_t)(magnitude >> GPCL_DOUBLE_FRACTION_BITS) - GPCL_GPC_DOUBLE_BIAS;
}

#ifdef GPCL_ON_HOST
GPCL_RULE gpcl_gpc_step gpcl_gpc_make_step(double step) {
  const uint64_t bits = gpcl_double_bits(step), mantissa = gpcl_gpc_mantissa(bits);
  return (gpcl_gpc_step){mantissa, (uint64_t)((((unsigned __int128)1 << 127) - 1) / mantissa),
                         gpcl_gpc_exponent(bits), bits};
}
#endif

/* A float's magnitude as a double's. Zero and subnormals become other values far below any step. */
GPCL_RULE uint64_t gpcl_gpc_float_to_double(uint64_t magnitude) {
  const uint64_t bias = magnitude >= GPCL_FLOAT_INFINITY ? 2 : 1;
  return (magnitude << GPCL_GPC_EXTRA_BITS) +
         (bias * GPCL_GPC_EXTRA_BIAS << GPCL_DOUBLE_FRACTION_BITS);
}

/* value / 2^bits, to the nearest, ties to even. */
GPCL_RULE uint64_t gpcl_gpc_round_off(uint64_t value, uint32_t bits) {
  const uint64_t whole = value >> bits, halfway = (uint64_t)1 << (bits - 1);
  return whole + ((value & (2 * halfway - 1)) + (whole & 1) > halfway);
}

/* A double's magnitude as the nearest float's. A NaN keeps the top of its payload. */
GPCL_RULE uint64_t gpcl_gpc_double_to_float(uint64_t magnitude) {
  const uint64_t fraction = magnitude % GPCL_GPC_FAR_TICK;
  const uint64_t exponent = magnitude >> GPCL_DOUBLE_FRACTION_BITS;
  if (magnitude > GPCL_DOUBLE_INFINITY)
    return GPCL_FLOAT_INFINITY | GPCL_MAX(fraction >> GPCL_GPC_EXTRA_BITS, (uint64_t)1);
  if (exponent <= GPCL_GPC_EXTRA_BIAS) {
    const uint64_t bits = GPCL_GPC_EXTRA_BITS + 1 + GPCL_GPC_EXTRA_BIAS - exponent;
    return bits < 64 ? gpcl_gpc_round_off(GPCL_GPC_FAR_TICK | fraction, (uint32_t)bits) : 0;
  }
  const uint64_t rounded = gpcl_gpc_round_off(
      magnitude - (GPCL_GPC_EXTRA_BIAS << GPCL_DOUBLE_FRACTION_BITS), GPCL_GPC_EXTRA_BITS);
  return GPCL_MIN(rounded, (uint64_t)GPCL_FLOAT_INFINITY);
}

/* The nearest tick to a float or a double. The quotient is accurate to 62 bits, so it can round the
 * wrong way only if the value is nearer to a tie than its own type can resolve. */
GPCL_RULE int64_t gpcl_gpc_tick(uint64_t bits, uint32_t size, const gpcl_gpc_step *step) {
  const uint64_t sign = gpcl_sign_bit(size), negative = 0 - (uint64_t)((bits & sign) != 0);
  const uint64_t magnitude = size == 8 ? bits & ~sign : gpcl_gpc_float_to_double(bits & ~sign);
  const int32_t shift = 62 + (int32_t)step->exponent - gpcl_gpc_exponent(magnitude);
  const uint64_t quotient = gpcl_multiply_high(gpcl_gpc_mantissa(magnitude), step->inverse);
  uint64_t tick = shift > 63 ? 0 : shift > 0 ? ((quotient >> shift) + 1) >> 1 : GPCL_GPC_FAR_TICK;
  if (tick >= GPCL_GPC_FAR_TICK)
    tick = magnitude;
  return (int64_t)((tick ^ negative) - negative);
}

/* The bits of tick * step, rounded to a double and then, if `size` is 4, to a float. */
GPCL_RULE uint64_t gpcl_gpc_value(int64_t tick, uint32_t size, const gpcl_gpc_step *step) {
#ifndef __OPENCL_VERSION__
  /* Doubles, where they are sure to exist, give the same bits in a fifth of the time. */
  if ((uint64_t)tick + GPCL_GPC_FAR_TICK - 1 < 2 * GPCL_GPC_FAR_TICK - 1) {
    const double value = (double)tick * gpcl_as_double(step->bits);
    return size == 8 ? gpcl_double_bits(value) : gpcl_float_bits((float)value);
  }
#endif
  const uint64_t negative = (uint64_t)(tick >> 63);
  uint64_t magnitude = (((uint64_t)tick ^ negative) - negative) & ~GPCL_DOUBLE_SIGN;
  if (magnitude > 0 && magnitude < GPCL_GPC_FAR_TICK) {
    const uint32_t zeros = gpcl_leading_zeros(magnitude);
    const uint64_t factor = magnitude << zeros;
    const uint64_t high = gpcl_multiply_high(factor, step->mantissa);
    const uint32_t carry = (uint32_t)(high >> 63);
    /* One less than the exponent's field: the rounded mantissa's leading 1 adds the rest. */
    const uint64_t exponent =
        (uint64_t)(step->exponent + 62 + carry - zeros + GPCL_GPC_DOUBLE_BIAS);
    magnitude = (exponent << GPCL_DOUBLE_FRACTION_BITS) +
                gpcl_gpc_round_off(high | (factor * step->mantissa != 0),
                                   62 + carry - GPCL_DOUBLE_FRACTION_BITS);
  }
  return (size == 8 ? magnitude : gpcl_gpc_double_to_float(magnitude)) |
         (negative & gpcl_sign_bit(size));
}

#endif
