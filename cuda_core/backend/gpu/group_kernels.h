/* Bounds, sort and compaction for CUDA and OpenCL, in kernels whose threads work as a group.
 *
 * Each group owns one span of the input. A first kernel counts in each span and a second adds up
 * the counts before its own, so no group ever waits for another. */
#ifndef GPCL_BACKEND_GPU_GROUP_KERNELS_H
#define GPCL_BACKEND_GPU_GROUP_KERNELS_H

#include "backend/gpu/group.h"
#include "grid/cell.h"

#define GPCL_BACKEND_GPU_GROUP_KERNELS(X)                                                          \
  X(bound_span, 3)                                                                                 \
  X(count_digits, 6)                                                                               \
  X(sum_digit, 1)                                                                                  \
  X(place_by_digit, 6)                                                                             \
  X(count_listed, 4)                                                                               \
  X(list_entries, 4)

/* One thread stands for each sort digit, and for each group: there are as many of both. */
#define GPCL_DIGIT_BITS 8
#define GPCL_MASK_WORDS (GPCL_GROUP_SIZE / 32)

typedef struct gpcl_bound_span_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL gpcl_bounds *of_group;
  gpcl_layout layout;
  uint32_t count;
  uint32_t span;
} gpcl_bound_span_args;

typedef struct gpcl_digit_args {
  GPCL_GLOBAL const uint32_t *keys;
  GPCL_GLOBAL const uint32_t *values;
  GPCL_GLOBAL uint32_t *sorted_keys;
  GPCL_GLOBAL uint32_t *sorted_values;
  GPCL_GLOBAL uint32_t *counts; /* a row for each digit, a column for each group, then the totals */
  GPCL_GLOBAL const uint32_t *wanted;
  uint32_t count;
  uint32_t span;
  uint32_t shift;
  uint32_t mask;
} gpcl_count_digits_args, gpcl_place_by_digit_args;

#define GPCL_DIGIT_TOTALS (GPCL_GROUP_SIZE * GPCL_GROUP_SIZE)

/* Up to this many spans, each group adds up the counts itself, which takes less than a launch. */
#define GPCL_FEW_SPANS 48

typedef struct gpcl_sum_digit_args {
  GPCL_GLOBAL uint32_t *counts;
  uint32_t groups;
} gpcl_sum_digit_args;

/* Markers that one thread takes in a round. */
#define GPCL_MARKER_RUN 4

typedef struct gpcl_listing_args {
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL uint32_t *of_group;
  GPCL_GLOBAL uint32_t *entries;
  GPCL_GLOBAL uint32_t *entry_count;
  uint32_t count;
  uint32_t span;
  uint32_t mask;
  uint32_t invert;
} gpcl_count_listed_args, gpcl_list_entries_args;

#ifndef GPCL_ON_HOST

#define GPCL_SPAN_BEGIN(args) (GPCL_GROUP * (args)->span)
#define GPCL_SPAN_END(args) GPCL_MIN(GPCL_SPAN_BEGIN(args) + (args)->span, (args)->count)

GPCL_RULE void gpcl_bound_span(const gpcl_bound_span_args *args, GPCL_LOCAL uint32_t *words) {
  gpcl_bounds bounds;
  gpcl_clear_bounds(&bounds);
  for (uint32_t i = GPCL_SPAN_BEGIN(args) + GPCL_THREAD; i < GPCL_SPAN_END(args);
       i += GPCL_GROUP_SIZE) {
    gpcl_position position;
    if (gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position))
      gpcl_widen_bounds(&bounds, &position, &args->layout);
  }
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    bounds.low[axis] = gpcl_group_min(bounds.low[axis], words);
    bounds.high[axis] = ~gpcl_group_min(~bounds.high[axis], words);
  }
  if (GPCL_THREAD == 0)
    args->of_group[GPCL_GROUP] = bounds;
}

GPCL_RULE uint32_t gpcl_sorted_span_end(const gpcl_count_digits_args *args) {
  return args->wanted && !*args->wanted ? 0 : GPCL_SPAN_END(args);
}

GPCL_RULE void gpcl_count_digits(const gpcl_count_digits_args *args, GPCL_LOCAL uint32_t *counts) {
  const uint32_t end = gpcl_sorted_span_end(args);
  counts[GPCL_THREAD] = 0;
  gpcl_barrier();
  for (uint32_t i = GPCL_SPAN_BEGIN(args) + GPCL_THREAD; i < end; i += GPCL_GROUP_SIZE)
    gpcl_atomic_add(&counts[args->keys[i] >> args->shift & args->mask], 1u);
  gpcl_barrier();
  args->counts[GPCL_THREAD * GPCL_GROUP_SIZE + GPCL_GROUP] = counts[GPCL_THREAD];
}

/* One group for each digit turns its row of counts into the counts before each span. */
GPCL_RULE void gpcl_sum_digit(const gpcl_sum_digit_args *args, GPCL_LOCAL uint32_t *words) {
  GPCL_GLOBAL uint32_t *slot = args->counts + GPCL_GROUP * GPCL_GROUP_SIZE + GPCL_THREAD;
  uint32_t total;
  *slot = gpcl_sum_before(GPCL_THREAD < args->groups ? *slot : 0, words, &total);
  if (GPCL_THREAD == 0)
    args->counts[GPCL_DIGIT_TOTALS + GPCL_GROUP] = total;
}

/* How many keys have the thread's digit: in the spans before this one, and `*in_all`. */
GPCL_RULE uint32_t gpcl_count_in_earlier_spans(const gpcl_place_by_digit_args *args,
                                               uint32_t *in_all) {
  GPCL_GLOBAL const uint32_t *row = args->counts + GPCL_THREAD * GPCL_GROUP_SIZE;
  const uint32_t spans = GPCL_DIVIDE_UP(args->count, args->span);
  if (spans > GPCL_FEW_SPANS) {
    *in_all = args->counts[GPCL_DIGIT_TOTALS + GPCL_THREAD];
    return row[GPCL_GROUP];
  }
  uint32_t earlier = 0;
  *in_all = 0;
  for (uint32_t span = 0; span < spans; span++) {
    earlier += span < GPCL_GROUP ? row[span] : 0;
    *in_all += row[span];
  }
  return earlier;
}

/* In each round every thread sets its bit in the mask of its key's digit. The bits below its own
 * are the equal digits that come first, which keeps the sort stable. */
GPCL_RULE void gpcl_place_by_digit(const gpcl_place_by_digit_args *args,
                                   GPCL_LOCAL uint32_t *words) {
  const uint32_t thread = GPCL_THREAD, end = gpcl_sorted_span_end(args);
  GPCL_LOCAL uint32_t *places = words, *masks = words + GPCL_GROUP_SIZE;
  uint32_t in_all, total;
  const uint32_t earlier = gpcl_count_in_earlier_spans(args, &in_all);
  places[thread] = gpcl_sum_before(in_all, words, &total) + earlier;
  for (uint32_t word = 0; word < GPCL_MASK_WORDS; word++)
    masks[word * GPCL_GROUP_SIZE + thread] = 0;
  /* Too few groups run at once to hide a load, so each round starts those of the next. */
  const uint32_t last = args->count - 1, first = GPCL_MIN(GPCL_SPAN_BEGIN(args) + thread, last);
  uint32_t next_key = args->keys[first], next_value = args->values[first];
  for (uint32_t round = GPCL_SPAN_BEGIN(args); round < end; round += GPCL_GROUP_SIZE) {
    const uint32_t i = round + thread, key = next_key, value = next_value;
    next_key = args->keys[GPCL_MIN(i + GPCL_GROUP_SIZE, last)];
    next_value = args->values[GPCL_MIN(i + GPCL_GROUP_SIZE, last)];
    const uint32_t digit = key >> args->shift & args->mask, bit = 1u << thread % 32;
    gpcl_barrier();
    if (i < end)
      gpcl_atomic_or(&masks[thread / 32 * GPCL_GROUP_SIZE + digit], bit);
    gpcl_barrier();
    uint32_t place = places[digit];
    for (uint32_t word = 0; word <= thread / 32; word++)
      place += gpcl_count_bits(masks[word * GPCL_GROUP_SIZE + digit] &
                               (word < thread / 32 ? ~0u : bit - 1));
    if (i < end) {
      args->sorted_keys[place] = key;
      args->sorted_values[place] = value;
    }
    gpcl_barrier();
    for (uint32_t word = 0; word < GPCL_MASK_WORDS; word++) {
      places[thread] += gpcl_count_bits(masks[word * GPCL_GROUP_SIZE + thread]);
      masks[word * GPCL_GROUP_SIZE + thread] = 0;
    }
  }
}

GPCL_RULE uint32_t gpcl_listed_bits(const gpcl_list_entries_args *args, uint32_t first) {
  uint32_t bits = 0;
  for (uint32_t i = 0; i < GPCL_MARKER_RUN; i++)
    if (first + i < GPCL_SPAN_END(args))
      bits |= ((uint32_t)((args->markers[first + i] & args->mask) != 0) ^ args->invert) << i;
  return bits;
}

GPCL_RULE void gpcl_count_listed(const gpcl_count_listed_args *args, GPCL_LOCAL uint32_t *words) {
  uint32_t count = 0, total;
  for (uint32_t first = GPCL_SPAN_BEGIN(args) + GPCL_THREAD * GPCL_MARKER_RUN;
       first < GPCL_SPAN_END(args); first += GPCL_GROUP_SIZE * GPCL_MARKER_RUN)
    count += gpcl_count_bits(gpcl_listed_bits(args, first));
  gpcl_sum_before(count, words, &total);
  if (GPCL_THREAD == 0)
    args->of_group[GPCL_GROUP] = total;
}

GPCL_RULE void gpcl_list_entries(const gpcl_list_entries_args *args, GPCL_LOCAL uint32_t *words) {
  uint32_t listed;
  gpcl_sum_before(GPCL_THREAD < GPCL_GROUP ? args->of_group[GPCL_THREAD] : 0, words, &listed);
  for (uint32_t round = GPCL_SPAN_BEGIN(args); round < GPCL_SPAN_END(args);
       round += GPCL_GROUP_SIZE * GPCL_MARKER_RUN) {
    const uint32_t first = round + GPCL_THREAD * GPCL_MARKER_RUN;
    const uint32_t bits = gpcl_listed_bits(args, first);
    uint32_t in_round, place = listed + gpcl_sum_before(gpcl_count_bits(bits), words, &in_round);
    for (uint32_t i = 0; i < GPCL_MARKER_RUN; i++)
      if (bits >> i & 1)
        args->entries[place++] = first + i;
    listed += in_round;
  }
  if (GPCL_THREAD == 0 && GPCL_SPAN_END(args) == args->count)
    *args->entry_count = listed;
}

#endif

#endif
