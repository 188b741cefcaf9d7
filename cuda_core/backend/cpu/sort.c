/* The CPU's stable sort. Each part of the input is counted, then placed. */
#include "backend/cpu/lanes.h"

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

/* Up to here, comparing every pair in vectors costs less than counting digits. */
#define MOST_KEYS_TO_RANK 128

/* A key's place is the number of lower keys, and of equal ones before it. */
static void sort_by_ranking(gpcl_pairs *pairs, uint32_t mask) {
  enum { VECTORS = 4, AT_ONCE = VECTORS * GPCL_LANES };
  const uint32_t count = pairs->count, to_signed = 1u << 31;
  gpcl_ints keys[MOST_KEYS_TO_RANK / GPCL_LANES], places[MOST_KEYS_TO_RANK / GPCL_LANES];
  int32_t *key = (int32_t *)keys;
  for (uint32_t i = 0; i < GPCL_DIVIDE_UP(count, AT_ONCE) * AT_ONCE; i++)
    key[i] = i < count ? (int32_t)((pairs->keys[i] & mask) ^ to_signed) : 0;
  for (uint32_t first = 0; first < count; first += AT_ONCE) {
    const gpcl_ints *own = keys + first / GPCL_LANES;
    gpcl_ints place[VECTORS] = {0};
    uint32_t other = 0;
    for (; other < first; other++)
      for (int v = 0; v < VECTORS; v++)
        place[v] += key[other] > own[v];
    for (; other < GPCL_MIN(first + AT_ONCE, count); other++)
      for (int v = 0; v < VECTORS; v++)
        place[v] -= (key[other] < own[v]) |
                    ((key[other] == own[v]) &
                     ((int32_t)(other - first) < GPCL_LANES * v + (gpcl_ints){0, 1, 2, 3}));
    for (; other < count; other++)
      for (int v = 0; v < VECTORS; v++)
        place[v] -= key[other] < own[v];
    for (int v = 0; v < VECTORS; v++)
      places[first / GPCL_LANES + v] = place[v] + (int32_t)first;
  }
  const gpcl_pairs unsorted = *pairs;
  for (uint32_t i = 0; i < count; i++) {
    const int32_t place = ((const int32_t *)places)[i];
    unsorted.spare_keys[place] = unsorted.keys[i];
    unsorted.spare_values[place] = unsorted.values[i];
  }
  gpcl_swap_pairs(pairs);
}

gpcl_status gpcl_cpu_sort(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits) {
  if (bits == 0)
    return GPCL_OK;
  if (pairs->count <= MOST_KEYS_TO_RANK) {
    sort_by_ranking(pairs, UINT32_MAX >> (32 - GPCL_MIN(bits, 32)));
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
