/* The CPU's stable sort, of pairs or of 64-bit words. Each part of the input is counted, then
 * placed. */
#include "backend/cpu/wide.h"

/* Pairs are stored as two streams for each digit, and 4,096 still fit the first two caches. Words
 * hold cells, of which neighbours share most digits, so a pass can take more bits. */
#define MOST_PAIR_DIGIT_BITS 11
#define MOST_WORD_DIGIT_BITS 15
#define LEAST_DIGIT_BITS 6u
/* A line keeps the parts' counters of one digit in different sets of the cache. */
#define SPARE_PLACES 16
/* Up to here, comparing every two keys in vectors costs less than counting digits. */
#define MOST_KEYS_TO_RANK 128

#define GROUP GPCL_GROUP_OF_LOADS

typedef struct sort_job {
  gpcl_pairs pairs;
  gpcl_cpu_words words;
  bool of_words;
  uint32_t *places; /* for each part and digit: its count, then where it goes */
  size_t apart;     /* from one part's places to the next one's */
  uint32_t shift;
  uint32_t mask; /* of a digit */
} sort_job;

GPCL_RULE uint64_t load_key(const sort_job *job, bool words, size_t i) {
  return words ? job->words.items[i] : job->pairs.keys[i];
}

GPCL_RULE uint32_t digit_of(const sort_job *job, uint64_t key) {
  return (uint32_t)(key >> job->shift) & job->mask;
}

GPCL_RULE void store_item(const sort_job *job, bool words, size_t place, uint64_t key,
                          uint32_t value) {
  if (words) {
    job->words.spare[place] = key;
  } else {
    job->pairs.spare_keys[place] = (uint32_t)key;
    job->pairs.spare_values[place] = value;
  }
}

GPCL_RULE void count_digits(sort_job job, bool words, size_t part, size_t begin, size_t end) {
  uint32_t *counts = job.places + part * job.apart;
  memset(counts, 0, (job.mask + 1) * sizeof *counts);
  /* Neighbours often share a digit, and would each wait for the last one's store: count from
   * distant places in turn. */
  const size_t apart = (end - begin) / GROUP;
  for (size_t i = begin; i < begin + apart; i++) {
    uint32_t digits[GROUP];
    GPCL_UNROLL
    for (size_t j = 0; j < GROUP; j++)
      digits[j] = digit_of(&job, load_key(&job, words, i + j * apart));
    GPCL_UNROLL
    for (size_t j = 0; j < GROUP; j++)
      counts[digits[j]]++;
  }
  for (size_t i = begin + GROUP * apart; i < end; i++)
    counts[digit_of(&job, load_key(&job, words, i))]++;
}

GPCL_RULE void place_group(const sort_job *job, bool words, uint32_t *places, size_t first,
                           size_t count) {
  uint64_t keys[GROUP];
  uint32_t values[GROUP], to[GROUP];
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++) {
    keys[j] = load_key(job, words, first + j);
    values[j] = words ? 0 : job->pairs.values[first + j];
  }
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++)
    to[j] = places[digit_of(job, keys[j])]++;
  GPCL_UNROLL
  for (size_t j = 0; j < count; j++)
    store_item(job, words, to[j], keys[j], values[j]);
}

GPCL_RULE void place_by_digit(sort_job job, bool words, size_t part, size_t begin, size_t end) {
  uint32_t *places = job.places + part * job.apart;
  size_t i = begin;
  for (; i + GROUP <= end; i += GROUP)
    place_group(&job, words, places, i, GROUP);
  for (; i < end; i++)
    place_group(&job, words, places, i, 1);
}

GPCL_DEFINE_WIDE_WORK(count_pairs, count_digits(*(sort_job *)job, false, part, begin, end))
GPCL_DEFINE_WIDE_WORK(count_words, count_digits(*(sort_job *)job, true, part, begin, end))
GPCL_DEFINE_WIDE_WORK(place_pairs, place_by_digit(*(sort_job *)job, false, part, begin, end))
GPCL_DEFINE_WIDE_WORK(place_words, place_by_digit(*(sort_job *)job, true, part, begin, end))

GPCL_RULE void turn_counts_into_places(sort_job job, size_t parts) {
  uint32_t place = 0;
  for (size_t digit = 0; digit <= job.mask; digit++) {
    for (size_t part = 0; part < parts; part++) {
      const uint32_t count = job.places[part * job.apart + digit];
      job.places[part * job.apart + digit] = place;
      place += count;
    }
  }
}

/* The whole key is one digit. Its place is the number of lower keys, and of equal ones before it.
 */
GPCL_RULE void rank_items(sort_job job, uint32_t count) {
  enum { AT_ONCE = 32 };
  const bool words = job.of_words;
  const uint32_t to_signed = 1u << 31;
  int32_t keys[MOST_KEYS_TO_RANK];
  uint32_t places[MOST_KEYS_TO_RANK];
  for (uint32_t i = 0; i < count; i++)
    keys[i] = (int32_t)(digit_of(&job, load_key(&job, words, i)) ^ to_signed);
  for (uint32_t i = count; i % AT_ONCE != 0; i++)
    keys[i] = 0;
  for (size_t first = 0; first < count; first += AT_ONCE) {
    int32_t lower[AT_ONCE] = {0};
    for (size_t other = 0; other < count; other++)
      for (size_t j = 0; j < AT_ONCE; j++)
        lower[j] += keys[other] < keys[first + j];
    memcpy(places + first, lower, sizeof lower);
  }
  uint32_t sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += places[i];
  if (sum != count * (count - 1) / 2) { /* some keys are equal */
    uint8_t equal[MOST_KEYS_TO_RANK] = {0};
    for (size_t i = 0; i < count; i++)
      places[i] += equal[places[i]]++;
  }
  for (size_t i = 0; i < count; i++)
    store_item(&job, words, places[i], load_key(&job, words, i), words ? 0 : job.pairs.values[i]);
}
GPCL_DEFINE_WIDE(rank_few, (const sort_job *job, uint32_t count), (job, count),
                 rank_items(*job, count))

static void swap_arrays(sort_job *job) {
  gpcl_swap_pairs(&job->pairs);
  gpcl_swap_words(&job->words);
}

/* It follows the most items that the arrays hold, so that it is the same from scan to scan. */
static gpcl_status take_places(gpcl_engine *engine, uint32_t room, uint32_t most_bits,
                               uint32_t **places) {
  const size_t parts = gpcl_count_parts(engine->workers, room, GPCL_CPU_GRAIN);
  const uint32_t bits = GPCL_MIN(GPCL_MAX(gpcl_bit_length(room), LEAST_DIGIT_BITS), most_bits);
  return GPCL_SCRATCH(engine, parts * (((size_t)1 << bits) + SPARE_PLACES), places);
}

static void sort(gpcl_engine *engine, sort_job *job, uint32_t count, uint32_t bits) {
  const bool words = job->of_words;
  const uint32_t most = words ? MOST_WORD_DIGIT_BITS : MOST_PAIR_DIGIT_BITS;
  if (bits == 0)
    return;
  if (count <= MOST_KEYS_TO_RANK && bits <= 32) {
    job->mask = UINT32_MAX >> (32 - bits);
    rank_few(job, count);
    swap_arrays(job);
    return;
  }
  /* A part gets no more counters than keys, or adding them up would cost the most. */
  const size_t parts = gpcl_count_parts(engine->workers, count, GPCL_CPU_GRAIN);
  const uint32_t widest =
      GPCL_MIN(GPCL_MAX(gpcl_bit_length(count / parts / parts), LEAST_DIGIT_BITS), most);
  const uint32_t digit_bits = GPCL_DIVIDE_UP(bits, GPCL_DIVIDE_UP(bits, widest));
  job->apart = ((size_t)1 << digit_bits) + SPARE_PLACES;
  for (const uint32_t end = job->shift + bits; job->shift < end; job->shift += digit_bits) {
    job->mask = (uint32_t)(((uint64_t)1 << GPCL_MIN(digit_bits, end - job->shift)) - 1);
    gpcl_share(engine->workers, count, parts, words ? count_words : count_pairs, job);
    if (parts == 1)
      turn_counts_into_places(*job, 1);
    else
      turn_counts_into_places(*job, parts);
    gpcl_share(engine->workers, count, parts, words ? place_words : place_pairs, job);
    swap_arrays(job);
  }
}

gpcl_status gpcl_cpu_sort(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits) {
  sort_job job = {.pairs = *pairs};
  GPCL_TRY(take_places(engine, pairs->count, MOST_PAIR_DIGIT_BITS, &job.places));
  sort(engine, &job, pairs->count, GPCL_MIN(bits, 32));
  *pairs = job.pairs;
  return GPCL_OK;
}

gpcl_status gpcl_make_words(gpcl_engine *engine, uint32_t room, gpcl_cpu_words *words) {
  words->count = 0;
  GPCL_TRY(GPCL_SCRATCH(engine, room, &words->items));
  GPCL_TRY(GPCL_SCRATCH(engine, room, &words->spare));
  return take_places(engine, room, MOST_WORD_DIGIT_BITS, &words->places);
}

void gpcl_sort_words(gpcl_engine *engine, gpcl_cpu_words *words, uint32_t first_bit,
                     uint32_t bits) {
  sort_job job = {.words = *words, .of_words = true, .places = words->places, .shift = first_bit};
  sort(engine, &job, words->count, bits);
  *words = job.words;
}
