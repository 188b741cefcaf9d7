/* A context's table is stored as sixteen levels of four bits, symbol 0 lowest. A symbol's frequency
 * follows the cube of its level, which spends precision where symbols are common. */
#ifndef GPCL_ENTROPY_TABLE_H
#define GPCL_ENTROPY_TABLE_H

#include "entropy/stream.h"

#define GPCL_LEVEL_BITS 4u
#define GPCL_TOP_LEVEL 15u

/* Contexts below ends[0] have sizes[0] symbols, and the others below ends[1] have sizes[1]. The
 * rest have all sixteen. */
typedef struct gpcl_alphabets {
  uint32_t ends[2];
  uint32_t sizes[2];
} gpcl_alphabets;

GPCL_RULE uint32_t gpcl_alphabet_size(gpcl_alphabets alphabets, uint32_t context) {
  return context < alphabets.ends[0]   ? alphabets.sizes[0]
         : context < alphabets.ends[1] ? alphabets.sizes[1]
                                       : GPCL_RANS_SYMBOLS;
}

GPCL_RULE uint32_t gpcl_level_of(uint64_t levels, uint32_t symbol) {
  return (uint32_t)(levels >> symbol * GPCL_LEVEL_BITS) & GPCL_TOP_LEVEL;
}

GPCL_RULE uint32_t gpcl_cube(uint32_t level) {
  return level * level * level;
}

/* The symbols up to the last that has a level. */
GPCL_RULE uint32_t gpcl_count_levels(uint64_t levels) {
  return GPCL_DIVIDE_UP(gpcl_bit_length(levels), GPCL_LEVEL_BITS);
}

/* Levels of 0 stand for a context that has no table, whose symbols are all as likely. */
GPCL_RULE void gpcl_spread_levels(uint64_t levels, uint32_t symbols,
                                  GPCL_GLOBAL uint32_t *entries) {
  if (levels == 0)
    levels = 0x1111111111111111ul >> (GPCL_RANS_SYMBOLS - symbols) * GPCL_LEVEL_BITS;
  uint32_t total = 0, present = 0;
  for (uint32_t symbol = 0; symbol < GPCL_RANS_SYMBOLS; symbol++) {
    total += gpcl_cube(gpcl_level_of(levels, symbol));
    present += gpcl_level_of(levels, symbol) > 0;
  }
  uint32_t so_far = 0, present_so_far = 0, start = 0;
  for (uint32_t symbol = 0; symbol < GPCL_RANS_SYMBOLS; symbol++) {
    const uint32_t level = gpcl_level_of(levels, symbol);
    so_far += gpcl_cube(level);
    present_so_far += level > 0;
    const uint32_t end =
        level > 0 ? so_far * (GPCL_RANS_TOTAL - present) / total + present_so_far : start;
    entries[symbol] = gpcl_make_entry(symbol, start, end - start);
    start = end;
  }
}

GPCL_RULE uint64_t gpcl_fit_levels(GPCL_GLOBAL const uint32_t *counts) {
  uint32_t most = 0;
  for (uint32_t symbol = 0; symbol < GPCL_RANS_SYMBOLS; symbol++)
    most = GPCL_MAX(most, counts[symbol]);
  uint64_t levels = 0;
  for (uint32_t symbol = 0; symbol < GPCL_RANS_SYMBOLS; symbol++) {
    /* Rounds 15 * cbrt(count / most), comparing cubes of half levels. */
    const uint64_t scaled = (uint64_t)counts[symbol] * gpcl_cube(2 * GPCL_TOP_LEVEL);
    uint64_t level = scaled > 0;
    while (level > 0 && scaled > (uint64_t)most * gpcl_cube(2 * (uint32_t)level + 1))
      level++;
    levels |= level << symbol * GPCL_LEVEL_BITS;
  }
  return levels;
}

#define GPCL_LOG_UNIT 256 /* fixed-point steps in a bit */

/* Never above log2(x), and at most 0.04 below. */
GPCL_RULE int32_t gpcl_rough_log(uint32_t x) {
  const uint32_t whole = gpcl_bit_length(x) - 1;
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): x is never 0. */
  const uint32_t part = (x * GPCL_LOG_UNIT >> whole) - GPCL_LOG_UNIT;
  return (int32_t)(whole * GPCL_LOG_UNIT + part +
                   part * (GPCL_LOG_UNIT - part) / (4 * GPCL_LOG_UNIT));
}

/* True if the table saves more bits than it takes. So no table makes a frame larger, which
 * gpcl_encode_bound() relies on. */
GPCL_RULE bool gpcl_table_pays(uint64_t levels, uint32_t symbols,
                               GPCL_GLOBAL const uint32_t *counts,
                               GPCL_GLOBAL const uint32_t *entries) {
  const uint32_t used = gpcl_count_levels(levels);
  int64_t saved = -(int64_t)((used + 2) * GPCL_LEVEL_BITS * GPCL_LOG_UNIT);
  for (uint32_t symbol = 0; symbol < used; symbol++) {
    if (counts[symbol] > 0)
      saved += (int64_t)counts[symbol] *
               (gpcl_rough_log(gpcl_entry_frequency(entries[symbol]) * symbols) -
                (int32_t)(GPCL_RANS_BITS * GPCL_LOG_UNIT));
  }
  return saved > 0;
}

#endif
