/* A context's frequency table is stored as a 4-bit level for each of its 16 symbols, symbol 0
 * lowest. A frequency is proportional to the cube of its level, so 4 bits cover a wide range, with
 * the smallest relative steps where symbols are common. */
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

/* The number of symbols, up to the last one whose level is not 0. */
GPCL_RULE uint32_t gpcl_count_levels(uint64_t levels) {
  return GPCL_DIVIDE_UP(gpcl_bit_length(levels), GPCL_LEVEL_BITS);
}

/* If all levels are 0, the context has no table and its symbols are equally likely. */
GPCL_RULE void gpcl_levels_to_cdf(uint64_t levels, uint32_t symbols, GPCL_GLOBAL uint32_t *cdf) {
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
    cdf[symbol] = gpcl_make_cdf_word(symbol, start, end - start);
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

/* log2(x) in units of 1 / GPCL_LOG_UNIT. Never too high, and at most 0.04 bits too low. */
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
                               GPCL_GLOBAL const uint32_t *cdf) {
  const uint32_t used = gpcl_count_levels(levels);
  int64_t saved = -(int64_t)((used + 2) * GPCL_LEVEL_BITS * GPCL_LOG_UNIT);
  for (uint32_t symbol = 0; symbol < used; symbol++) {
    if (counts[symbol] > 0)
      saved +=
          (int64_t)counts[symbol] * (gpcl_rough_log(gpcl_cdf_frequency(cdf[symbol]) * symbols) -
                                     (int32_t)(GPCL_RANS_BITS * GPCL_LOG_UNIT));
  }
  return saved > 0;
}

#endif
