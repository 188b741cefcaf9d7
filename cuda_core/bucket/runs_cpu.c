/* The table of buckets on the CPU, with every point in its place. Neighbouring lidar points mostly
 * share a cell, so it sorts runs of them. */
#include "backend/cpu/lanes.h"
#include "bucket/bucket.h"

/* A run is a word: its first entry, above its length less one. It never crosses a multiple of the
 * longest length. */
#define LENGTH_BITS 4
#define LONGEST_RUN (1u << LENGTH_BITS)
_Static_assert(GPCL_MOST_POINTS_IN_RUNS == 1u << (32 - LENGTH_BITS), "an entry must fit");

/* Each pass is counted by parts, then written; these are the totals before each part. */
typedef struct runs_job {
  gpcl_pairs pairs;
  uint32_t runs[GPCL_MOST_PARTS + 1];
  uint32_t entries[GPCL_MOST_PARTS + 1];
  uint32_t buckets[GPCL_MOST_PARTS + 1];
} runs_job;

static uint32_t length_of(uint32_t run) {
  return run % LONGEST_RUN + 1;
}

static uint32_t accumulate(uint32_t *totals, size_t parts) {
  for (size_t part = 0; part < parts; part++)
    totals[part + 1] += totals[part];
  return totals[parts];
}

/* The items of these two are stretches of LONGEST_RUN points. */
static void count_runs(void *argument, size_t part, size_t begin, size_t end) {
  runs_job *job = argument;
  const uint32_t *keys = job->pairs.keys;
  const uint32_t stop = GPCL_MIN((uint32_t)end * LONGEST_RUN, job->pairs.count);
  uint32_t runs = (uint32_t)(end - begin);
  for (uint32_t i = (uint32_t)begin * LONGEST_RUN + 1; i < stop; i++)
    runs += (keys[i] != keys[i - 1]) & (i % LONGEST_RUN != 0);
  job->runs[part + 1] = runs;
}

/* Lists the first entry of each run in a whole stretch, and returns the end of the list. */
GPCL_RULE uint32_t *list_starts(const uint32_t *keys, uint32_t first, uint32_t *starts) {
  uint32_t bits = 1;
  GPCL_UNROLL
  for (uint32_t j = 1; j < LONGEST_RUN; j += GPCL_LANES) {
    const uint32_t at = GPCL_MIN(j, LONGEST_RUN - GPCL_LANES);
    gpcl_ints here, before;
    memcpy(&here, keys + first + at, sizeof here);
    memcpy(&before, keys + first + at - 1, sizeof before);
    bits |= gpcl_lane_bits(here != before) << at;
  }
  GPCL_UNROLL
  for (uint32_t j = 0; j < LONGEST_RUN; j += GPCL_LANES)
    starts = gpcl_list_lanes(starts, first + j, bits >> j);
  return starts;
}

static void list_runs(void *argument, size_t part, size_t begin, size_t end) {
  enum { BATCH = 32 * LONGEST_RUN };
  const runs_job *job = argument;
  const gpcl_pairs pairs = job->pairs;
  const uint32_t last = GPCL_MIN((uint32_t)end * LONGEST_RUN, pairs.count);
  uint32_t starts[BATCH + 1], place = job->runs[part];
  for (uint32_t i = (uint32_t)begin * LONGEST_RUN; i < last;) {
    const uint32_t stop = GPCL_MIN(i + BATCH, last);
    uint32_t *next = starts;
    for (; i + LONGEST_RUN <= stop; i += LONGEST_RUN)
      next = list_starts(pairs.keys, i, next);
    for (; i < stop; i++) {
      *next = i;
      next += i % LONGEST_RUN == 0 || pairs.keys[i] != pairs.keys[i - 1];
    }
    *next = stop;
    for (const uint32_t *start = starts; start < next; start++, place++) {
      pairs.spare_keys[place] = pairs.keys[*start];
      /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `*next` is set. */
      pairs.spare_values[place] = *start << LENGTH_BITS | (start[1] - start[0] - 1);
    }
  }
}

static void count_entries(void *argument, size_t part, size_t begin, size_t end) {
  runs_job *job = argument;
  const gpcl_pairs pairs = job->pairs;
  uint32_t entries = 0, buckets = begin == 0 && end > 0;
  for (size_t i = begin; i < end; i++)
    entries += length_of(pairs.values[i]);
  for (size_t i = GPCL_MAX(begin, 1); i < end; i++)
    buckets += pairs.keys[i] != pairs.keys[i - 1];
  job->entries[part + 1] = entries;
  job->buckets[part + 1] = buckets;
}

/* Writes eight entries whatever the run's length: the next run overwrites the excess. */
static void list_entries(void *argument, size_t part, size_t begin, size_t end) {
  const runs_job *job = argument;
  const gpcl_pairs pairs = job->pairs;
  uint32_t *order = pairs.spare_keys, *bucket_begin = pairs.spare_values;
  const uint32_t stop = job->entries[part + 1], last_bucket = job->buckets[part + 1];
  uint32_t place = job->entries[part], bucket = job->buckets[part];
  for (size_t i = begin; i < end; i++) {
    const uint32_t first = pairs.values[i] >> LENGTH_BITS, length = length_of(pairs.values[i]);
    if (bucket < last_bucket)
      bucket_begin[bucket] = place;
    bucket += i == 0 || pairs.keys[i] != pairs.keys[i - 1];
    if (place + LONGEST_RUN <= stop) {
      const gpcl_words low = first + (gpcl_words){0, 1, 2, 3};
      memcpy(order + place, (gpcl_words[]){low, low + 4}, 2 * sizeof low);
      if (length > 8)
        memcpy(order + place + 8, (gpcl_words[]){low + 8, low + 12}, 2 * sizeof low);
    } else {
      for (uint32_t j = 0; j < length; j++)
        order[place + j] = first + j;
    }
    place += length;
  }
}

gpcl_status gpcl_cpu_sort_runs(gpcl_call *call, gpcl_pairs pairs, gpcl_bucket_table *table) {
  gpcl_workers *workers = call->engine->workers;
  const uint32_t count = pairs.count, stretches = GPCL_DIVIDE_UP(count, LONGEST_RUN);
  const uint32_t no_cell = (uint32_t)call->tally->frame.part_limit[0];
  const size_t parts = gpcl_count_parts(workers, count, GPCL_CPU_GRAIN);
  runs_job job;
  job.pairs = pairs;
  job.runs[0] = job.entries[0] = job.buckets[0] = 0;
  gpcl_share(workers, stretches, parts, count_runs, &job);
  const uint32_t runs = accumulate(job.runs, parts);
  gpcl_share(workers, stretches, parts, list_runs, &job);

  gpcl_swap_pairs(&job.pairs);
  job.pairs.count = runs;
  GPCL_TRY(gpcl_cpu_sort(call->engine, &job.pairs, gpcl_bit_length(no_cell)));
  gpcl_share(workers, runs, parts, count_entries, &job);
  accumulate(job.entries, parts);
  const uint32_t groups = accumulate(job.buckets, parts);
  gpcl_share(workers, runs, parts, list_entries, &job);

  *table = (gpcl_bucket_table){.order = job.pairs.spare_keys,
                               .begin = job.pairs.spare_values,
                               .buckets = {count, &call->tally->buckets}};
  /* The points in no cell, if any, have made the last group. */
  const bool has_strays = runs > 0 && job.pairs.keys[runs - 1] == no_cell;
  call->tally->buckets = groups - has_strays;
  call->tally->placed = has_strays ? table->begin[groups - 1] : count;
  return GPCL_OK;
}
