/* A node of the context tree, and the small neural network that predicts which of its halves have
 * points. levels.c describes the method, and docs/gpc-best.md defines it. It is all integer
 * arithmetic, so every back end predicts alike. */
#ifndef GPCL_CODEC_BEST_NODE_H
#define GPCL_CODEC_BEST_NODE_H

#include "entropy/number.h"

/* A node's halves: a bit for each that has points. */
enum { GPCL_GPC_LOW_HALF = 1, GPCL_GPC_HIGH_HALF = 2, GPCL_GPC_BOTH_HALVES = 3 };

GPCL_RULE uint32_t gpcl_gpc_count_children(uint32_t halves) {
  return (halves + 1) / 2;
}

/* A link to a neighbour is its number above its offset. The offset has a ternary digit for each
 * axis, x lowest: 0, 1 or 2 for before, level and after. It is stored times four, so that adding
 * the neighbour's halves gives a case: an index into the network. A node is its own neighbour. */
#define GPCL_GPC_OFFSET_BITS 8
#define GPCL_GPC_OFFSET_UNIT 4u
#define GPCL_GPC_OWN_OFFSET (13 * GPCL_GPC_OFFSET_UNIT)
#define GPCL_GPC_MOST_NEIGHBOURS 27
#define GPCL_GPC_MOST_BEST_POINTS (1u << (32 - GPCL_GPC_OFFSET_BITS))

/* Links are followed four at a time, so that their loads overlap and the loop's end is easier to
 * predict. Lists are padded with a link whose offset has no weights and no links. */
#define GPCL_GPC_LINK_BATCH 4u
#define GPCL_GPC_NO_LINK (27 * GPCL_GPC_OFFSET_UNIT)
#define GPCL_GPC_CASES (28 * GPCL_GPC_OFFSET_UNIT)

GPCL_RULE uint32_t gpcl_gpc_offset_of(uint32_t link) {
  return link & gpcl_low_mask(GPCL_GPC_OFFSET_BITS);
}

/* The network has one hidden layer. Its inputs are facts that hold or do not, so the layer is the
 * sum of one row of weights for each fact that holds. A row is one AVX2 vector. */
#define GPCL_GPC_UNITS 16
#ifdef GPCL_ON_HOST
typedef int16_t gpcl_gpc_row __attribute__((vector_size(2 * GPCL_GPC_UNITS), aligned(16)));

GPCL_RULE void gpcl_gpc_add_row(gpcl_gpc_row *sums, const gpcl_gpc_row *row) {
  *sums += *row;
}

/* The dot product of the weights and those sums that are positive. */
GPCL_RULE int32_t gpcl_gpc_output(const gpcl_gpc_row *sums, const gpcl_gpc_row *weights) {
  const gpcl_gpc_row active = *sums & (*sums > 0);
  int32_t output = 0;
#pragma GCC unroll 1 /* GCC vectorises the loop only if it has not unrolled it first */
  for (int unit = 0; unit < GPCL_GPC_UNITS; unit++)
    output += active[unit] * (*weights)[unit];
  return output;
}
#else
typedef struct __attribute__((aligned(16))) gpcl_gpc_row {
  int16_t units[GPCL_GPC_UNITS];
} gpcl_gpc_row;

/* A row is copied whole, so that it takes two loads and not sixteen. */
GPCL_RULE void gpcl_gpc_add_row(gpcl_gpc_row *sums, GPCL_GLOBAL const gpcl_gpc_row *row) {
  const gpcl_gpc_row copy = *row;
  for (int unit = 0; unit < GPCL_GPC_UNITS; unit++)
    sums->units[unit] += copy.units[unit];
}

GPCL_RULE int32_t gpcl_gpc_output(const gpcl_gpc_row *sums,
                                  GPCL_GLOBAL const gpcl_gpc_row *weights) {
  const gpcl_gpc_row copy = *weights;
  int32_t output = 0;
  for (int unit = 0; unit < GPCL_GPC_UNITS; unit++)
    output += GPCL_MAX(sums->units[unit], 0) * copy.units[unit];
  return output;
}
#endif

#define GPCL_GPC_SHARES 16
#define GPCL_GPC_CROWD_UNIT 16u

/* What a child gets from one neighbour of its parent. */
typedef struct gpcl_gpc_legacy {
  gpcl_gpc_row row;
  /* Up to two of that neighbour's children are the child's neighbours. These are their links, the
   * first lowest, with numbers that count from that neighbour's first child. */
  uint64_t links;
  uint64_t link_count;
} gpcl_gpc_legacy;

typedef struct gpcl_gpc_network {
  gpcl_gpc_legacy above[2][GPCL_GPC_CASES]; /* by the child's side */
  gpcl_gpc_row beside[GPCL_GPC_CASES];      /* zeros for halves that are not known */
  gpcl_gpc_row share[GPCL_GPC_SHARES];      /* how many of the level's nodes have both halves */
  gpcl_gpc_row crowd[GPCL_GPC_MOST_NEIGHBOURS];
  gpcl_gpc_row both; /* the outputs' weights */
  gpcl_gpc_row high;
} gpcl_gpc_network;

typedef struct gpcl_gpc_node {
  gpcl_gpc_row sums; /* of the rows that do not depend on this level's symbols */
  /* When decoding, its corner. When encoding, its first sorted point, and above that its end. */
  uint64_t place;
  uint32_t crowd; /* a running mean of its ancestors' other neighbours, in GPCL_GPC_CROWD_UNITs */
  uint32_t neighbours;
  uint32_t links[GPCL_GPC_MOST_NEIGHBOURS + GPCL_GPC_LINK_BATCH];
} gpcl_gpc_node;

/* A CPU reads the start of each node and skips the rest, which its own prefetching follows badly.
 */
GPCL_RULE void gpcl_gpc_fetch_ahead(GPCL_GLOBAL const gpcl_gpc_node *node) {
#ifdef GPCL_ON_HOST
  const uintptr_t ahead = (uintptr_t)node + 8 * sizeof *node, cache_line = 64;
  __builtin_prefetch((const void *)ahead);
  __builtin_prefetch((const void *)(ahead + cache_line));
#else
  (void)node;
#endif
}

/* An output is a logit, and is cut into steps of 0.4, each with a context. The frame's frequency
 * tables then correct the network wherever it is too sure or too shy for this cloud. */
#define GPCL_GPC_LOGIT_BITS 12
enum {
  GPCL_GPC_EVEN_BOTH = 20, /* the context in which both halves are as likely as one */
  GPCL_GPC_BOTH_CONTEXTS = 28,
  GPCL_GPC_SIDE_CONTEXTS = 12,
  GPCL_GPC_BEST_REPEAT_CONTEXT = GPCL_GPC_BOTH_CONTEXTS + GPCL_GPC_SIDE_CONTEXTS,
  GPCL_GPC_BEST_CONTEXTS = GPCL_GPC_BEST_REPEAT_CONTEXT + GPCL_NUMBER_CONTEXTS
};

/* A node has up to two symbols: whether both halves have points, and if not, whether the one that
 * has is the unlikely one. */
typedef struct gpcl_gpc_forecast {
  uint8_t both_context;
  uint8_t side_context;
  uint8_t likely_half;
  uint8_t unused;
} gpcl_gpc_forecast;

GPCL_RULE gpcl_gpc_forecast gpcl_gpc_make_forecast(const gpcl_gpc_row *sums,
                                                   GPCL_GLOBAL const gpcl_gpc_network *network) {
  const int32_t both =
      (gpcl_gpc_output(sums, &network->both) >> GPCL_GPC_LOGIT_BITS) + GPCL_GPC_EVEN_BOTH;
  const int32_t high = gpcl_gpc_output(sums, &network->high) >> GPCL_GPC_LOGIT_BITS;
  /* Masks, since a branch on the sign would be mispredicted half of the time. */
  const int32_t is_low = high >> 31, sureness = high ^ is_low;
  gpcl_gpc_forecast forecast = {
      (uint8_t)GPCL_MIN(GPCL_MAX(both, 0), GPCL_GPC_BOTH_CONTEXTS - 1),
      (uint8_t)(GPCL_GPC_BOTH_CONTEXTS + GPCL_MIN(sureness, GPCL_GPC_SIDE_CONTEXTS - 1)),
      (uint8_t)(GPCL_GPC_HIGH_HALF + is_low), 0};
  return forecast;
}

#endif
