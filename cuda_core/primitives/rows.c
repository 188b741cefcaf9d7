#include "primitives/rows.h"

#include "primitives/prefix_sum.h"
#include "primitives/reduce.h"

gpcl_status gpcl_lay_out_rows(gpcl_engine *engine, const uint32_t *lengths, uint32_t count,
                              uint32_t *begin, gpcl_row_totals *totals) {
  const uint8_t size = sizeof *lengths;
  GPCL_TRY(gpcl_prefix_sum(engine, (gpcl_addends){.values = lengths, .size = size, .count = count},
                           begin));
  const gpcl_table table = {.rows = lengths,
                            .row_count = count,
                            .stride = size,
                            .column_count = 2,
                            .columns = {{0, size, GPCL_SUM_OF_INTEGERS}, {0, size, GPCL_MAXIMUM}}};
  uint64_t results[2];
  GPCL_TRY(gpcl_reduce_to_host(engine, &table, results));
  *totals = (gpcl_row_totals){results[0], (uint32_t)results[1]};
  return GPCL_OK;
}
