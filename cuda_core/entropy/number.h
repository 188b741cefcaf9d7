/* How an unsigned integer of up to 64 bits is coded, much like an Exp-Golomb code:
 *
 * 1. Its length in bits, in the context of the previous number's length.
 * 2. Up to four bits below its leading 1, in the context of its length.
 * 3. The remaining bits, plain. */
#ifndef GPCL_ENTROPY_NUMBER_H
#define GPCL_ENTROPY_NUMBER_H

#include "entropy/stream.h"

#define GPCL_NUMBER_LONGER 15u /* the escape: add 15 and read another length symbol */
#define GPCL_NUMBER_ROUNDS 5u  /* of length symbols: enough for 64 */
#define GPCL_NUMBER_TOP_BITS 4u
#define GPCL_NUMBER_LONGEST_MODELLED 13u /* longer numbers skip step 2 */

enum {
  GPCL_NUMBER_LONGER_CONTEXT = 16, /* after the 16 contexts of the first length symbol */
  GPCL_NUMBER_TOP_CONTEXT = 20,
  GPCL_NUMBER_CONTEXTS = 32
};

/* The most symbols, and the most tokens, for a number of `bits` bits. */
#define GPCL_NUMBER_MOST_SYMBOLS(bits) GPCL_MAX((bits) / GPCL_NUMBER_LONGER + 1, 2u)
#define GPCL_NUMBER_MOST_TOKENS(bits)                                                              \
  (GPCL_NUMBER_MOST_SYMBOLS(bits) + GPCL_DIVIDE_UP(bits, GPCL_RANS_BITS))

GPCL_RULE uint32_t gpcl_number_top_bits(uint32_t length) {
  return length <= GPCL_NUMBER_LONGEST_MODELLED ? GPCL_MIN(length - 1, GPCL_NUMBER_TOP_BITS) : 0;
}

/* `*recent` is the first length symbol of the number before, and starts as 0. */
GPCL_RULE void gpcl_put_number(gpcl_token_writer *writer, uint32_t first_context, uint32_t *recent,
                               uint64_t number) {
  const uint32_t length = gpcl_bit_length(number);
  gpcl_put_symbol(writer, first_context + *recent, GPCL_MIN(length, GPCL_NUMBER_LONGER));
  *recent = GPCL_MIN(length, GPCL_NUMBER_LONGER);
  for (uint32_t round = 1; length >= round * GPCL_NUMBER_LONGER; round++)
    gpcl_put_symbol(writer, first_context + GPCL_NUMBER_LONGER_CONTEXT + round - 1,
                    GPCL_MIN(length - round * GPCL_NUMBER_LONGER, GPCL_NUMBER_LONGER));
  if (length < 2)
    return;
  const uint32_t top = gpcl_number_top_bits(length), rest = length - 1 - top;
  if (top > 0)
    gpcl_put_symbol(writer, first_context + GPCL_NUMBER_TOP_CONTEXT + length - 2,
                    (uint32_t)(number >> rest) & gpcl_low_mask(top));
  gpcl_put_bits(writer, number, rest);
}

GPCL_RULE uint64_t gpcl_get_number(gpcl_stream_reader *reader, uint32_t first_context,
                                   uint32_t *recent) {
  uint32_t length = gpcl_get_symbol(reader, first_context + *recent, GPCL_RANS_SYMBOLS);
  *recent = length;
  for (uint32_t round = 1; round < GPCL_NUMBER_ROUNDS && length == round * GPCL_NUMBER_LONGER;
       round++)
    length += gpcl_get_symbol(reader, first_context + GPCL_NUMBER_LONGER_CONTEXT + round - 1,
                              GPCL_RANS_SYMBOLS);
  if (length < 2)
    return length;
  length = GPCL_MIN(length, 64u);
  const uint32_t top = gpcl_number_top_bits(length), rest = length - 1 - top;
  uint64_t number = (uint64_t)1 << top;
  if (top > 0)
    number |= gpcl_get_symbol(reader, first_context + GPCL_NUMBER_TOP_CONTEXT + length - 2,
                              GPCL_RANS_SYMBOLS) &
              gpcl_low_mask(top);
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it has `length` bits. */
  return number << rest | gpcl_get_bits(reader, rest);
}

/* The low `size` bytes of `bits` as a signed number. */
GPCL_RULE int64_t gpcl_extend_sign(uint64_t bits, uint32_t size) {
  return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

/* 0, -1, 1, -2, ... become 0, 1, 2, 3, ... */
GPCL_RULE uint64_t gpcl_zigzag(int64_t value) {
  return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

GPCL_RULE uint64_t gpcl_unzigzag(uint64_t number) {
  return number >> 1 ^ (0 - (number & 1));
}

#endif
