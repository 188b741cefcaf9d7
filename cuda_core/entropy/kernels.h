/* Kernels that make frequency tables, code tokens with them, and join the streams. */
#ifndef GPCL_ENTROPY_KERNELS_H
#define GPCL_ENTROPY_KERNELS_H

#include "backend/kernel.h"
#include "entropy/table.h"

#define GPCL_ENTROPY_KERNELS(X)                                                                    \
  X(entropy_make_table, 3)                                                                         \
  X(entropy_code_stream, 4)                                                                        \
  X(entropy_join_streams, 4)
GPCL_ENTROPY_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_entropy_make_table_args {
  GPCL_GLOBAL const uint32_t *counts; /* NULL: `levels` are given */
  GPCL_GLOBAL uint64_t *levels;
  GPCL_GLOBAL uint32_t *entries;
  gpcl_alphabets alphabets;
} gpcl_entropy_make_table_args;

GPCL_RULE void gpcl_entropy_make_table(uint32_t context, const gpcl_entropy_make_table_args *args) {
  GPCL_GLOBAL uint32_t *entries = args->entries + context * GPCL_RANS_SYMBOLS;
  const uint32_t symbols = gpcl_alphabet_size(args->alphabets, context);
  if (!args->counts) {
    gpcl_spread_levels(args->levels[context], symbols, entries);
    return;
  }
  GPCL_GLOBAL const uint32_t *counts = args->counts + context * GPCL_RANS_SYMBOLS;
  uint64_t levels = gpcl_fit_levels(counts);
  gpcl_spread_levels(levels, symbols, entries);
  if (levels != 0 && !gpcl_table_pays(levels, symbols, counts, entries)) {
    levels = 0;
    gpcl_spread_levels(levels, symbols, entries);
  }
  args->levels[context] = levels;
}

typedef struct gpcl_entropy_code_stream_args {
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_span *spans;
  GPCL_GLOBAL const uint32_t *entries;
  GPCL_GLOBAL uint32_t *sizes;
  uint32_t spacing;
} gpcl_entropy_code_stream_args;

/* What coding a token does to the state: x becomes (x / frequency << bits) + x % frequency + start.
 * Plain bits are a symbol of frequency 1. */
typedef struct gpcl_rans_move {
  uint32_t frequency;
  uint32_t start;
  uint32_t bits;
} gpcl_rans_move;

GPCL_RULE gpcl_rans_move gpcl_move_of_token(uint32_t token, GPCL_GLOBAL const uint32_t *entries) {
  const uint32_t plain = 0 - token / GPCL_TOKEN_PLAIN, marked = token % GPCL_TOKEN_PLAIN | 1;
  const uint32_t count = 63 - gpcl_leading_zeros(marked);
  const uint32_t entry = entries[token & ~plain];
  gpcl_rans_move move = {(gpcl_entry_frequency(entry) & ~plain) | (1 & plain),
                         (gpcl_entry_start(entry) & ~plain) |
                             (token & gpcl_low_mask(count) & plain),
                         (GPCL_RANS_BITS & ~plain) | (count & plain)};
  return move;
}

/* A token yields at most one word, so the words, written backwards, never reach a token that is
 * still to be read. The state begins as 0, which saves the two bytes that a floor would waste. */
GPCL_RULE void gpcl_entropy_code_stream(uint32_t i, const gpcl_entropy_code_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->spacing))
    return;
  gpcl_stream_span span = args->spans[i >> args->spacing];
  GPCL_GLOBAL uint16_t *words = args->tokens + span.begin;
  GPCL_GLOBAL const uint32_t *entries = args->entries + span.model * GPCL_RANS_SYMBOLS;
  const uint32_t end = span.size + GPCL_STATE_TOKENS;
  uint32_t state = 0, first = end;
  /* Each token's table entry is fetched a round early, beside the division of the one before. */
  gpcl_rans_move next = gpcl_move_of_token(words[span.size - 1], entries);
  uint32_t token = words[GPCL_MAX(span.size, 2u) - 2];
  for (uint32_t left = span.size; left > 0; left--) {
    const gpcl_rans_move move = next;
    next = gpcl_move_of_token(token, entries);
    token = words[GPCL_MAX(left, 3u) - 3];
    const uint32_t spills = state >> (32 - move.bits) >= move.frequency;
    words[first - 1] = (uint16_t)state;
    first -= spills;
    state >>= spills * GPCL_RANS_WORD_BITS;
    state = (state / move.frequency << move.bits) + state % move.frequency + move.start;
  }
  if (state >> GPCL_RANS_WORD_BITS) {
    words[--first] = (uint16_t)state;
    state >>= GPCL_RANS_WORD_BITS;
  }
  const uint32_t is_byte = state <= 0xFF;
  words[--first] = (uint16_t)(state << 8 * is_byte);
  span.begin = 2 * (span.begin + first) + is_byte;
  span.size = 2 * (end - first) - is_byte;
  args->spans[i >> args->spacing] = span;
  args->sizes[i >> args->spacing] = span.size;
}

typedef struct gpcl_entropy_join_streams_args {
  GPCL_GLOBAL const uint8_t *coded;
  GPCL_GLOBAL const gpcl_stream_span *spans;
  GPCL_GLOBAL const uint32_t *offsets;
  GPCL_GLOBAL uint8_t *joined;
  uint32_t spacing; /* 2^spacing items share a stream */
} gpcl_entropy_join_streams_args;

GPCL_RULE void gpcl_entropy_join_streams(uint32_t i, const gpcl_entropy_join_streams_args *args) {
  const gpcl_stream_span span = args->spans[i >> args->spacing];
  GPCL_GLOBAL uint8_t *to = args->joined + args->offsets[i >> args->spacing];
  for (uint32_t at = i & gpcl_low_mask(args->spacing); at < span.size; at += 1u << args->spacing)
    to[at] = args->coded[span.begin + at];
}

#endif
