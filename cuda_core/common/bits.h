/* Numbers as bits: loads and stores at any alignment, and keys that sort as the numbers do. */
#ifndef GPCL_COMMON_BITS_H
#define GPCL_COMMON_BITS_H

#include "common/portable.h"

#define GPCL_FLOAT_SIGN 0x80000000u
#define GPCL_FLOAT_INFINITY 0x7F800000u
#define GPCL_FLOAT_NAN 0x7FC00000u
#define GPCL_FLOAT_FRACTION_BITS 23
#define GPCL_FLOAT_BIAS 127
#define GPCL_DOUBLE_SIGN 0x8000000000000000ul
#define GPCL_DOUBLE_INFINITY 0x7FF0000000000000ul
#define GPCL_DOUBLE_NAN 0x7FF8000000000000ul
#define GPCL_DOUBLE_FRACTION_BITS 52

/* 2^32 and 2^64 over the golden ratio: Fibonacci hashing multiplies by these. */
#define GPCL_GOLDEN_WORD 0x9E3779B1u
#define GPCL_GOLDEN_LONG 0x9E3779B97F4A7C15ul

/* What an element's bytes mean. With its size, this is a gpcl_type. */
enum { GPCL_UNSIGNED, GPCL_SIGNED, GPCL_REAL };

typedef struct gpcl_element {
  uint32_t offset; /* bytes from the start of the point */
  uint16_t size;   /* 1, 2, 4 or 8 */
  uint16_t kind;
} gpcl_element;

typedef union gpcl_float_pun {
  float value;
  uint32_t bits;
} gpcl_float_pun;

GPCL_RULE float gpcl_as_float(uint64_t bits) {
  gpcl_float_pun pun;
  pun.bits = (uint32_t)bits;
  return pun.value;
}

GPCL_RULE uint32_t gpcl_float_bits(float value) {
  gpcl_float_pun pun;
  pun.value = value;
  return pun.bits;
}

#if GPCL_HAS_DOUBLE
typedef union gpcl_double_pun {
  double value;
  uint64_t bits;
} gpcl_double_pun;

GPCL_RULE double gpcl_as_double(uint64_t bits) {
  gpcl_double_pun pun;
  pun.bits = bits;
  return pun.value;
}

GPCL_RULE uint64_t gpcl_double_bits(double value) {
  gpcl_double_pun pun;
  pun.value = value;
  return pun.bits;
}
#endif

GPCL_RULE uint32_t gpcl_bit_length(uint64_t x) {
  return x ? 64 - gpcl_leading_zeros(x) : 0;
}

GPCL_RULE uint32_t gpcl_load_word(GPCL_GLOBAL const uint8_t *at) {
#ifdef GPCL_ON_HOST
  uint32_t word;
  memcpy(&word, at, sizeof word);
  return word;
#else
  if (((uint64_t)at & 3) == 0)
    return *(GPCL_GLOBAL const uint32_t *)at;
  return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
#endif
}

GPCL_RULE void gpcl_store_word(GPCL_GLOBAL uint8_t *at, uint32_t word) {
#ifdef GPCL_ON_HOST
  memcpy(at, &word, sizeof word);
#else
  if (((uint64_t)at & 3) == 0) {
    *(GPCL_GLOBAL uint32_t *)at = word;
    return;
  }
  for (int byte = 0; byte < 4; byte++)
    at[byte] = (uint8_t)(word >> 8 * byte);
#endif
}

/* The `size` bytes at `at`, zero-extended. */
GPCL_RULE uint64_t gpcl_load(GPCL_GLOBAL const uint8_t *at, uint32_t size) {
  if (size < 4)
    return size == 1 ? at[0] : at[0] | (uint32_t)at[1] << 8;
  const uint64_t low = gpcl_load_word(at);
  return size == 4 ? low : low | (uint64_t)gpcl_load_word(at + 4) << 32;
}

/* The same for 4 or 8 bytes at an address that is a multiple of their size. */
GPCL_RULE uint64_t gpcl_load_aligned(GPCL_GLOBAL const uint8_t *at, uint32_t size) {
#ifdef GPCL_ON_HOST
  return gpcl_load(at, size == 8 ? 8 : 4);
#else
  return size == 8 ? *(GPCL_GLOBAL const uint64_t *)at : *(GPCL_GLOBAL const uint32_t *)at;
#endif
}

GPCL_RULE void gpcl_store(GPCL_GLOBAL uint8_t *at, uint32_t size, uint64_t bits) {
  if (size < 4) {
    at[0] = (uint8_t)bits;
    if (size == 2)
      at[1] = (uint8_t)(bits >> 8);
    return;
  }
  gpcl_store_word(at, (uint32_t)bits);
  if (size == 8)
    gpcl_store_word(at + 4, (uint32_t)(bits >> 32));
}

GPCL_RULE void gpcl_copy_record(GPCL_GLOBAL uint8_t *to, GPCL_GLOBAL const uint8_t *from,
                                uint32_t size) {
  uint32_t done = 0;
#if defined(GPCL_ON_HOST)
  for (; done + 16 <= size; done += 16)
    memcpy(to + done, from + done, 16);
#else
  if ((((uint64_t)to | (uint64_t)from) & 15) == 0)
    for (; done + 16 <= size; done += 16)
      *(GPCL_GLOBAL uint4 *)(to + done) = *(GPCL_GLOBAL const uint4 *)(from + done);
#endif
  for (; done + 4 <= size; done += 4)
    gpcl_store_word(to + done, gpcl_load_word(from + done));
  for (; done < size; done++)
    to[done] = from[done];
}

GPCL_RULE uint64_t gpcl_sign_bit(uint32_t size) {
  return (uint64_t)1 << (8 * size - 1);
}

GPCL_RULE uint64_t gpcl_infinity(uint32_t size) {
  return size == 8 ? GPCL_DOUBLE_INFINITY : GPCL_FLOAT_INFINITY;
}

GPCL_RULE bool gpcl_is_finite(uint64_t bits, uint32_t size) {
  return (bits & gpcl_infinity(size)) != gpcl_infinity(size);
}

GPCL_RULE bool gpcl_is_nan(uint64_t bits, uint32_t size) {
  return (bits & ~gpcl_sign_bit(size)) > gpcl_infinity(size);
}

/* An unsigned key, as wide as the element, in the order of the numbers. Both zeros share one. */
GPCL_RULE uint64_t gpcl_order_key(uint64_t bits, uint32_t size, uint32_t kind) {
  const uint64_t sign = gpcl_sign_bit(size);
  if (kind != GPCL_REAL)
    return kind == GPCL_SIGNED ? bits ^ sign : bits;
  return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

GPCL_RULE uint64_t gpcl_real_of_key(uint64_t key, uint32_t size) {
  const uint64_t sign = gpcl_sign_bit(size);
  return key < sign ? sign | (sign - key) : key - sign;
}

#endif
