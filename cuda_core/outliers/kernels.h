/* The verdict of both outlier filters. */
#ifndef GPCL_OUTLIERS_KERNELS_H
#define GPCL_OUTLIERS_KERNELS_H

#include "select/kernels.h"

#define GPCL_OUTLIERS_KERNELS(X) X(test_outlier, 4)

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

#endif
