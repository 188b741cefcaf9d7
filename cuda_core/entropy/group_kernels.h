/* Counting symbols on a GPU. A few symbols take most of the counts, so they are added up in local
 * memory first: each group takes some streams, and as many contexts as fit. */
#ifndef GPCL_ENTROPY_GROUP_KERNELS_H
#define GPCL_ENTROPY_GROUP_KERNELS_H

#include "backend/gpu/group.h"
#include "backend/kernel.h"
#include "entropy/stream.h"

#define GPCL_ENTROPY_GROUP_KERNELS(X) X(entropy_count_symbols, 3)
GPCL_ENTROPY_GROUP_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_entropy_count_symbols_args {
  GPCL_GLOBAL const uint16_t *tokens;
  GPCL_GLOBAL const gpcl_stream_span *spans;
  GPCL_GLOBAL uint32_t *counts;
  uint32_t streams;
  uint32_t windows; /* of GPCL_LOCAL_WORDS counts */
  uint32_t shares;  /* of the streams */
} gpcl_entropy_count_symbols_args;

#ifndef GPCL_ON_HOST

GPCL_RULE void gpcl_entropy_count_symbols(const gpcl_entropy_count_symbols_args *args,
                                          GPCL_LOCAL uint32_t *counts) {
  const uint32_t window = GPCL_GROUP % args->windows * GPCL_LOCAL_WORDS;
  for (uint32_t place = GPCL_THREAD; place < GPCL_LOCAL_WORDS; place += GPCL_GROUP_SIZE)
    counts[place] = 0;
  gpcl_barrier();
  for (uint32_t stream = GPCL_GROUP / args->windows; stream < args->streams;
       stream += args->shares) {
    const gpcl_stream_span span = args->spans[stream];
    const uint32_t first = span.model * GPCL_RANS_SYMBOLS;
    if (first >= window + GPCL_LOCAL_WORDS || first + span.contexts * GPCL_RANS_SYMBOLS <= window)
      continue;
    for (uint32_t i = GPCL_THREAD; i < span.size; i += GPCL_GROUP_SIZE) {
      const uint32_t token = args->tokens[span.begin + i], place = first + token - window;
      if (token < GPCL_TOKEN_PLAIN && place < GPCL_LOCAL_WORDS)
        gpcl_atomic_add(&counts[place], 1u);
    }
  }
  gpcl_barrier();
  for (uint32_t place = GPCL_THREAD; place < GPCL_LOCAL_WORDS; place += GPCL_GROUP_SIZE)
    if (counts[place] > 0)
      gpcl_atomic_add(&args->counts[window + place], counts[place]);
}

#endif

#endif
