#include "entropy/entropy.h"

#include "entropy/group_kernels.h"
#include "entropy/kernels.h"

/* What a stream costs the CPU, in points of a simple pass. */
#define STREAM_WEIGHT 512
#define WARP_SPACING 5
/* Threads that an H100's multiprocessor runs at the speed of one warp. */
#define FAST_THREADS 512
/* Groups that count one window of contexts; each pays for clearing and adding up the window. */
#define MOST_SHARES 256u
/* The same on the CPU: streams that are worth a thread's own counts. */
#define CPU_STREAM_GRAIN 128

gpcl_extent gpcl_deal_streams(const gpcl_engine *engine, const gpcl_streams *streams,
                              uint32_t *spacing) {
  *spacing = 0;
  if (gpcl_runs_on_host(engine))
    return gpcl_weighted(streams->count, STREAM_WEIGHT);
  const uint64_t room = (uint64_t)FAST_THREADS * engine->multiprocessors;
  while (*spacing < WARP_SPACING && (uint64_t)streams->count << (*spacing + 1) <= room)
    ++*spacing;
  return gpcl_exactly(streams->count << *spacing);
}

typedef struct count_job {
  const gpcl_streams *streams;
  uint32_t *counts; /* for each part: every symbol's, then a spare for plain bits */
  size_t symbols;
} count_job;

static void count_part(void *argument, size_t part, size_t begin, size_t end) {
  const count_job *job = argument;
  uint32_t *counts = job->counts + part * (job->symbols + 1);
  memset(counts, 0, (job->symbols + 1) * sizeof *counts);
  for (size_t stream = begin; stream < end; stream++) {
    const gpcl_stream_span span = job->streams->spans[stream];
    const uint16_t *tokens = job->streams->tokens + span.begin;
    const size_t first = (size_t)span.model * GPCL_RANS_SYMBOLS;
    for (uint32_t i = 0; i < span.size; i++)
      counts[GPCL_MIN(first + tokens[i] + (size_t)(tokens[i] & GPCL_TOKEN_PLAIN) * UINT16_MAX,
                      job->symbols)]++;
  }
}

static gpcl_status count_on_host(gpcl_engine *engine, const gpcl_streams *streams,
                                 uint32_t **counts) {
  const size_t parts = gpcl_count_parts(engine->workers, streams->count, CPU_STREAM_GRAIN);
  count_job job = {streams, NULL, (size_t)streams->contexts * GPCL_RANS_SYMBOLS};
  GPCL_TRY(GPCL_SCRATCH(engine, parts * (job.symbols + 1), &job.counts));
  gpcl_share(engine->workers, streams->count, parts, count_part, &job);
  for (size_t part = 1; part < parts; part++)
    for (size_t symbol = 0; symbol < job.symbols; symbol++)
      job.counts[symbol] += job.counts[part * (job.symbols + 1) + symbol];
  *counts = job.counts;
  return GPCL_OK;
}

static gpcl_status count_symbols(gpcl_engine *engine, const gpcl_streams *streams,
                                 uint32_t **counts) {
  if (gpcl_runs_on_host(engine))
    return count_on_host(engine, streams, counts);
  const uint32_t symbols = streams->contexts * GPCL_RANS_SYMBOLS;
  const uint32_t windows = GPCL_DIVIDE_UP(symbols, GPCL_LOCAL_WORDS);
  const uint32_t shares = GPCL_MIN(streams->count, MOST_SHARES);
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, symbols, 0, counts));
  return GPCL_LAUNCH_GROUPS(engine, entropy_count_symbols, windows * shares,
                            .tokens = streams->tokens, .spans = streams->spans, .counts = *counts,
                            .streams = streams->count, .windows = windows, .shares = shares);
}

static gpcl_status make_tables(gpcl_engine *engine, const gpcl_streams *streams,
                               const uint32_t *counts, const uint64_t *levels, uint32_t **entries) {
  GPCL_TRY(GPCL_SCRATCH(engine, streams->contexts * GPCL_RANS_SYMBOLS, entries));
  return GPCL_LAUNCH(engine, entropy_make_table, gpcl_exactly(streams->contexts), .counts = counts,
                     .levels = (uint64_t *)levels, .entries = *entries,
                     .alphabets = streams->alphabets);
}

gpcl_status gpcl_spread_tables(gpcl_engine *engine, const gpcl_streams *streams,
                               const uint64_t *levels, uint32_t **entries) {
  return make_tables(engine, streams, NULL, levels, entries);
}

gpcl_status gpcl_code_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint64_t **levels, const uint32_t **sizes) {
  /* The levels and the sizes lie together, to come back in one copy. */
  const size_t bytes = streams->contexts * sizeof **levels + streams->count * sizeof **sizes;
  uint32_t spacing;
  const gpcl_extent items = gpcl_deal_streams(engine, streams, &spacing);
  uint32_t *counts;
  uint32_t *entries;
  uint64_t *outcome, *on_host;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_SCRATCH, bytes, &outcome));
  GPCL_TRY(count_symbols(engine, streams, &counts));
  GPCL_TRY(make_tables(engine, streams, counts, outcome, &entries));
  GPCL_TRY(GPCL_LAUNCH(engine, entropy_code_stream, items, .tokens = streams->tokens,
                       .spans = streams->spans, .entries = entries,
                       .sizes = (uint32_t *)(outcome + streams->contexts), .spacing = spacing));
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, bytes, &on_host));
  *levels = on_host;
  *sizes = (const uint32_t *)(on_host + streams->contexts);
  return gpcl_read_back(engine, on_host, outcome, bytes);
}

/* NOLINTBEGIN(readability-non-const-parameter): the kernel writes through it. */
gpcl_status gpcl_join_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint32_t *offsets, uint8_t *joined) {
  /* NOLINTEND(readability-non-const-parameter) */
  const uint32_t spacing = gpcl_runs_on_host(engine) ? 0 : WARP_SPACING;
  return GPCL_LAUNCH(engine, entropy_join_streams, gpcl_exactly(streams->count << spacing),
                     .coded = (const uint8_t *)streams->tokens, .spans = streams->spans,
                     .offsets = offsets, .joined = joined, .spacing = spacing);
}
