/* A running count of markers, for the GPU. As in a compaction, each group counts in its own span
 * and then adds the counts before it. */
#ifndef GPCL_OCTREE_GROUP_KERNELS_H
#define GPCL_OCTREE_GROUP_KERNELS_H

#include "backend/gpu/group.h"

#define GPCL_OCTREE_GROUP_KERNELS(X)                                                               \
  X(octree_count_span, 4)                                                                          \
  X(octree_rank_span, 4)

/* Markers that one thread takes in a round. */
#define GPCL_OCTREE_RUN 4u

typedef struct gpcl_octree_rank_args {
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *through;
  GPCL_GLOBAL uint32_t *ranks;
  GPCL_GLOBAL uint32_t *of_group;
  uint32_t count;
  uint32_t span;
} gpcl_octree_count_span_args, gpcl_octree_rank_span_args;

#ifndef GPCL_ON_HOST

/* Leaves ranks within the span. */
GPCL_RULE void gpcl_octree_count_span(const gpcl_octree_count_span_args *args,
                                      GPCL_LOCAL uint32_t *words) {
  const uint32_t end = GPCL_MIN((GPCL_GROUP + 1) * args->span, args->count + 1);
  uint32_t counted = 0;
  for (uint32_t round = GPCL_GROUP * args->span; round < end;
       round += GPCL_GROUP_SIZE * GPCL_OCTREE_RUN) {
    const uint32_t first = round + GPCL_THREAD * GPCL_OCTREE_RUN;
    uint32_t bits = 0, in_round;
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_OCTREE_RUN; i++)
      if (first + i < args->count)
        bits |= (uint32_t)args->markers[args->through ? args->through[first + i] : first + i] << i;
    const uint32_t before = counted + gpcl_sum_before(gpcl_count_bits(bits), words, &in_round);
    GPCL_UNROLL
    for (uint32_t i = 0; i < GPCL_OCTREE_RUN; i++)
      if (first + i < end)
        args->ranks[first + i] = before + gpcl_count_bits(bits & ((1u << i) - 1));
    counted += in_round;
  }
  if (GPCL_THREAD == 0)
    args->of_group[GPCL_GROUP] = counted;
}

GPCL_RULE void gpcl_octree_rank_span(const gpcl_octree_rank_span_args *args,
                                     GPCL_LOCAL uint32_t *words) {
  const uint32_t end = GPCL_MIN((GPCL_GROUP + 1) * args->span, args->count + 1);
  uint32_t earlier = 0, before;
  for (uint32_t group = GPCL_THREAD; group < GPCL_GROUP; group += GPCL_GROUP_SIZE)
    earlier += args->of_group[group];
  gpcl_sum_before(earlier, words, &before);
  for (uint32_t i = GPCL_GROUP * args->span + GPCL_THREAD; i < end; i += GPCL_GROUP_SIZE)
    args->ranks[i] += before;
}

#endif

#endif
