/* A stream is a run of symbols and plain bits under one rANS state. Streams share nothing but their
 * frequency tables, so each is one thread's work in both directions.
 *
 * rANS encodes backwards. A model therefore writes tokens first, and they are coded afterwards. */
#ifndef GPCL_ENTROPY_STREAM_H
#define GPCL_ENTROPY_STREAM_H

#include "common/bits.h"

#define GPCL_RANS_SYMBOLS 16u /* in a context */
#define GPCL_RANS_BITS 12u    /* of a frequency, and the most plain bits in a token */
#define GPCL_RANS_TOTAL (1u << GPCL_RANS_BITS)
#define GPCL_RANS_WORD_BITS 16u

/* A token is context * 16 + symbol; or this flag, a leading 1 and then plain bits. */
#define GPCL_TOKEN_PLAIN 0x8000u
/* Tokens are coded in place, and the final state needs this much room after the last. */
#define GPCL_STATE_TOKENS 2u

/* Where a stream lies among the tokens: first counted in tokens, and once coded in bytes. */
typedef struct gpcl_stream_span {
  uint64_t begin;
  uint32_t size;
  uint16_t model; /* the first of its contexts */
  uint16_t contexts;
} gpcl_stream_span;

/* How streams are dealt to a kernel's items: one item in 2^`spacing` has one. Threads of a warp
 * that work on different streams take turns at each branch, so they are spread as thinly as the
 * device has room for. */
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

/* A context has an entry for each symbol. Its top bits are the symbol's cumulative frequency, and
 * its low bits are the symbol and its frequency, inverted. Taken from a key, the entry that leaves
 * least is the right one, and what it leaves is all that the decoder needs. */
#define GPCL_ENTRY_START_SHIFT (32 - GPCL_RANS_BITS)
#define GPCL_ENTRY_SYMBOL_SHIFT (GPCL_RANS_BITS + 1)
#define GPCL_ENTRY_LOW_BITS 0x7FFFFu
#define GPCL_ENTRY_PAST_THE_END 0xFFFFFFFFu

GPCL_RULE uint32_t gpcl_make_entry(uint32_t symbol, uint32_t start, uint32_t frequency) {
  const uint32_t low =
      frequency > 0 ? GPCL_ENTRY_LOW_BITS - (symbol << GPCL_ENTRY_SYMBOL_SHIFT | frequency) : 0;
  return start < GPCL_RANS_TOTAL ? start << GPCL_ENTRY_START_SHIFT | low : GPCL_ENTRY_PAST_THE_END;
}

GPCL_RULE uint32_t gpcl_entry_start(uint32_t entry) {
  return entry >> GPCL_ENTRY_START_SHIFT;
}

GPCL_RULE uint32_t gpcl_entry_frequency(uint32_t entry) {
  return ~entry & gpcl_low_mask(GPCL_ENTRY_SYMBOL_SHIFT);
}

/* Safe on any bytes: past the end, the state only runs down. */
typedef struct gpcl_stream_reader {
  GPCL_GLOBAL const uint8_t *bytes;
  GPCL_GLOBAL const uint32_t *entries; /* of the stream's first context */
  uint32_t next;
  uint32_t end;
  uint32_t state;
} gpcl_stream_reader;

GPCL_RULE void gpcl_refill(gpcl_stream_reader *reader) {
  /* Loaded whether needed or not, which spares a branch that no predictor could learn. The bytes
   * after a stream are always readable: another stream, or the frame's checksum. */
  const uint32_t word = (uint32_t)gpcl_load(reader->bytes + reader->next, 2);
  const uint32_t least = (uint32_t)(reader->next < reader->end) << GPCL_RANS_WORD_BITS;
  const uint32_t takes = 0 - (uint32_t)(reader->state < least);
  reader->state += ((reader->state << GPCL_RANS_WORD_BITS) + (word - reader->state)) & takes;
  reader->next += takes & 2;
}

/* `size` is at least 1. If it is odd, the first word has only one byte. */
GPCL_RULE gpcl_stream_reader gpcl_open_stream(GPCL_GLOBAL const uint8_t *bytes, uint32_t size,
                                              GPCL_GLOBAL const uint32_t *entries) {
  const uint32_t first = 2 - size % 2;
  gpcl_stream_reader reader = {bytes, entries, first, size, (uint32_t)gpcl_load(bytes, first)};
  gpcl_refill(&reader);
  return reader;
}

GPCL_RULE bool gpcl_stream_is_spent(const gpcl_stream_reader *reader) {
  return reader->state == 0 && reader->next == reader->end;
}

GPCL_RULE uint32_t gpcl_least_left(uint32_t key, GPCL_GLOBAL const uint32_t *two_entries) {
  return GPCL_MIN(key - two_entries[0], key - two_entries[1]);
}

/* `symbols` is a constant, 4, 6 or 16: how many the context has. Sixteen are four fours. */
GPCL_RULE uint32_t gpcl_get_symbol(gpcl_stream_reader *reader, uint32_t context, uint32_t symbols) {
  GPCL_GLOBAL const uint32_t *entries = reader->entries + context * GPCL_RANS_SYMBOLS;
  const uint32_t key = reader->state << GPCL_ENTRY_START_SHIFT | GPCL_ENTRY_LOW_BITS;
  if (symbols == GPCL_RANS_SYMBOLS)
    entries += 4 * ((entries[4] < key) + (entries[8] < key) + (entries[12] < key));
  const uint32_t low = gpcl_least_left(key, entries), high = gpcl_least_left(key, entries + 2);
  const uint32_t more = symbols == 6 ? gpcl_least_left(key, entries + 4) : ~0u;
  const uint32_t left = GPCL_MIN(GPCL_MIN(low, high), more);
  reader->state =
      gpcl_entry_frequency(~left) * (reader->state >> GPCL_RANS_BITS) + gpcl_entry_start(left);
  gpcl_refill(reader);
  return left >> GPCL_ENTRY_SYMBOL_SHIFT & (GPCL_RANS_SYMBOLS - 1);
}

/* Up to GPCL_RANS_BITS bits; none is fine. */
GPCL_RULE uint32_t gpcl_get_piece(gpcl_stream_reader *reader, uint32_t count) {
  const uint32_t bits = reader->state & gpcl_low_mask(count);
  reader->state >>= count;
  gpcl_refill(reader);
  return bits;
}

GPCL_RULE uint64_t gpcl_get_bits(gpcl_stream_reader *reader, uint32_t count) {
  uint64_t bits = gpcl_get_piece(reader, GPCL_MIN(count, GPCL_RANS_BITS));
  for (uint32_t done = GPCL_RANS_BITS; done < count; done += GPCL_RANS_BITS)
    bits |= (uint64_t)gpcl_get_piece(reader, GPCL_MIN(count - done, GPCL_RANS_BITS)) << done;
  return bits;
}

#endif
