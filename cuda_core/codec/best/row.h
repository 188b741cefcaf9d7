/* The context tree's network has one hidden layer. Its inputs are facts that hold or do not, so the
 * layer is the sum of one row of weights for each fact that holds. A row is one AVX2 vector. Each
 * compiler has its own words for such vectors, and plain loops are two to three times slower. */
#ifndef GPCL_CODEC_BEST_ROW_H
#define GPCL_CODEC_BEST_ROW_H

#include "common/portable.h"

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

#ifdef __CUDACC__
#define gpcl_gpc_add_pairs(a, b) __vadd2(a, b)
#else
#define gpcl_gpc_add_pairs(a, b) as_uint(as_ushort2(a) + as_ushort2(b))
#endif

typedef struct __attribute__((aligned(16))) gpcl_gpc_row {
  uint32_t pairs[GPCL_GPC_UNITS / 2];
} gpcl_gpc_row;

/* A row is copied whole, so that it takes two loads and not eight. */
GPCL_RULE void gpcl_gpc_add_row(gpcl_gpc_row *sums, GPCL_GLOBAL const gpcl_gpc_row *row) {
  const gpcl_gpc_row copy = *row;
  for (int pair = 0; pair < GPCL_GPC_UNITS / 2; pair++)
    sums->pairs[pair] = gpcl_gpc_add_pairs(sums->pairs[pair], copy.pairs[pair]);
}

GPCL_RULE int32_t gpcl_gpc_unit(const gpcl_gpc_row *row, int unit) {
  return (int16_t)(row->pairs[unit / 2] >> unit % 2 * 16);
}

GPCL_RULE int32_t gpcl_gpc_output(const gpcl_gpc_row *sums,
                                  GPCL_GLOBAL const gpcl_gpc_row *weights) {
  const gpcl_gpc_row copy = *weights;
  int32_t output = 0;
  GPCL_UNROLL
  for (int unit = 0; unit < GPCL_GPC_UNITS; unit++)
    output += GPCL_MAX(gpcl_gpc_unit(sums, unit), 0) * gpcl_gpc_unit(&copy, unit);
  return output;
}

#endif

#endif
