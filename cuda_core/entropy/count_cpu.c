#include "entropy/count_cpu.h"

/* The fewest streams that are worth a thread with a histogram of its own. */
#define CPU_STREAM_GRAIN 128

typedef struct count_job {
  const gpcl_streams *streams;
  uint32_t *counts; /* for each part: a histogram, then one dummy bin for plain bits */
  size_t symbols;
} count_job;

/* A token of plain bits overshoots the histogram, and is clamped to the dummy bin with no branch.
 */
GPCL_RULE void count_stream(const count_job *job, gpcl_stream_range range, bool has_only_symbols,
                            uint32_t *counts) {
  const uint16_t *tokens = job->streams->tokens + range.begin;
  const size_t first = (size_t)range.first_context * GPCL_RANS_SYMBOLS,
               dummy = job->symbols - first;
  counts += first;
  GPCL_UNROLL
  for (size_t i = 0; i < range.size; i++) {
    const size_t token = tokens[i];
    counts[has_only_symbols ? token
                            : GPCL_MIN(token + (token & GPCL_TOKEN_PLAIN) * UINT16_MAX, dummy)]++;
  }
}

static void count_part(void *argument, size_t part, size_t begin, size_t end) {
  const count_job *job = argument;
  uint32_t *counts = job->counts + part * (job->symbols + 1);
  memset(counts, 0, (job->symbols + 1) * sizeof *counts);
  for (size_t stream = begin; stream < end; stream++) {
    if (job->streams->has_only_symbols)
      count_stream(job, job->streams->ranges[stream], true, counts);
    else
      count_stream(job, job->streams->ranges[stream], false, counts);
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
