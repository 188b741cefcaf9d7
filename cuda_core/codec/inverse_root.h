/* The encoder's choices depend on directions, and must be the same on every back end. OpenCL's own
 * roots and quotients differ between devices, but its sums and products do not. */
#ifndef GPCL_CODEC_INVERSE_ROOT_H
#define GPCL_CODEC_INVERSE_ROOT_H

#include "common/bits.h"

/* 1 / sqrt(x) to five digits, by two steps of Newton's method from a guess at its bits. */
GPCL_RULE float gpcl_gpc_inverse_root(float x) {
  const uint32_t halved_exponent_bias = 0x5F3759DFu;
  float root = gpcl_as_float(halved_exponent_bias - gpcl_float_bits(x) / 2);
  root *= 1.5f - 0.5f * x * root * root;
  return root * (1.5f - 0.5f * x * root * root);
}

#endif
