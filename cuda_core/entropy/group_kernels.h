/* The histogram of symbols on a GPU. A few symbols take most of the counts, so atomics in global
 * memory would queue up, and each group counts in local memory first. A group takes one slice of
 * the streams, and one window of the histogram that fits its local memory. */
#ifndef GPCL_ENTROPY_GROUP_KERNELS_H
#define GPCL_ENTROPY_GROUP_KERNELS_H

#include "backend/gpu/group.h"
#include "backend/kernel.h"
#include "entropy/stream.h"

#define GPCL_ENTROPY_GROUP_KERNELS(X) X(entropy_count_symbols, 3)
GPCL_ENTROPY_GROUP_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_entropy_count_symbols_args {
  GPCL_GLOBAL const uint16_t *tokens;
  GPCL_GLOBAL const gpcl_stream_range *ranges;
  GPCL_GLOBAL uint32_t *counts;
  uint32_t streams;
  uint32_t windows; /* of GPCL_LOCAL_WORDS counts */
  uint32_t slices;  /* of the streams */
} gpcl_entropy_count_symbols_args;

#ifndef GPCL_ON_HOST

GPCL_RULE void gpcl_entropy_count_symbols(const gpcl_entropy_count_symbols_args *args,
                                          GPCL_LOCAL uint32_t *counts) {
  const uint32_t window = GPCL_GROUP % args->windows * GPCL_LOCAL_WORDS;
  for (uint32_t bin = GPCL_THREAD; bin < GPCL_LOCAL_WORDS; bin += GPCL_GROUP_SIZE)
    counts[bin] = 0;
  gpcl_barrier();
  for (uint32_t stream = GPCL_GROUP / args->windows; stream < args->streams;
       stream += args->slices) {
    const gpcl_stream_range range = args->ranges[stream];
    const uint32_t first = range.first_context * GPCL_RANS_SYMBOLS;
    if (first >= window + GPCL_LOCAL_WORDS || first + range.contexts * GPCL_RANS_SYMBOLS <= window)
      continue;
    for (uint32_t i = GPCL_THREAD; i < range.size; i += GPCL_GROUP_SIZE) {
      const uint32_t token = args->tokens[range.begin + i], bin = first + token - window;
      if (token < GPCL_TOKEN_PLAIN && bin < GPCL_LOCAL_WORDS)
        gpcl_atomic_add(&counts[bin], 1u);
    }
  }
  gpcl_barrier();
  for (uint32_t bin = GPCL_THREAD; bin < GPCL_LOCAL_WORDS; bin += GPCL_GROUP_SIZE)
    if (counts[bin] > 0)
      gpcl_atomic_add(&args->counts[window + bin], counts[bin]);
}

#endif

#endif
