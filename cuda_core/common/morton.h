/* Morton codes: the bits of three cell numbers, interleaved with x highest, as in O-CNN. */
#ifndef GPCL_COMMON_MORTON_H
#define GPCL_COMMON_MORTON_H

#include "common/portable.h"

#define GPCL_MORTON_AXIS_BITS 21

GPCL_RULE uint64_t gpcl_spread_bits(uint32_t cell) {
  uint64_t bits = cell & 0x1FFFFFu;
  bits = (bits | bits << 32) & 0x001F00000000FFFFul;
  bits = (bits | bits << 16) & 0x001F0000FF0000FFul;
  bits = (bits | bits << 8) & 0x100F00F00F00F00Ful;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3ul;
  return (bits | bits << 2) & 0x1249249249249249ul;
}

GPCL_RULE uint32_t gpcl_gather_bits(uint64_t spread) {
  uint64_t bits = spread & 0x1249249249249249ul;
  bits = (bits | bits >> 2) & 0x10C30C30C30C30C3ul;
  bits = (bits | bits >> 4) & 0x100F00F00F00F00Ful;
  bits = (bits | bits >> 8) & 0x001F0000FF0000FFul;
  bits = (bits | bits >> 16) & 0x001F00000000FFFFul;
  return (uint32_t)((bits | bits >> 32) & 0x1FFFFFu);
}

GPCL_RULE uint64_t gpcl_morton_code(uint32_t x, uint32_t y, uint32_t z) {
  return gpcl_spread_bits(x) << 2 | gpcl_spread_bits(y) << 1 | gpcl_spread_bits(z);
}

GPCL_RULE uint32_t gpcl_morton_axis(uint64_t code, int axis) {
  return gpcl_gather_bits(code >> (2 - axis));
}

#endif
