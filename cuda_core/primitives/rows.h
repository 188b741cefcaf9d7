/* Rows of different lengths that follow each other with no gaps, as in a CSR matrix. */
#ifndef GPCL_PRIMITIVES_ROWS_H
#define GPCL_PRIMITIVES_ROWS_H

#include "backend/engine.h"

typedef struct gpcl_row_totals {
  uint64_t elements; /* in all rows */
  uint32_t longest;
} gpcl_row_totals;

/* Fills `begin` with where each of `count` rows starts, and then with where the last one ends. Both
 * arrays are in engine memory. Waits for the totals: the host needs them to allocate the rows, and
 * to check that `begin` has not wrapped around. */
gpcl_status gpcl_lay_out_rows(gpcl_engine *engine, const uint32_t *lengths, uint32_t count,
                              uint32_t *begin, gpcl_row_totals *totals);

#endif
