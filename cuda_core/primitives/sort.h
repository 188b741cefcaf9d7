/* A stable radix sort for keys of any width, on any back end. */
#ifndef GPCL_PRIMITIVES_SORT_H
#define GPCL_PRIMITIVES_SORT_H

#include "primitives/pairs.h"

/* Sorts by the low `bits` bits of the keys, up to 32. */
gpcl_status gpcl_sort_pairs(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits);

/* One 32-bit word of a wide key. */
typedef struct gpcl_key_word {
  uint32_t field;
  uint32_t shift; /* the bits of the field below this word */
  /* The items in their order so far, in engine memory. NULL: 0, 1, 2, ... */
  const uint32_t *order;
} gpcl_key_word;

/* Sets pair i to that word of the key of item `word.order[i]`, with the item as its value.
 * `word.order` may be `pairs->values`. */
typedef gpcl_status gpcl_key_writer(gpcl_engine *engine, const void *source, gpcl_key_word word,
                                    const gpcl_pairs *pairs);

#define GPCL_MOST_KEY_FIELDS 4

/* A key of several unsigned fields of any width, the least significant first. The sort asks for it
 * a word at a time, so it need not be stored anywhere. */
typedef struct gpcl_wide_key {
  gpcl_key_writer *write;
  const void *source; /* for `write` */
  uint32_t fields;
  uint32_t bits[GPCL_MOST_KEY_FIELDS];
} gpcl_wide_key;

/* Sorts `pairs->count` items: those of `order`, or if that is NULL 0, 1, 2, ... Afterwards the
 * values are the sorted items, and the keys are the highest word of each one's last field. */
gpcl_status gpcl_sort_by_key(gpcl_engine *engine, const gpcl_wide_key *key, const uint32_t *order,
                             gpcl_pairs *pairs);

#endif
