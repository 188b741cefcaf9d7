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
  GPCL_GLOBAL uint32_t *cdf;
  gpcl_alphabets alphabets;
} gpcl_entropy_make_table_args;

GPCL_RULE void gpcl_entropy_make_table(uint32_t context, const gpcl_entropy_make_table_args *args) {
  GPCL_GLOBAL uint32_t *cdf = args->cdf + context * GPCL_RANS_SYMBOLS;
  const uint32_t symbols = gpcl_alphabet_size(args->alphabets, context);
  if (!args->counts) {
    gpcl_levels_to_cdf(args->levels[context], symbols, cdf);
    return;
  }
  GPCL_GLOBAL const uint32_t *counts = args->counts + context * GPCL_RANS_SYMBOLS;
  uint64_t levels = gpcl_fit_levels(counts);
  gpcl_levels_to_cdf(levels, symbols, cdf);
  if (levels != 0 && !gpcl_table_pays(levels, symbols, counts, cdf)) {
    levels = 0;
    gpcl_levels_to_cdf(levels, symbols, cdf);
  }
  args->levels[context] = levels;
}

typedef struct gpcl_entropy_code_stream_args {
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  GPCL_GLOBAL const uint32_t *cdf;
  GPCL_GLOBAL uint32_t *sizes;
  uint32_t spacing;
} gpcl_entropy_code_stream_args;

/* What coding a token does to the state: x becomes (x / frequency << bits) + x % frequency + start.
 * Plain bits are coded as a symbol of frequency 1. */
typedef struct gpcl_rans_symbol {
  uint32_t frequency;
  uint32_t start;
  uint32_t bits;
} gpcl_rans_symbol;

/* Selects by masks and not by a branch, since the two kinds of token alternate unpredictably. */
GPCL_RULE gpcl_rans_symbol gpcl_rans_symbol_of(uint32_t token, GPCL_GLOBAL const uint32_t *cdf) {
  const uint32_t plain = 0 - token / GPCL_TOKEN_PLAIN, marked = token % GPCL_TOKEN_PLAIN | 1;
  const uint32_t count = 63 - gpcl_leading_zeros(marked);
  const uint32_t cdf_word = cdf[token & ~plain];
  gpcl_rans_symbol symbol = {(gpcl_cdf_frequency(cdf_word) & ~plain) | (1 & plain),
                             (gpcl_cdf_start(cdf_word) & ~plain) |
                                 (token & gpcl_low_mask(count) & plain),
                             (GPCL_RANS_BITS & ~plain) | (count & plain)};
  return symbol;
}

/* Codes one stream in place, from its last token to its first. A token emits at most one word, so
 * the output never overwrites a token that is still to be read. The state starts at 0, not at
 * rANS's usual lower bound, which saves two bytes. */
GPCL_RULE void gpcl_entropy_code_stream(uint32_t i, const gpcl_entropy_code_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->spacing))
    return;
  gpcl_stream_range range = args->ranges[i >> args->spacing];
  GPCL_GLOBAL uint16_t *words = args->tokens + range.begin;
  GPCL_GLOBAL const uint32_t *cdf = args->cdf + range.first_context * GPCL_RANS_SYMBOLS;
  const uint32_t end = range.size + GPCL_STATE_TOKENS;
  uint32_t state = 0, first = end;
  /* Each token's frequency is loaded an iteration early, so that the load overlaps the division. */
  gpcl_rans_symbol next = gpcl_rans_symbol_of(words[range.size - 1], cdf);
  uint32_t token = words[GPCL_MAX(range.size, 2u) - 2];
  for (uint32_t left = range.size; left > 0; left--) {
    const gpcl_rans_symbol symbol = next;
    next = gpcl_rans_symbol_of(token, cdf);
    token = words[GPCL_MAX(left, 3u) - 3];
    const uint32_t spills = (uint64_t)state >> (32 - symbol.bits) >= symbol.frequency;
    words[first - 1] = (uint16_t)state;
    first -= spills;
    state >>= spills * GPCL_RANS_WORD_BITS;
    state = (state / symbol.frequency << symbol.bits) + state % symbol.frequency + symbol.start;
  }
  if (state >> GPCL_RANS_WORD_BITS) {
    words[--first] = (uint16_t)state;
    state >>= GPCL_RANS_WORD_BITS;
  }
  const uint32_t is_byte = state <= 0xFF;
  words[--first] = (uint16_t)(state << 8 * is_byte);
  range.begin = 2 * (range.begin + first) + is_byte;
  range.size = 2 * (end - first) - is_byte;
  args->ranges[i >> args->spacing] = range;
  args->sizes[i >> args->spacing] = range.size;
}

typedef struct gpcl_entropy_join_streams_args {
  GPCL_GLOBAL const uint8_t *coded;
  GPCL_GLOBAL const gpcl_stream_range *ranges;
  GPCL_GLOBAL const uint32_t *offsets;
  GPCL_GLOBAL uint8_t *joined;
  uint32_t spacing; /* 2^spacing items share a stream */
} gpcl_entropy_join_streams_args;

GPCL_RULE void gpcl_entropy_join_streams(uint32_t i, const gpcl_entropy_join_streams_args *args) {
  const gpcl_stream_range range = args->ranges[i >> args->spacing];
  GPCL_GLOBAL uint8_t *to = args->joined + args->offsets[i >> args->spacing];
#ifdef GPCL_ON_HOST
  memcpy(to, args->coded + range.begin, range.size);
#else
  for (uint32_t at = i & gpcl_low_mask(args->spacing); at < range.size; at += 1u << args->spacing)
    to[at] = args->coded[range.begin + at];
#endif
}

#endif
