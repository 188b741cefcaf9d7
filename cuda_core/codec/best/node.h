/* A node of the context tree, and the small neural network that predicts which of its halves have
 * points. levels.c describes the method, and docs/gpc-best.md defines it. It is all integer
 * arithmetic, so every back end predicts alike. */
#ifndef GPCL_CODEC_BEST_NODE_H
#define GPCL_CODEC_BEST_NODE_H

#include "codec/best/row.h"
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

/* Starts to load the node's sums and its first links, which are all that most nodes have. A CPU
 * fetches a later node's, since it takes them in turn. */
GPCL_RULE void gpcl_gpc_fetch_ahead(GPCL_GLOBAL const gpcl_gpc_node *node) {
#if defined(GPCL_ON_HOST)
  const uintptr_t ahead = (uintptr_t)node + 8 * sizeof *node, cache_line = 64;
  __builtin_prefetch((const void *)ahead);
  __builtin_prefetch((const void *)(ahead + cache_line));
#elif defined(__CUDACC__)
  const uint32_t sector = 32;
  for (uint32_t offset = 0; offset < 4 * sector; offset += sector)
    asm volatile("prefetch.global.L1 [%0];" : : "l"((const uint8_t *)node + offset));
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
  uint32_t both_context;
  uint32_t side_context;
  uint32_t likely_half;
} gpcl_gpc_forecast;

GPCL_RULE gpcl_gpc_forecast gpcl_gpc_make_forecast(const gpcl_gpc_row *sums,
                                                   GPCL_GLOBAL const gpcl_gpc_network *network) {
  const int32_t both =
      (gpcl_gpc_output(sums, &network->both) >> GPCL_GPC_LOGIT_BITS) + GPCL_GPC_EVEN_BOTH;
  const int32_t high = gpcl_gpc_output(sums, &network->high) >> GPCL_GPC_LOGIT_BITS;
  /* Masks, since a branch on the sign would be mispredicted half of the time. */
  const int32_t is_low = high >> 31, sureness = high ^ is_low;
  gpcl_gpc_forecast forecast = {
      (uint32_t)GPCL_MIN(GPCL_MAX(both, 0), GPCL_GPC_BOTH_CONTEXTS - 1),
      (uint32_t)(GPCL_GPC_BOTH_CONTEXTS + GPCL_MIN(sureness, GPCL_GPC_SIDE_CONTEXTS - 1)),
      (uint32_t)(GPCL_GPC_HIGH_HALF + is_low)};
  return forecast;
}

#endif
