/* Streams of numbers under a table-driven ANS coder, or tANS (Duda, arXiv:1311.2540).
 *
 * A number is one symbol, which gives its length and its top two bits, and then its other bits as
 * they are. A symbol takes one look-up in each direction, where stream.h's rANS needs a division
 * and several symbols for each number. The tables are larger, so this coder suits few contexts.
 *
 * A stream is one string of bits. The plain bits run forwards from its start. ANS encodes in
 * reverse, so its bits are appended afterwards, and the decoder reads them backwards from the end.
 * In a sound stream the two meet. */
#ifndef GPCL_ENTROPY_TANS_H
#define GPCL_ENTROPY_TANS_H

#include "entropy/stream.h"

#define GPCL_TANS_BITS 9u
#define GPCL_TANS_STATES (1u << GPCL_TANS_BITS) /* also the sum of a context's frequencies */

/* A symbol may be a mark in place of a number. What a mark means is up to the caller. */
enum { GPCL_TANS_NO_MARK, GPCL_TANS_ZERO, GPCL_TANS_REPEAT, GPCL_TANS_LITERAL };

enum {
  GPCL_TANS_NUMBER_SYMBOLS = 128, /* the marks follow them */
  GPCL_TANS_SYMBOLS = GPCL_TANS_NUMBER_SYMBOLS + GPCL_TANS_LITERAL,
  GPCL_TANS_ROW = 9 * GPCL_RANS_SYMBOLS /* a context's room in an array by symbol */
};

/* A set of contexts serves one series of numbers. A symbol's context is the rough size of the
 * number before it. */
enum {
  GPCL_TANS_LARGE_CONTEXT = 6, /* after a number of 256 or more */
  GPCL_TANS_FRESH_CONTEXT,     /* at the start, and after a mark */
  GPCL_TANS_CONTEXTS
};

GPCL_RULE uint32_t gpcl_tans_context_after(uint32_t symbol) {
  return (uint32_t)(symbol >= 1) + (symbol >= 3) + (symbol >= 5) + (symbol >= 7) + (symbol >= 11) +
         (symbol >= 16) + (symbol >= GPCL_TANS_NUMBER_SYMBOLS);
}

/* A number's `top` bits, and how many plain bits follow them. With a mark, both are 0. */
GPCL_RULE uint32_t gpcl_tans_symbol(uint32_t mark, uint32_t top, uint32_t plain) {
  return (mark ? GPCL_TANS_NUMBER_SYMBOLS - 1 + mark : 0) + 2 * plain + top;
}

GPCL_RULE uint16_t gpcl_tans_token(uint32_t set, uint32_t context, uint32_t symbol) {
  return (uint16_t)((set * GPCL_TANS_CONTEXTS + context) * GPCL_TANS_ROW + symbol);
}

/* ---- Writing ---- */

/* Appends bits to an array of words, of which it may touch one more than it fills. */
typedef struct gpcl_word_writer {
  GPCL_GLOBAL uint32_t *word;
  uint64_t pending; /* the bits of `*word` so far */
  uint32_t used;
} gpcl_word_writer;

/* `bits` has at most `count` bits, up to 32. It stores every time, which spares a branch that
 * could not be predicted. */
GPCL_RULE void gpcl_append_bits(gpcl_word_writer *writer, uint64_t bits, uint32_t count) {
  writer->pending |= bits << writer->used;
  writer->used += count;
  *writer->word = (uint32_t)writer->pending;
  writer->word += writer->used / 32;
  writer->pending >>= writer->used & 32;
  writer->used %= 32;
}

GPCL_RULE void gpcl_append_long_bits(gpcl_word_writer *writer, uint64_t bits, uint32_t count) {
  if (count > 32) {
    gpcl_append_bits(writer, (uint32_t)bits, 32);
    bits >>= 32;
    count -= 32;
  }
  gpcl_append_bits(writer, bits, count);
}

/* Returns the number of bits since `first`. */
GPCL_RULE uint32_t gpcl_flush_bits(const gpcl_word_writer *writer,
                                   GPCL_GLOBAL const uint32_t *first) {
  *writer->word = (uint32_t)writer->pending;
  return 32 * (uint32_t)(writer->word - first) + writer->used;
}

/* The first pass over a stream writes its plain bits, and keeps its symbols as tokens until they
 * have been counted. */
typedef struct gpcl_tans_writer {
  GPCL_GLOBAL uint16_t *token;
  gpcl_word_writer plain;
} gpcl_tans_writer;

/* Where the first pass has left a stream's plain bits, in the array of tokens. */
typedef struct gpcl_tans_plain {
  uint64_t first_word;
  uint64_t bits;
} gpcl_tans_plain;

/* With a mark, `number` must be 0. `*context` counts within the set, and is updated. */
GPCL_RULE void gpcl_tans_put(gpcl_tans_writer *writer, uint32_t set, uint32_t *context,
                             uint32_t mark, uint64_t number) {
  const uint32_t plain = 62 - gpcl_leading_zeros(number | 2);
  const uint64_t top = number >> plain;
  const uint32_t symbol = gpcl_tans_symbol(mark, (uint32_t)top, plain);
  *writer->token++ = gpcl_tans_token(set, *context, symbol);
  *context = gpcl_tans_context_after(symbol);
  gpcl_append_long_bits(&writer->plain, number - (top << plain), plain);
}

/* ---- Reading ---- */

/* The decoder's table has a word for each state of each context. These are the lowest bits of its
 * parts. */
enum {
  GPCL_TANS_SPARED_AT = 0,  /* 4 bits: GPCL_TANS_BITS, less the bits that the next state takes */
  GPCL_TANS_MARK_AT = 6,    /* 2 bits */
  GPCL_TANS_CONTEXT_AT = 9, /* 3 bits: the next context */
  GPCL_TANS_TOP_AT = 12,    /* 2 bits: the top of the number */
  GPCL_TANS_PLAIN_AT = 16,  /* 6 bits: how many plain bits follow them */
  GPCL_TANS_STATE_AT = 23   /* 9 bits: the next state, less the bits that it takes */
};

/* The reader checks no bounds. Instead, the streams have a margin of this many bytes on either
 * side, which a damaged stream cannot cross within GPCL_TANS_MOST_ITEMS items of 64 bits each. */
#define GPCL_TANS_MOST_ITEMS 1024u
#define GPCL_TANS_MARGIN (8 * GPCL_TANS_MOST_ITEMS + 16)

typedef struct gpcl_tans_reader {
  GPCL_GLOBAL const uint8_t *bytes;   /* aligned to a word; positions count bits from here */
  GPCL_GLOBAL const uint32_t *tables; /* of the stream's first context */
  uint32_t front;                     /* the next plain bit */
  uint32_t back;                      /* the first of the last GPCL_TANS_BITS that are unread */
  uint32_t state;
} gpcl_tans_reader;

/* Up to 32 bits. */
GPCL_RULE uint64_t gpcl_tans_peek(const gpcl_tans_reader *reader, uint32_t at, uint32_t count) {
#ifdef GPCL_ON_HOST
  uint64_t bits;
  memcpy(&bits, reader->bytes + at / 8, sizeof bits);
  bits >>= at % 8;
#else
  GPCL_GLOBAL const uint32_t *words = (GPCL_GLOBAL const uint32_t *)reader->bytes + at / 32;
  const uint64_t bits = (words[0] | (uint64_t)words[1] << 32) >> at % 32;
#endif
  return bits & (((uint64_t)1 << count) - 1);
}

/* Opens the stream from byte `begin` up to `end`, counted from the end of the first margin. The
 * highest 1 bit of its last byte marks its end. */
GPCL_RULE gpcl_tans_reader gpcl_tans_open(GPCL_GLOBAL const uint8_t *margin, uint32_t begin,
                                          uint32_t end, GPCL_GLOBAL const uint32_t *tables) {
  const uint32_t last = (margin + GPCL_TANS_MARGIN)[end - 1];
  const uint32_t front = 8 * (GPCL_TANS_MARGIN + begin % 4);
  const uint32_t bits = last ? 8 * (end - begin - 1) + gpcl_bit_length(last) - 1 : 0;
  gpcl_tans_reader reader = {margin + begin / 4 * 4, tables, front, front + bits - GPCL_TANS_BITS,
                             0};
  reader.state = (uint32_t)gpcl_tans_peek(&reader, reader.back, GPCL_TANS_BITS);
  reader.back -= GPCL_TANS_BITS;
  return reader;
}

GPCL_RULE bool gpcl_tans_is_exhausted(const gpcl_tans_reader *reader) {
  return reader->state == 0 && reader->front == reader->back + GPCL_TANS_BITS;
}

GPCL_RULE uint64_t gpcl_tans_get_bits(gpcl_tans_reader *reader, uint32_t count) {
  const uint32_t at = reader->front;
  reader->front += count;
  if (count <= 32)
    return gpcl_tans_peek(reader, at, count);
  return gpcl_tans_peek(reader, at, 32) | gpcl_tans_peek(reader, at + 32, count - 32) << 32;
}

/* The reader keeps a context as the offset of its table. */
GPCL_RULE uint32_t gpcl_tans_table_of(uint32_t context) {
  return context * GPCL_TANS_STATES;
}

typedef struct gpcl_tans_item {
  uint64_t number; /* 0 with a mark */
  uint32_t mark;
} gpcl_tans_item;

/* The state's bits are loaded before the table says how many are needed, so that the two loads
 * overlap. */
GPCL_RULE gpcl_tans_item gpcl_tans_get(gpcl_tans_reader *reader, uint32_t set, uint32_t *table) {
  const uint32_t window = (uint32_t)gpcl_tans_peek(reader, reader->back, GPCL_TANS_BITS);
  const uint32_t entry =
      (reader->tables + gpcl_tans_table_of(set * GPCL_TANS_CONTEXTS))[*table + reader->state];
  const uint32_t spared = entry >> GPCL_TANS_SPARED_AT & 31;
  const uint32_t plain = entry >> GPCL_TANS_PLAIN_AT & 63, mark = entry >> GPCL_TANS_MARK_AT & 3;
  reader->state = (entry >> GPCL_TANS_STATE_AT) + (window >> spared);
  reader->back += spared - GPCL_TANS_BITS;
  *table = entry & (GPCL_TANS_CONTEXTS - 1) << GPCL_TANS_CONTEXT_AT;
  gpcl_tans_item item = {(uint64_t)(entry >> GPCL_TANS_TOP_AT & 3) << plain, mark};
  item.number |= gpcl_tans_get_bits(reader, plain);
  return item;
}

#endif
