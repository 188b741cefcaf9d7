/* The host's steps of the tANS coder, which tans.h describes. */
#include "entropy/entropy.h"
#include "entropy/tans_kernels.h"

/* A table is as much work as a stream, and gets a thread in the same way. */
static gpcl_extent table_items(const gpcl_engine *engine, const gpcl_streams *streams,
                               uint32_t *spacing) {
  return gpcl_stream_items(engine, &(gpcl_streams){.count = streams->contexts}, spacing);
}

gpcl_status gpcl_tans_code_streams(gpcl_engine *engine, const gpcl_streams *streams,
                                   const gpcl_tans_plain *plain, const uint16_t **frequencies,
                                   const uint32_t **sizes) {
  /* The frequencies and the sizes are adjacent, so that one copy downloads both. */
  const size_t symbols = (size_t)streams->contexts * GPCL_TANS_ROW;
  const size_t bytes = symbols * sizeof **frequencies + streams->count * sizeof **sizes;
  gpcl_streams counted = *streams;
  counted.contexts = (uint32_t)(symbols / GPCL_RANS_SYMBOLS);
  counted.has_only_symbols = true;
  uint32_t *counts, spacing;
  uint16_t *results, *on_host, *states;
  gpcl_tans_step *steps;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_SCRATCH, bytes, &results));
  GPCL_TRY(GPCL_SCRATCH(engine, symbols, &steps));
  GPCL_TRY(GPCL_SCRATCH(engine, gpcl_tans_table_of(streams->contexts), &states));
  GPCL_TRY(gpcl_count_symbols(engine, &counted, &counts));
  gpcl_extent items = table_items(engine, streams, &spacing);
  GPCL_TRY(GPCL_LAUNCH(engine, tans_fit_table, items, .counts = counts, .frequencies = results,
                       .steps = steps, .states = states, .spacing = spacing));
  items = gpcl_stream_items(engine, streams, &spacing);
  GPCL_TRY(GPCL_LAUNCH(engine, tans_code_stream, items, .tokens = streams->tokens,
                       .ranges = streams->ranges, .plain = plain, .steps = steps, .states = states,
                       .sizes = (uint32_t *)(results + symbols), .spacing = spacing));
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, bytes, &on_host));
  *frequencies = on_host;
  *sizes = (const uint32_t *)(on_host + symbols);
  return gpcl_read_back(engine, on_host, results, bytes);
}

gpcl_status gpcl_tans_expand_tables(gpcl_engine *engine, const gpcl_streams *streams,
                                    const uint16_t *frequencies, uint32_t **tables) {
  uint32_t spacing;
  const gpcl_extent items = table_items(engine, streams, &spacing);
  GPCL_TRY(GPCL_SCRATCH(engine, gpcl_tans_table_of(streams->contexts), tables));
  return GPCL_LAUNCH(engine, tans_expand_table, items, .frequencies = frequencies,
                     .tables = *tables, .spacing = spacing);
}
