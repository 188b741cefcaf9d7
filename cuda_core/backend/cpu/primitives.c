/* Bounds, sort and compaction on the CPU. Each part of the input is counted, then placed. */
#include "backend/cpu/lanes.h"

typedef struct bounds_job {
  const gpcl_points *points;
  bool tuned;
  gpcl_bounds of_part[GPCL_MOST_PARTS];
} bounds_job;

static void bound_part(void *argument, size_t part, size_t begin, size_t end) {
  bounds_job *job = argument;
  const gpcl_points points = *job->points;
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  uint32_t i = (uint32_t)begin;
  if (job->tuned)
    i = gpcl_cpu_widen_bounds(&points, i, (uint32_t)end, &bounds);
  for (; i < end; i++) {
    gpcl_position position;
    if (gpcl_read_kept_position(points.data, points.markers, &points.layout, i, &position))
      gpcl_widen_bounds(&bounds, &position, &points.layout);
  }
  job->of_part[part] = bounds;
}

gpcl_status gpcl_cpu_find_bounds(gpcl_engine *engine, const gpcl_points *points,
                                 gpcl_bounds *bounds) {
  bounds_job job;
  job.points = points;
  job.tuned = !engine->portable;
  const size_t parts = gpcl_count_parts(engine->workers, points->count, GPCL_CPU_GRAIN);
  gpcl_share(engine->workers, points->count, parts, bound_part, &job);
  gpcl_clear_bounds(bounds);
  for (size_t part = 0; part < parts; part++)
    gpcl_join_bounds(bounds, &job.of_part[part]);
  return GPCL_OK;
}

/* 2,048 counters and their streams of stores still fit the first two caches. */
#define MOST_DIGIT_BITS 11

typedef struct sort_job {
  gpcl_pairs pairs;
  uint32_t *places; /* for each part and digit: its count, then where it goes */
  uint32_t shift;
  uint32_t digits;
} sort_job;

/* These loops load several items before they store any. Where a processor must know the address of
 * each store before it starts a later load, as in many sandboxes, that doubles their speed. */
#define GROUP 4

static void count_digits(void *argument, size_t part, size_t begin, size_t end) {
  const sort_job job = *(const sort_job *)argument;
  const uint32_t *keys = job.pairs.keys, mask = job.digits - 1;
  uint32_t *counts = job.places + part * job.digits;
  memset(counts, 0, job.digits * sizeof *counts);
  /* Neighbours often share a digit, and would each wait for the last one's store: count from
   * distant places in turn. */
  const size_t apart = (end - begin) / GROUP;
  for (size_t i = begin; i < begin + apart; i++) {
    uint32_t digits[GROUP];
    GPCL_UNROLL
    for (size_t j = 0; j < GROUP; j++)
      digits[j] = keys[i + j * apart] >> job.shift & mask;
    GPCL_UNROLL
    for (size_t j = 0; j < GROUP; j++)
      counts[digits[j]]++;
  }
  for (size_t i = begin + GROUP * apart; i < end; i++)
    counts[keys[i] >> job.shift & mask]++;
}

GPCL_RULE void place_group(const sort_job *job, uint32_t *places, size_t first, size_t count) {
  uint32_t keys[GROUP], values[GROUP], to[GROUP];
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++) {
    keys[j] = job->pairs.keys[first + j];
    values[j] = job->pairs.values[first + j];
  }
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++)
    to[j] = places[keys[j] >> job->shift & (job->digits - 1)]++;
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++) {
    job->pairs.spare_keys[to[j]] = keys[j];
    job->pairs.spare_values[to[j]] = values[j];
  }
}

static void place_by_digit(void *argument, size_t part, size_t begin, size_t end) {
  const sort_job job = *(const sort_job *)argument;
  uint32_t *places = job.places + part * job.digits;
  size_t i = begin;
  for (; i + GROUP <= end; i += GROUP)
    place_group(&job, places, i, GROUP);
  for (; i < end; i++)
    place_group(&job, places, i, 1);
}

static void turn_counts_into_places(const sort_job *job, size_t parts) {
  uint32_t place = 0;
  for (uint32_t digit = 0; digit < job->digits; digit++) {
    for (size_t part = 0; part < parts; part++) {
      uint32_t *slot = &job->places[part * job->digits + digit];
      const uint32_t count = *slot;
      *slot = place;
      place += count;
    }
  }
}

/* Up to here, moving keys costs less than counting their digits. */
#define MOST_KEYS_TO_INSERT 48

static void sort_by_insertion(const gpcl_pairs *pairs, uint32_t mask) {
  uint32_t *keys = pairs->keys, *values = pairs->values;
  for (size_t i = 1; i < pairs->count; i++) {
    const uint32_t key = keys[i], value = values[i];
    size_t place = i;
    for (; place > 0 && (keys[place - 1] & mask) > (key & mask); place--) {
      keys[place] = keys[place - 1];
      values[place] = values[place - 1];
    }
    keys[place] = key;
    values[place] = value;
  }
}

gpcl_status gpcl_cpu_sort(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits) {
  if (bits == 0)
    return GPCL_OK;
  if (pairs->count <= MOST_KEYS_TO_INSERT) {
    sort_by_insertion(pairs, UINT32_MAX >> (32 - GPCL_MIN(bits, 32)));
    return GPCL_OK;
  }
  /* Small inputs get fewer counters than keys, or clearing them would cost the most. */
  const uint32_t widest = GPCL_MIN(GPCL_MAX(gpcl_bit_length(pairs->count), 5u), MOST_DIGIT_BITS);
  const uint32_t digit_bits = GPCL_DIVIDE_UP(bits, GPCL_DIVIDE_UP(bits, widest));
  const size_t parts = gpcl_count_parts(engine->workers, pairs->count, GPCL_CPU_GRAIN);
  sort_job job = {.pairs = *pairs};
  GPCL_TRY(GPCL_SCRATCH(engine, parts << MOST_DIGIT_BITS, &job.places));
  for (; job.shift < bits; job.shift += digit_bits) {
    job.digits = 1u << GPCL_MIN(digit_bits, bits - job.shift);
    gpcl_share(engine->workers, pairs->count, parts, count_digits, &job);
    turn_counts_into_places(&job, parts);
    gpcl_share(engine->workers, pairs->count, parts, place_by_digit, &job);
    gpcl_swap_pairs(&job.pairs);
  }
  *pairs = job.pairs;
  return GPCL_OK;
}

typedef struct compact_job {
  gpcl_compaction compaction;
  uint32_t first[GPCL_MOST_PARTS + 1]; /* for each part: the count before it */
} compact_job;

static inline uint32_t is_listed(const gpcl_compaction *compaction, size_t i) {
  return (uint32_t)((compaction->markers[i] & (uint8_t)compaction->mask) != 0) ^ compaction->invert;
}

static void count_listed(void *argument, size_t part, size_t begin, size_t end) {
  compact_job *job = argument;
  const gpcl_compaction compaction = job->compaction;
  uint32_t count = 0;
  for (size_t i = begin; i < end; i++)
    count += is_listed(&compaction, i);
  job->first[part + 1] = count;
}

/* A bit for each of the eight markers from `i` on. */
GPCL_RULE uint32_t listed_bits(const gpcl_compaction *compaction, size_t i) {
  const uint64_t each_byte = 0x0101010101010101, low_bits = 0x7F * each_byte;
  const uint64_t masked =
      gpcl_load(compaction->markers + i, 8) & (uint8_t)compaction->mask * each_byte;
  const uint64_t not_zero = (((masked & low_bits) + low_bits) | masked) >> 7 & each_byte;
  return (uint32_t)((not_zero ^ compaction->invert * each_byte) * 0x0102040810204080 >> 56);
}

/* Stores every candidate and moves on only past the listed ones, which needs no branch. */
static void list_entries(void *argument, size_t part, size_t begin, size_t end) {
  const compact_job *job = argument;
  const gpcl_compaction compaction = job->compaction;
  uint32_t i = (uint32_t)begin, *next = compaction.entries + job->first[part];
  const uint32_t *stop = compaction.entries + job->first[part + 1];
  for (; i + 16 <= end && stop - next >= 16; i += 16) {
    const uint32_t bits = listed_bits(&compaction, i) | listed_bits(&compaction, i + 8) << 8;
    GPCL_UNROLL
    for (uint32_t j = 0; bits && j < 16; j += GPCL_LANES)
      next = gpcl_list_lanes(next, i + j, bits >> j);
  }
  for (; next < stop; i++) {
    *next = i;
    next += is_listed(&compaction, i);
  }
}

gpcl_status gpcl_cpu_compact(gpcl_engine *engine, const gpcl_compaction *compaction) {
  const size_t parts = gpcl_count_parts(engine->workers, compaction->count, GPCL_CPU_GRAIN);
  compact_job job = {.compaction = *compaction};
  gpcl_share(engine->workers, compaction->count, parts, count_listed, &job);
  for (size_t part = 0; part < parts; part++)
    job.first[part + 1] += job.first[part];
  gpcl_share(engine->workers, compaction->count, parts, list_entries, &job);
  *compaction->entry_count = job.first[parts];
  return GPCL_OK;
}
