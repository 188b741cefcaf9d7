#include "entropy/count_cpu.h"

#include "backend/cpu/vectorize.h"

/* The fewest streams that are worth a thread with a histogram of its own. */
#define CPU_STREAM_GRAIN 128

typedef struct count_job {
  const gpcl_streams *streams;
  uint32_t *counts; /* for each part: a histogram, then one dummy bin for plain bits */
  size_t symbols;
} count_job;

/* A token of plain bits goes to the dummy bin, with no branch. */
GPCL_RULE size_t bin_of(uint16_t token, size_t first, size_t dummy) {
  return GPCL_MIN(first + token + (size_t)(token & GPCL_TOKEN_PLAIN) * UINT16_MAX, dummy);
}

static void count_part(void *argument, size_t part, size_t begin, size_t end) {
  const count_job *job = argument;
  uint32_t *counts = job->counts + part * (job->symbols + 1);
  memset(counts, 0, (job->symbols + 1) * sizeof *counts);
  for (size_t stream = begin; stream < end; stream++) {
    const gpcl_stream_range range = job->streams->ranges[stream];
    const uint16_t *tokens = job->streams->tokens + range.begin;
    const size_t first = (size_t)range.first_context * GPCL_RANS_SYMBOLS;
    uint32_t i = 0;
    for (; i + GPCL_BATCH_OF_LOADS <= range.size; i += GPCL_BATCH_OF_LOADS) {
      size_t bins[GPCL_BATCH_OF_LOADS];
      GPCL_UNROLL
      for (size_t j = 0; j < GPCL_BATCH_OF_LOADS; j++)
        bins[j] = bin_of(tokens[i + j], first, job->symbols);
      GPCL_UNROLL
      for (size_t j = 0; j < GPCL_BATCH_OF_LOADS; j++)
        counts[bins[j]]++;
    }
    for (; i < range.size; i++)
      counts[bin_of(tokens[i], first, job->symbols)]++;
  }
}

gpcl_status gpcl_cpu_count_symbols(gpcl_engine *engine, const gpcl_streams *streams,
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
