#include "primitives/reduce.h"

gpcl_status gpcl_reduce(gpcl_engine *engine, const gpcl_table *table, uint64_t *results) {
  const uint32_t columns = table->column_count;
  gpcl_reduce_rows_args level = {.rows = table->rows,
                                 .row_count = table->row_count,
                                 .stride = table->stride,
                                 .column_count = columns};
  for (uint32_t i = 0; i < columns; i++) {
    level.columns[i] = table->columns[i];
    if (level.columns[i].reduction == GPCL_SUM_OF_DOUBLES && engine->lacks_doubles)
      return GPCL_FAIL(engine->error, GPCL_ERROR_UNAVAILABLE, "the device has no doubles to sum");
  }
  const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
  do {
    const uint32_t nodes = GPCL_MAX(GPCL_DIVIDE_UP(level.row_count, GPCL_REDUCTION_FAN), 1u);
    level.results = results;
    if (nodes > 1)
      GPCL_TRY(GPCL_SCRATCH(engine, nodes * columns, &level.results));
    GPCL_TRY(gpcl_launch(engine, &gpcl_reduce_rows_kernel,
                         gpcl_weighted(nodes * columns, GPCL_REDUCTION_FAN), &level));
    /* This level's results are the next one's rows. */
    level.rows = (const uint8_t *)level.results;
    level.row_count = nodes;
    level.stride = columns * (uint32_t)sizeof *results;
    for (uint32_t i = 0; i < columns; i++) {
      level.columns[i].offset = (uint16_t)(i * sizeof *results);
      level.columns[i].size = sizeof *results;
    }
  } while (level.row_count > 1);
  gpcl_release_scratch(engine, mark);
  return GPCL_OK;
}

gpcl_status gpcl_reduce_to_host(gpcl_engine *engine, const gpcl_table *table, uint64_t *results) {
  const gpcl_pool_mark mark = gpcl_mark_scratch(engine);
  uint64_t *in_engine;
  GPCL_TRY(GPCL_SCRATCH(engine, table->column_count, &in_engine));
  GPCL_TRY(gpcl_reduce(engine, table, in_engine));
  GPCL_TRY(
      gpcl_read_back_staged(engine, results, in_engine, table->column_count * sizeof *results));
  gpcl_release_scratch(engine, mark);
  return GPCL_OK;
}
