/* The prefix sum on a GPU: first within each span, and then with the earlier spans' totals added.
 */
#ifndef GPCL_PRIMITIVES_PREFIX_SUM_GROUP_KERNELS_H
#define GPCL_PRIMITIVES_PREFIX_SUM_GROUP_KERNELS_H

#include "primitives/group.h"

#define GPCL_PRIMITIVES_PREFIX_SUM_GROUP_KERNELS(X)                                                \
  X(sum_within_span, 4)                                                                            \
  X(add_earlier_spans, 4)
GPCL_PRIMITIVES_PREFIX_SUM_GROUP_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_prefix_sum_args {
  GPCL_GLOBAL const uint8_t *values;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL uint32_t *sums;
  GPCL_GLOBAL uint32_t *of_group; /* the total of each span */
  uint32_t size;
  uint32_t count; /* of sums: one more than the addends */
  uint32_t span;
} gpcl_prefix_sum_args, gpcl_sum_within_span_args, gpcl_add_earlier_spans_args;

#ifndef GPCL_ON_HOST

/* A thread's addends for one round; zeros past the end. Each loop starts all of its loads before it
 * needs the first, so that their latencies overlap. */
GPCL_RULE void gpcl_load_addends(const gpcl_prefix_sum_args *args, uint32_t first,
                                 uint32_t *addends) {
  const uint32_t count = args->count - 1;
  uint32_t at[GPCL_ITEMS_PER_THREAD];
  GPCL_UNROLL
  for (uint32_t i = 0; i < GPCL_ITEMS_PER_THREAD; i++)
    at[i] = args->order && first + i < count ? args->order[first + i] : first + i;
  if (args->size == 1) {
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_ITEMS_PER_THREAD; i++)
      addends[i] = first + i < count ? args->values[at[i]] : 0;
  } else {
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_ITEMS_PER_THREAD; i++)
      addends[i] = first + i < count ? ((GPCL_GLOBAL const uint32_t *)args->values)[at[i]] : 0;
  }
}

GPCL_RULE void gpcl_sum_within_span(const gpcl_prefix_sum_args *args, GPCL_LOCAL uint32_t *words) {
  const uint32_t end = GPCL_SPAN_END(args);
  uint32_t total = 0;
  for (uint32_t round = GPCL_SPAN_BEGIN(args); round < end; round += GPCL_ROUND_SIZE) {
    const uint32_t first = round + GPCL_THREAD * GPCL_ITEMS_PER_THREAD;
    uint32_t addends[GPCL_ITEMS_PER_THREAD], of_thread = 0, of_round;
    gpcl_load_addends(args, first, addends);
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_ITEMS_PER_THREAD; i++)
      of_thread += addends[i];
    uint32_t sum = total + gpcl_group_prefix_sum(of_thread, words, &of_round);
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_ITEMS_PER_THREAD; i++) {
      if (first + i < end)
        args->sums[first + i] = sum;
      sum += addends[i];
    }
    total += of_round;
  }
  if (GPCL_THREAD == 0)
    args->of_group[GPCL_GROUP] = total;
}

GPCL_RULE void gpcl_add_earlier_spans(const gpcl_prefix_sum_args *args,
                                      GPCL_LOCAL uint32_t *words) {
  uint32_t of_thread = 0, earlier;
  for (uint32_t group = GPCL_THREAD; group < GPCL_GROUP; group += GPCL_GROUP_SIZE)
    of_thread += args->of_group[group];
  gpcl_group_prefix_sum(of_thread, words, &earlier);
  for (uint32_t i = GPCL_SPAN_BEGIN(args) + GPCL_THREAD; i < GPCL_SPAN_END(args);
       i += GPCL_GROUP_SIZE)
    args->sums[i] += earlier;
}

#endif

#endif
