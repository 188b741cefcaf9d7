/* Kernels that make the tANS coder's tables, and code tokens with them. */
#ifndef GPCL_ENTROPY_TANS_KERNELS_H
#define GPCL_ENTROPY_TANS_KERNELS_H

#include "backend/kernel.h"
#include "entropy/tans.h"

#define GPCL_ENTROPY_TANS_KERNELS(X)                                                               \
  X(tans_fit_table, 4)                                                                             \
  X(tans_code_stream, 6)                                                                           \
  X(tans_expand_table, 2)
GPCL_ENTROPY_TANS_KERNELS(GPCL_DECLARE_KERNEL)

/* Deals out the states to the symbols. The stride is odd, so it reaches each state once, and near
 * five eighths of them, so that each symbol's states lie far apart. */
GPCL_RULE void gpcl_tans_spread(GPCL_GLOBAL const uint16_t *frequencies, uint8_t *symbols) {
  const uint32_t stride = 323;
  uint32_t state = 0;
  for (uint32_t symbol = 0; symbol < GPCL_TANS_SYMBOLS; symbol++) {
    for (uint32_t left = frequencies[symbol]; left > 0; left--) {
      symbols[state] = (uint8_t)symbol;
      state = (state + stride) % GPCL_TANS_STATES;
    }
  }
}

/* The shift that brings `x`, which is not 0, into the range from GPCL_TANS_STATES to twice that. */
GPCL_RULE uint32_t gpcl_tans_headroom(uint32_t x) {
  return gpcl_leading_zeros(x) - (63 - GPCL_TANS_BITS);
}

/* A rare symbol gets a frequency of 1, and the others share the rest by their counts. Each of those
 * deserves two states, and at most half are taken, so none is left without. */
GPCL_RULE void gpcl_tans_fit(GPCL_GLOBAL const uint32_t *counts, uint64_t total,
                             GPCL_GLOBAL uint16_t *frequencies) {
  const uint64_t least_common = GPCL_DIVIDE_UP(2 * total, GPCL_TANS_STATES);
  uint64_t states = GPCL_TANS_STATES, common = total, so_far = 0, start = 0;
  for (uint32_t symbol = 0; symbol < GPCL_TANS_SYMBOLS; symbol++) {
    const bool is_rare = counts[symbol] > 0 && counts[symbol] < least_common;
    frequencies[symbol] = is_rare;
    states -= is_rare;
    common -= is_rare ? counts[symbol] : 0;
  }
  for (uint32_t symbol = 0; symbol < GPCL_TANS_SYMBOLS; symbol++) {
    if (counts[symbol] < least_common)
      continue;
    so_far += counts[symbol];
    const uint64_t end = (so_far * states + common / 2) / common;
    frequencies[symbol] = (uint16_t)(end - start);
    start = end;
  }
}

/* How a symbol is encoded. The encoder's state is the decoder's plus GPCL_TANS_STATES. */
typedef struct gpcl_tans_step {
  uint32_t to_bits;  /* added to the state, it leaves the bits to write in the top half */
  uint32_t to_index; /* added to what then remains of the state, it finds the next one */
} gpcl_tans_step;

typedef struct gpcl_tans_fit_table_args {
  GPCL_GLOBAL const uint32_t *counts;
  GPCL_GLOBAL uint16_t *frequencies; /* all 0 for a context that is not used */
  GPCL_GLOBAL gpcl_tans_step *steps;
  GPCL_GLOBAL uint16_t *states;
  uint32_t spacing;
} gpcl_tans_fit_table_args;

GPCL_RULE void gpcl_tans_fit_table(uint32_t i, const gpcl_tans_fit_table_args *args) {
  if (!gpcl_item_has_stream(i, args->spacing))
    return;
  const uint32_t context = i >> args->spacing, row = context * GPCL_TANS_ROW;
  GPCL_GLOBAL uint16_t *frequencies = args->frequencies + row;
  uint64_t total = 0;
  for (uint32_t symbol = 0; symbol < GPCL_TANS_ROW; symbol++) {
    total += args->counts[row + symbol];
    frequencies[symbol] = 0;
  }
  if (total == 0)
    return;
  gpcl_tans_fit(args->counts + row, total, frequencies);
  uint8_t symbols[GPCL_TANS_STATES];
  uint16_t next[GPCL_TANS_SYMBOLS];
  const uint32_t table = gpcl_tans_table_of(context);
  gpcl_tans_spread(frequencies, symbols);
  for (uint32_t symbol = 0, start = 0; symbol < GPCL_TANS_SYMBOLS; symbol++) {
    const uint32_t frequency = frequencies[symbol], most = gpcl_tans_headroom(frequency | 1);
    const gpcl_tans_step step = {(most << 16) - (frequency << most), table + start - frequency};
    args->steps[row + symbol] = step;
    next[symbol] = (uint16_t)start;
    start += frequency;
  }
  for (uint32_t state = 0; state < GPCL_TANS_STATES; state++)
    args->states[table + next[symbols[state]]++] = (uint16_t)(GPCL_TANS_STATES + state);
}

typedef struct gpcl_tans_code_stream_args {
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  GPCL_GLOBAL const gpcl_tans_plain *plain;
  GPCL_GLOBAL const gpcl_tans_step *steps;
  GPCL_GLOBAL const uint16_t *states;
  GPCL_GLOBAL uint32_t *sizes;
  uint32_t spacing;
} gpcl_tans_code_stream_args;

/* Appends the bits of a stream's tokens, from the last to the first, to its plain bits. */
typedef struct gpcl_tans_coder {
  GPCL_GLOBAL const uint16_t *first_token;
  GPCL_GLOBAL const uint16_t *token; /* after the next one to code */
  GPCL_GLOBAL const gpcl_tans_step *steps;
  gpcl_word_writer writer;
  uint32_t state;
} gpcl_tans_coder;

GPCL_RULE GPCL_GLOBAL uint32_t *gpcl_tans_words_of(uint32_t stream,
                                                   const gpcl_tans_code_stream_args *args) {
  return (GPCL_GLOBAL uint32_t *)args->tokens + args->plain[stream].first_word;
}

GPCL_RULE gpcl_tans_coder gpcl_tans_begin(uint32_t stream, const gpcl_tans_code_stream_args *args) {
  const gpcl_stream_range range = args->ranges[stream];
  const uint32_t bits = (uint32_t)args->plain[stream].bits;
  GPCL_GLOBAL uint32_t *word = gpcl_tans_words_of(stream, args) + bits / 32;
  const gpcl_tans_coder coder = {args->tokens + range.begin,
                                 args->tokens + range.begin + range.size,
                                 args->steps + range.first_context * GPCL_RANS_SYMBOLS,
                                 {word, *word, bits % 32},
                                 GPCL_TANS_STATES};
  return coder;
}

/* The bits of this many symbols fit a word, and are appended at once. */
#define GPCL_TANS_BATCH 3

GPCL_RULE bool gpcl_tans_has_batch(const gpcl_tans_coder *coder) {
  return coder->token - coder->first_token >= GPCL_TANS_BATCH;
}

GPCL_RULE void gpcl_tans_code(gpcl_tans_coder *coder, GPCL_GLOBAL const uint16_t *states,
                              uint32_t count) {
  uint32_t bits = 0, used = 0;
  GPCL_UNROLL
  for (uint32_t i = 0; i < count; i++) {
    const gpcl_tans_step step = coder->steps[*--coder->token];
    const uint32_t low_bits = (coder->state + step.to_bits) >> 16, high = coder->state >> low_bits;
    bits |= (coder->state - (high << low_bits)) << used;
    used += low_bits;
    coder->state = states[high + step.to_index];
  }
  gpcl_append_bits(&coder->writer, bits, used);
}

/* Codes the tokens that are left. */
GPCL_RULE void gpcl_tans_finish(gpcl_tans_coder coder, uint32_t stream,
                                const gpcl_tans_code_stream_args *args) {
  while (gpcl_tans_has_batch(&coder))
    gpcl_tans_code(&coder, args->states, GPCL_TANS_BATCH);
  while (coder.token > coder.first_token)
    gpcl_tans_code(&coder, args->states, 1);
  gpcl_append_bits(&coder.writer, coder.state, GPCL_TANS_BITS + 1); /* its top bit marks the end */
  const uint32_t bits = gpcl_flush_bits(&coder.writer, gpcl_tans_words_of(stream, args));
  args->ranges[stream].begin = args->plain[stream].first_word * sizeof(uint32_t);
  args->ranges[stream].size = args->sizes[stream] = GPCL_DIVIDE_UP(bits, 8);
}

GPCL_RULE void gpcl_tans_code_stream(uint32_t i, const gpcl_tans_code_stream_args *args) {
  if (gpcl_item_has_stream(i, args->spacing))
    gpcl_tans_finish(gpcl_tans_begin(i >> args->spacing, args), i >> args->spacing, args);
}

typedef struct gpcl_tans_expand_table_args {
  GPCL_GLOBAL const uint16_t *frequencies;
  GPCL_GLOBAL uint32_t *tables;
  uint32_t spacing;
} gpcl_tans_expand_table_args;

/* The parts of a table's word that depend on the symbol alone. */
GPCL_RULE uint32_t gpcl_tans_describe(uint32_t symbol) {
  const uint32_t context = gpcl_tans_context_after(symbol) << GPCL_TANS_CONTEXT_AT;
  if (symbol >= GPCL_TANS_NUMBER_SYMBOLS)
    return context | (symbol + 1 - GPCL_TANS_NUMBER_SYMBOLS) << GPCL_TANS_MARK_AT;
  const uint32_t plain = GPCL_MAX(symbol / 2, 1u) - 1;
  return context | plain << GPCL_TANS_PLAIN_AT | (symbol - 2 * plain) << GPCL_TANS_TOP_AT;
}

/* The frequencies must add up to GPCL_TANS_STATES. */
GPCL_RULE void gpcl_tans_expand_table(uint32_t i, const gpcl_tans_expand_table_args *args) {
  if (!gpcl_item_has_stream(i, args->spacing))
    return;
  const uint32_t context = i >> args->spacing;
  GPCL_GLOBAL const uint16_t *frequencies = args->frequencies + context * GPCL_TANS_ROW;
  GPCL_GLOBAL uint32_t *table = args->tables + gpcl_tans_table_of(context);
  if (frequencies[0] == GPCL_TANS_STATES) { /* as in every context that is not used */
    for (uint32_t state = 0; state < GPCL_TANS_STATES; state++)
      table[state] = gpcl_tans_describe(0) | GPCL_TANS_BITS << GPCL_TANS_SPARED_AT |
                     state << GPCL_TANS_STATE_AT;
    return;
  }
  uint8_t symbols[GPCL_TANS_STATES];
  uint16_t next[GPCL_TANS_SYMBOLS];
  uint32_t described[GPCL_TANS_SYMBOLS];
  gpcl_tans_spread(frequencies, symbols);
  for (uint32_t symbol = 0; symbol < GPCL_TANS_SYMBOLS; symbol++) {
    next[symbol] = frequencies[symbol];
    described[symbol] = gpcl_tans_describe(symbol);
  }
  for (uint32_t state = 0; state < GPCL_TANS_STATES; state++) {
    const uint32_t symbol = symbols[state], rank = next[symbol]++, bits = gpcl_tans_headroom(rank);
    table[state] = described[symbol] | (GPCL_TANS_BITS - bits) << GPCL_TANS_SPARED_AT |
                   ((rank << bits) - GPCL_TANS_STATES) << GPCL_TANS_STATE_AT;
  }
}

#endif
