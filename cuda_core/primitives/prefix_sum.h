/* The exclusive prefix sum, on any back end. */
#ifndef GPCL_PRIMITIVES_PREFIX_SUM_H
#define GPCL_PRIMITIVES_PREFIX_SUM_H

#include "backend/engine.h"

/* Every pointer is to engine memory. */
typedef struct gpcl_addends {
  const void *values;
  const uint32_t *order; /* addend i is values[order[i]]. NULL: values[i] */
  uint32_t size;         /* of a value, which is unsigned: 1 or 4 bytes */
  uint32_t count;
} gpcl_addends;

/* For markers that are 0 or 1, the sums are their ranks: how many are set before each. */
static inline gpcl_addends gpcl_marker_addends(const uint8_t *markers, const uint32_t *order,
                                               uint32_t count) {
  return (gpcl_addends){markers, order, sizeof *markers, count};
}

/* Fills `count` + 1 sums, modulo 2^32: sums[i] adds up the addends before number i, so the last is
 * the total. `sums` may be the values themselves, if those are words with no `order`. */
gpcl_status gpcl_prefix_sum(gpcl_engine *engine, gpcl_addends addends, uint32_t *sums);

#endif
