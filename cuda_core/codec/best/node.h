/* A node of the context tree, and the small neural network that predicts which of its halves have
 * points. levels.c describes the method, and docs/gpc-best.md defines it. It is all integer
 * arithmetic, so every back end predicts alike. */
#ifndef GPCL_CODEC_BEST_NODE_H
#define GPCL_CODEC_BEST_NODE_H

#include "entropy/number.h"

/* A node's halves: a bit for each that has points. */
enum { GPCL_GPC_LOW_HALF = 1, GPCL_GPC_HIGH_HALF = 2, GPCL_GPC_BOTH_HALVES = 3 };

/* A link to a neighbour is its number above its offset. The offset has two bits for each axis, x
 * lowest: 0, 1 or 2 for before, level and after. A node is its own neighbour. */
#define GPCL_GPC_OFFSET_BITS 8
#define GPCL_GPC_OWN_OFFSET 0x15u
#define GPCL_GPC_OFFSETS 0x2Bu
#define GPCL_GPC_MOST_NEIGHBOURS 27
#define GPCL_GPC_MOST_BEST_POINTS (1u << (32 - GPCL_GPC_OFFSET_BITS))

/* The network has one hidden layer. Its inputs are facts that hold or do not, so the layer is the
 * sum of one row of weights for each fact that holds. A row is one AVX2 vector. */
#define GPCL_GPC_UNITS 16
typedef struct __attribute__((aligned(16))) gpcl_gpc_row {
  int16_t units[GPCL_GPC_UNITS];
} gpcl_gpc_row;

#define GPCL_GPC_SHARES 16
#define GPCL_GPC_CROWD_UNIT 16u

typedef struct gpcl_gpc_network {
  gpcl_gpc_row above[GPCL_GPC_OFFSETS][2][4]; /* a neighbour of the parent: our side, its halves */
  gpcl_gpc_row beside[GPCL_GPC_OFFSETS][4];   /* a neighbour's halves; zeros while unknown */
  gpcl_gpc_row share[GPCL_GPC_SHARES];        /* how many of the level's nodes have both halves */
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
  uint32_t links[GPCL_GPC_MOST_NEIGHBOURS + 1]; /* the spare lets a list grow with no branch */
} gpcl_gpc_node;

GPCL_RULE void gpcl_gpc_add_row(gpcl_gpc_row *sums, GPCL_GLOBAL const gpcl_gpc_row *row) {
  const gpcl_gpc_row weights = *row;
  for (int unit = 0; unit < GPCL_GPC_UNITS; unit++)
    sums->units[unit] = (int16_t)(sums->units[unit] + weights.units[unit]);
}

GPCL_RULE int32_t gpcl_gpc_output(const gpcl_gpc_row *sums, GPCL_GLOBAL const gpcl_gpc_row *row) {
  const gpcl_gpc_row weights = *row;
  int32_t output = 0;
  for (int unit = 0; unit < GPCL_GPC_UNITS; unit++) {
    const int16_t active = (int16_t)GPCL_MAX(sums->units[unit], 0);
    output += active * weights.units[unit];
  }
  return output;
}

/* An output is a logit, and is cut into steps of 0.4, each with a context. The frame's frequency
 * tables then correct the network wherever it is too sure or too shy for this cloud. */
#define GPCL_GPC_LOGIT_BITS 12
enum {
  GPCL_GPC_EVEN_BOTH = 20, /* the context in which both halves are as likely as one */
  GPCL_GPC_BOTH_CONTEXTS = 28,
  GPCL_GPC_SIDE_CONTEXTS = 12,
  GPCL_GPC_AXIS_CONTEXTS = GPCL_GPC_BOTH_CONTEXTS + GPCL_GPC_SIDE_CONTEXTS, /* for x and y; for z */
  GPCL_GPC_BEST_REPEAT_CONTEXT = 2 * GPCL_GPC_AXIS_CONTEXTS,
  GPCL_GPC_BEST_CONTEXTS = GPCL_GPC_BEST_REPEAT_CONTEXT + GPCL_NUMBER_CONTEXTS
};

/* A node has up to two symbols: whether both halves have points, and if not, whether the one that
 * has is the unlikely one. */
typedef struct gpcl_gpc_guess {
  uint8_t both_context;
  uint8_t side_context;
  uint8_t likely_half;
  uint8_t unused;
} gpcl_gpc_guess;

GPCL_RULE gpcl_gpc_guess gpcl_gpc_make_guess(const gpcl_gpc_row *sums,
                                             GPCL_GLOBAL const gpcl_gpc_network *network,
                                             uint32_t first_context) {
  const int32_t both =
      (gpcl_gpc_output(sums, &network->both) >> GPCL_GPC_LOGIT_BITS) + GPCL_GPC_EVEN_BOTH;
  const int32_t high = gpcl_gpc_output(sums, &network->high) >> GPCL_GPC_LOGIT_BITS;
  const int32_t sureness = high ^ high >> 31; /* -1 - high, if that is negative */
  gpcl_gpc_guess guess = {
      (uint8_t)(first_context + GPCL_MIN(GPCL_MAX(both, 0), GPCL_GPC_BOTH_CONTEXTS - 1)),
      (uint8_t)(first_context + GPCL_GPC_BOTH_CONTEXTS +
                GPCL_MIN(sureness, GPCL_GPC_SIDE_CONTEXTS - 1)),
      (uint8_t)(GPCL_GPC_HIGH_HALF - (high < 0)), 0};
  return guess;
}

/* Coding a level leaves a word for each node: its number of children, and above that its halves.
 * One prefix sum then gives every node's first child, and neighbouring sums give back the word. */
#define GPCL_GPC_CHILD_BITS 26

GPCL_RULE uint32_t gpcl_gpc_family(uint32_t halves) {
  return halves << GPCL_GPC_CHILD_BITS | (1 + (halves == GPCL_GPC_BOTH_HALVES));
}

GPCL_RULE uint32_t gpcl_gpc_first_child(GPCL_GLOBAL const uint32_t *families, uint32_t node) {
  return families[node] & gpcl_low_mask(GPCL_GPC_CHILD_BITS);
}

GPCL_RULE uint32_t gpcl_gpc_halves(GPCL_GLOBAL const uint32_t *families, uint32_t node) {
  return (families[node + 1] - families[node]) >> GPCL_GPC_CHILD_BITS;
}

#endif
