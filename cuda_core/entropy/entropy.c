/* A static rANS coder for many short streams (Duda, "Asymmetric Numeral Systems", arXiv:1311.2540).
 *
 * The caller turns its data into tokens, which are symbols with their contexts. Encoding counts the
 * symbols of all streams, fits one frequency table to each context, and codes each stream with one
 * thread. The tables do not adapt, so a short stream pays nothing to learn them, and all streams
 * can be decoded at once. */
#include "entropy/entropy.h"

#include "entropy/count_cpu.h"
#include "entropy/group_kernels.h"
#include "entropy/kernels.h"

/* What a stream costs the CPU, in points of a simple pass. */
#define STREAM_WEIGHT 512
/* log2 of the threads in a warp. */
#define WARP_SPACING 5
/* Threads that an H100's multiprocessor runs at the speed of one warp. */
#define FAST_THREADS 512
/* The most slices that the streams are cut into for counting. Each slice's groups pay for clearing
 * and flushing a histogram. */
#define MOST_SLICES 256u

gpcl_extent gpcl_stream_items(const gpcl_engine *engine, const gpcl_streams *streams,
                              uint32_t *spacing) {
  *spacing = 0;
  if (gpcl_runs_on_host(engine))
    return gpcl_weighted(streams->count, STREAM_WEIGHT);
  const uint64_t fast_threads = (uint64_t)FAST_THREADS * engine->multiprocessors;
  while (*spacing < WARP_SPACING && (uint64_t)streams->count << (*spacing + 1) <= fast_threads)
    ++*spacing;
  return gpcl_exactly(streams->count << *spacing);
}

gpcl_status gpcl_count_symbols(gpcl_engine *engine, const gpcl_streams *streams,
                               uint32_t **counts) {
  if (gpcl_runs_on_host(engine))
    return gpcl_cpu_count_symbols(engine, streams, counts);
  const uint32_t symbols = streams->contexts * GPCL_RANS_SYMBOLS;
  const uint32_t windows = GPCL_DIVIDE_UP(symbols, GPCL_LOCAL_WORDS);
  const uint32_t slices = GPCL_MIN(streams->count, MOST_SLICES);
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, symbols, 0, counts));
  return GPCL_LAUNCH_GROUPS(engine, entropy_count_symbols, windows * slices,
                            .tokens = streams->tokens, .ranges = streams->ranges, .counts = *counts,
                            .streams = streams->count, .windows = windows, .slices = slices);
}

static gpcl_status make_tables(gpcl_engine *engine, const gpcl_streams *streams,
                               const uint32_t *counts, const uint64_t *levels, uint32_t **cdf) {
  GPCL_TRY(GPCL_SCRATCH(engine, streams->contexts * GPCL_RANS_SYMBOLS, cdf));
  return GPCL_LAUNCH(engine, entropy_make_table, gpcl_exactly(streams->contexts), .counts = counts,
                     .levels = (uint64_t *)levels, .cdf = *cdf, .alphabets = streams->alphabets);
}

gpcl_status gpcl_expand_tables(gpcl_engine *engine, const gpcl_streams *streams,
                               const uint64_t *levels, uint32_t **cdf) {
  return make_tables(engine, streams, NULL, levels, cdf);
}

gpcl_status gpcl_code_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint64_t **levels, const uint32_t **sizes) {
  /* The levels and the sizes are adjacent, so that one copy downloads both. */
  const size_t bytes = streams->contexts * sizeof **levels + streams->count * sizeof **sizes;
  uint32_t spacing;
  const gpcl_extent items = gpcl_stream_items(engine, streams, &spacing);
  uint32_t *counts;
  uint32_t *cdf;
  uint64_t *results, *on_host;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_SCRATCH, bytes, &results));
  GPCL_TRY(gpcl_count_symbols(engine, streams, &counts));
  GPCL_TRY(make_tables(engine, streams, counts, results, &cdf));
  GPCL_TRY(GPCL_LAUNCH(engine, entropy_code_stream, items, .tokens = streams->tokens,
                       .ranges = streams->ranges, .cdf = cdf,
                       .sizes = (uint32_t *)(results + streams->contexts), .spacing = spacing));
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, bytes, &on_host));
  *levels = on_host;
  *sizes = (const uint32_t *)(on_host + streams->contexts);
  return gpcl_read_back(engine, on_host, results, bytes);
}

/* NOLINTBEGIN(readability-non-const-parameter): the kernel writes through it. */
gpcl_status gpcl_join_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint32_t *offsets, uint8_t *joined) {
  /* NOLINTEND(readability-non-const-parameter) */
  const uint32_t spacing = gpcl_runs_on_host(engine) ? 0 : WARP_SPACING;
  return GPCL_LAUNCH(engine, entropy_join_streams, gpcl_exactly(streams->count << spacing),
                     .coded = (const uint8_t *)streams->tokens, .ranges = streams->ranges,
                     .offsets = offsets, .joined = joined, .spacing = spacing);
}
