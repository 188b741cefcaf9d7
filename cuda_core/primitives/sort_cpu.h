/* The CPU's radix sort. Besides pairs it sorts 64-bit words that hold both key and value, which
 * takes half the stores. */
#ifndef GPCL_PRIMITIVES_SORT_CPU_H
#define GPCL_PRIMITIVES_SORT_CPU_H

#include "primitives/pairs.h"

gpcl_status gpcl_cpu_sort_pairs(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits);

/* The middle step of a pass. Each of `parts` has a counter for each digit value, `part_stride`
 * apart. Turns each count into the position of that part's first item with that digit, and returns
 * the total. */
GPCL_RULE uint32_t gpcl_counts_to_offsets(uint32_t *counters, size_t digit_values, size_t parts,
                                          size_t part_stride) {
  uint32_t offset = 0;
  for (size_t digit = 0; digit < digit_values; digit++) {
    for (size_t part = 0; part < parts; part++) {
      const uint32_t count = counters[part * part_stride + digit];
      counters[part * part_stride + digit] = offset;
      offset += count;
    }
  }
  return offset;
}

/* As with pairs, a sort may swap the arrays. */
typedef struct gpcl_cpu_words {
  uint64_t *items;
  uint64_t *spare;
  uint32_t *counters;
  uint32_t count;
} gpcl_cpu_words;

static inline void gpcl_swap_words(gpcl_cpu_words *words) {
  *words = (gpcl_cpu_words){words->spare, words->items, words->counters, words->count};
}

/* Takes scratch for sorting up to `capacity` words. */
gpcl_status gpcl_make_words(gpcl_engine *engine, uint32_t capacity, gpcl_cpu_words *words);

/* A stable sort by `bits` bits, from `first_bit` up. */
void gpcl_sort_words(gpcl_engine *engine, gpcl_cpu_words *words, uint32_t first_bit, uint32_t bits);

#endif
