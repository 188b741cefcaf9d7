/* The test that both outlier filters end with, and the sums for the statistical filter's
 * threshold. */
#ifndef GPCL_OUTLIERS_KERNELS_H
#define GPCL_OUTLIERS_KERNELS_H

#include "backend/kernel.h"
#include "select/kernels.h"

#define GPCL_OUTLIERS_KERNELS(X)                                                                   \
  X(test_outlier, 4)                                                                               \
  X(sum_outlier_means, 2)
GPCL_OUTLIERS_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_test_outlier_args {
  GPCL_GLOBAL const uint32_t *scores; /* a count of neighbours, or the bits of a mean distance */
  gpcl_test test;
  uint32_t low; /* the scores of inliers, inclusive */
  uint32_t high;
} gpcl_test_outlier_args;

GPCL_RULE void gpcl_test_outlier(uint32_t i, const gpcl_test_outlier_args *args) {
  gpcl_position position;
  if (gpcl_begin_test(i, &args->test, &position))
    gpcl_end_test(i, &args->test, (args->scores[i] < args->low) | (args->scores[i] > args->high));
}

/* Element 0 is of the mean distances, and element 1 of their squares, which PCL rounds to float. */
typedef struct gpcl_outlier_sums {
  uint64_t sum[2]; /* the bits of doubles */
  float least[2];  /* the smallest term above 0 */
  uint64_t counted;
} gpcl_outlier_sums;

typedef struct gpcl_sum_outlier_means_args {
  GPCL_GLOBAL const float *means;
  GPCL_GLOBAL gpcl_outlier_sums *sums; /* for each item */
  uint32_t count;
  uint32_t items;
} gpcl_sum_outlier_means_args;

/* Item i adds up, in order, every `items`-th mean from number i on. */
GPCL_RULE void gpcl_sum_outlier_means(uint32_t i, const gpcl_sum_outlier_means_args *args) {
#if GPCL_HAS_DOUBLE
  const float infinity = gpcl_as_float(GPCL_FLOAT_INFINITY);
  gpcl_outlier_sums sums = {{0, 0}, {infinity, infinity}, 0};
  double sum[2] = {0, 0};
  for (uint32_t entry = i; entry < args->count; entry += args->items) {
    const float mean = args->means[entry], terms[2] = {mean, mean * mean};
    const bool counts = terms[1] < infinity;
    GPCL_UNROLL
    for (int power = 0; power < 2; power++) {
      const float term = counts ? terms[power] : 0;
      sum[power] += term;
      sums.least[power] = term > 0 && term < sums.least[power] ? term : sums.least[power];
    }
    sums.counted += counts;
  }
  sums.sum[0] = gpcl_double_bits(sum[0]);
  sums.sum[1] = gpcl_double_bits(sum[1]);
  args->sums[i] = sums;
#endif
}

#endif
