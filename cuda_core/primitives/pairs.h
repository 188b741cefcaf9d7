/* The arrays that a sort works on. */
#ifndef GPCL_PRIMITIVES_PAIRS_H
#define GPCL_PRIMITIVES_PAIRS_H

#include "backend/engine.h"

/* Keys with a value each. Each pass of a sort moves them to the spare arrays and swaps the
 * pointers, so read the result through this struct. */
typedef struct gpcl_pairs {
  uint32_t *keys;
  uint32_t *values;
  uint32_t *spare_keys;
  uint32_t *spare_values;
  uint32_t count;
  const uint32_t *wanted; /* may be NULL. A GPU skips the work if it finds 0 there. */
} gpcl_pairs;

/* Takes scratch for all four arrays. */
static inline gpcl_status gpcl_make_pairs(gpcl_engine *engine, uint32_t count, gpcl_pairs *pairs) {
  *pairs = (gpcl_pairs){.count = count};
  GPCL_TRY(GPCL_SCRATCH(engine, count, &pairs->keys));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &pairs->values));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &pairs->spare_keys));
  return GPCL_SCRATCH(engine, count, &pairs->spare_values);
}

static inline void gpcl_swap_pairs(gpcl_pairs *pairs) {
  *pairs = (gpcl_pairs){pairs->spare_keys, pairs->spare_values, pairs->keys,
                        pairs->values,     pairs->count,        pairs->wanted};
}

#endif
