/* A stream is a sequence of symbols and plain (uncompressed) bits under one rANS state. Streams
 * share nothing but their frequency tables, so one thread encodes or decodes each.
 *
 * rANS encodes in the reverse of the order in which it decodes. So an encoder first writes tokens
 * in decoding order, and a later kernel codes them backwards. */
#ifndef GPCL_ENTROPY_STREAM_H
#define GPCL_ENTROPY_STREAM_H

#include "common/bits.h"

#define GPCL_RANS_SYMBOLS 16u /* in a context */
#define GPCL_RANS_BITS 12u    /* of a frequency, and the most plain bits in a token */
#define GPCL_RANS_TOTAL (1u << GPCL_RANS_BITS)
#define GPCL_RANS_WORD_BITS 16u

/* A symbol's token is context * 16 + symbol. A token of plain bits has this flag, and the bits
 * below a leading 1 that marks their number. */
#define GPCL_TOKEN_PLAIN 0x8000u
#define GPCL_TOKEN_EMPTY (GPCL_TOKEN_PLAIN | 1u) /* no bits at all */
/* Tokens are coded in place, and the final state needs this many more after the last. */
#define GPCL_STATE_TOKENS 2u

/* Where a stream lies in the array of tokens. The unit is a token before coding, and a byte
 * after. */
typedef struct gpcl_stream_range {
  uint64_t begin;
  uint32_t size;
  uint16_t first_context;
  uint16_t contexts;
} gpcl_stream_range;

/* Only one item in 2^`spacing` works on a stream. Threads of a warp that work on different streams
 * diverge at every branch, so streams are spread over as many warps as the device can run at
 * once. */
GPCL_RULE bool gpcl_item_has_stream(uint32_t i, uint32_t spacing) {
  return (i & ((1u << spacing) - 1)) == 0;
}

GPCL_RULE uint32_t gpcl_low_mask(uint32_t bits) {
  return (1u << bits) - 1;
}

typedef struct gpcl_token_writer {
  GPCL_GLOBAL uint16_t *next;
} gpcl_token_writer;

GPCL_RULE void gpcl_put_symbol(gpcl_token_writer *writer, uint32_t context, uint32_t symbol) {
  *writer->next++ = (uint16_t)(context * GPCL_RANS_SYMBOLS + symbol);
}

/* Always takes one token, so that threads which share a stream know where theirs go. */
GPCL_RULE void gpcl_put_symbol_if(gpcl_token_writer *writer, bool wanted, uint32_t context,
                                  uint32_t symbol) {
  const uint32_t mask = 0 - (uint32_t)wanted;
  *writer->next++ =
      (uint16_t)(((context * GPCL_RANS_SYMBOLS + symbol) & mask) | (GPCL_TOKEN_EMPTY & ~mask));
}

/* The low `count` bits of `bits`, lowest first. */
GPCL_RULE void gpcl_put_bits(gpcl_token_writer *writer, uint64_t bits, uint32_t count) {
  while (count > 0) {
    const uint32_t piece = GPCL_MIN(count, GPCL_RANS_BITS);
    *writer->next++ =
        (uint16_t)(GPCL_TOKEN_PLAIN | 1u << piece | ((uint32_t)bits & gpcl_low_mask(piece)));
    bits >>= piece;
    count -= piece;
  }
}

/* A context's table is a `cdf` of 16 words, one for each symbol. A word's top bits are the symbol's
 * start (its cumulative frequency), and its low bits are the symbol and its frequency, inverted.
 *
 * The decoder makes a key from the state's low bits, and subtracts each word from it. The smallest
 * difference is the right symbol's, and its fields are the offset from the start, the symbol and
 * the frequency. So a symbol is decoded with a few minima and no branch. */
#define GPCL_CDF_START_SHIFT (32 - GPCL_RANS_BITS)
#define GPCL_CDF_SYMBOL_SHIFT (GPCL_RANS_BITS + 1)
#define GPCL_CDF_LOW_BITS 0x7FFFFu
#define GPCL_CDF_PAST_THE_END 0xFFFFFFFFu

GPCL_RULE uint32_t gpcl_make_cdf_word(uint32_t symbol, uint32_t start, uint32_t frequency) {
  const uint32_t low =
      frequency > 0 ? GPCL_CDF_LOW_BITS - (symbol << GPCL_CDF_SYMBOL_SHIFT | frequency) : 0;
  return start < GPCL_RANS_TOTAL ? start << GPCL_CDF_START_SHIFT | low : GPCL_CDF_PAST_THE_END;
}

GPCL_RULE uint32_t gpcl_cdf_start(uint32_t cdf_word) {
  return cdf_word >> GPCL_CDF_START_SHIFT;
}

GPCL_RULE uint32_t gpcl_cdf_frequency(uint32_t cdf_word) {
  return ~cdf_word & gpcl_low_mask(GPCL_CDF_SYMBOL_SHIFT);
}

/* Safe on any bytes: once the stream has ended, nothing more is added to the state. */
typedef struct gpcl_stream_reader {
  GPCL_GLOBAL const uint8_t *bytes;
  GPCL_GLOBAL const uint32_t *cdf; /* of the stream's first context */
  uint32_t next;
  uint32_t end;
  uint32_t state;
} gpcl_stream_reader;

GPCL_RULE void gpcl_refill(gpcl_stream_reader *reader) {
  /* The word is loaded even if it is not needed, which avoids an unpredictable branch. The bytes
   * after a stream are always readable: they are another stream, or the frame's checksum. */
  const uint32_t word = (uint32_t)gpcl_load(reader->bytes + reader->next, 2);
  const uint32_t least = (uint32_t)(reader->next < reader->end) << GPCL_RANS_WORD_BITS;
  const uint32_t takes = 0 - (uint32_t)(reader->state < least);
  reader->state += ((reader->state << GPCL_RANS_WORD_BITS) + (word - reader->state)) & takes;
  reader->next += takes & 2;
}

/* `size` is at least 1. If it is odd, the first word has only one byte. */
GPCL_RULE gpcl_stream_reader gpcl_open_stream(GPCL_GLOBAL const uint8_t *bytes, uint32_t size,
                                              GPCL_GLOBAL const uint32_t *cdf) {
  const uint32_t first = 2 - size % 2;
  gpcl_stream_reader reader = {bytes, cdf, first, size, (uint32_t)gpcl_load(bytes, first)};
  gpcl_refill(&reader);
  return reader;
}

GPCL_RULE bool gpcl_stream_is_exhausted(const gpcl_stream_reader *reader) {
  return reader->state == 0 && reader->next == reader->end;
}

GPCL_RULE uint32_t gpcl_least_difference(uint32_t key, GPCL_GLOBAL const uint32_t *two_words) {
  return GPCL_MIN(key - two_words[0], key - two_words[1]);
}

/* `symbols` is the size of the context's alphabet, and must be the constant 4, 6 or 16. With 16,
 * three comparisons first narrow the search to four symbols. */
GPCL_RULE uint32_t gpcl_get_symbol(gpcl_stream_reader *reader, uint32_t context, uint32_t symbols) {
  GPCL_GLOBAL const uint32_t *cdf = reader->cdf + context * GPCL_RANS_SYMBOLS;
  const uint32_t key = reader->state << GPCL_CDF_START_SHIFT | GPCL_CDF_LOW_BITS;
  if (symbols == GPCL_RANS_SYMBOLS)
    cdf += 4 * ((cdf[4] < key) + (cdf[8] < key) + (cdf[12] < key));
  const uint32_t low = gpcl_least_difference(key, cdf), high = gpcl_least_difference(key, cdf + 2);
  const uint32_t more = symbols == 6 ? gpcl_least_difference(key, cdf + 4) : ~0u;
  const uint32_t difference = GPCL_MIN(GPCL_MIN(low, high), more);
  reader->state = gpcl_cdf_frequency(~difference) * (reader->state >> GPCL_RANS_BITS) +
                  gpcl_cdf_start(difference);
  gpcl_refill(reader);
  return difference >> GPCL_CDF_SYMBOL_SHIFT & (GPCL_RANS_SYMBOLS - 1);
}

/* All that there is to a context of two symbols. It can be looked up ahead of the stream. */
GPCL_RULE uint32_t gpcl_frequency_of_zero(GPCL_GLOBAL const uint32_t *cdf, uint32_t context) {
  const uint32_t word_of_one = cdf[context * GPCL_RANS_SYMBOLS + 1];
  return gpcl_cdf_start(word_of_one) + (word_of_one == GPCL_CDF_PAST_THE_END);
}

/* A symbol of such a context. It takes under a bit, so a refill is rare enough for a branch. */
GPCL_RULE uint32_t gpcl_get_bit(gpcl_stream_reader *reader, uint32_t frequency_of_zero) {
  const uint32_t slot = reader->state % GPCL_RANS_TOTAL, bit = slot >= frequency_of_zero;
  const uint32_t zeros = frequency_of_zero * (reader->state >> GPCL_RANS_BITS);
  const uint32_t if_zero = zeros + slot, if_one = reader->state - zeros - frequency_of_zero;
  reader->state = if_zero ^ ((if_zero ^ if_one) & (0 - bit));
  if (reader->state >> GPCL_RANS_WORD_BITS == 0)
    gpcl_refill(reader);
  return bit;
}

/* From 0 to GPCL_RANS_BITS plain bits. */
GPCL_RULE uint32_t gpcl_get_short_bits(gpcl_stream_reader *reader, uint32_t count) {
  const uint32_t bits = reader->state & gpcl_low_mask(count);
  reader->state >>= count;
  gpcl_refill(reader);
  return bits;
}

GPCL_RULE uint64_t gpcl_get_bits(gpcl_stream_reader *reader, uint32_t count) {
  uint64_t bits = gpcl_get_short_bits(reader, GPCL_MIN(count, GPCL_RANS_BITS));
  for (uint32_t done = GPCL_RANS_BITS; done < count; done += GPCL_RANS_BITS)
    bits |= (uint64_t)gpcl_get_short_bits(reader, GPCL_MIN(count - done, GPCL_RANS_BITS)) << done;
  return bits;
}

#endif
