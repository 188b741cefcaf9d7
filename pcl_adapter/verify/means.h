/* A voxel's exact mean, and how far from it each library may be. See "Tolerances" in
 * docs/verify.md. */
#ifndef GPCL_VERIFY_MEANS_H
#define GPCL_VERIFY_MEANS_H

#include "voxels.h"

typedef enum library { OURS, THEIRS, LIBRARIES } library;

typedef struct expected_value {
  long double exact;
  double tolerance[LIBRARIES];
} expected_value;

/* For the element of that type at `offset` in the input's points. */
expected_value expect_mean(const voxel_table *table, const voxel *cell, size_t offset,
                           gpcl_type type);
/* For one byte of a colour. */
expected_value expect_channel(const voxel_table *table, const voxel *cell, size_t offset);
/* For three floats from `offset` on, summed and scaled to length 1. */
void expect_normal(const voxel_table *table, const voxel *cell, size_t offset,
                   expected_value normal[3]);

bool is_as_expected(double value, const expected_value *expected, library source);

#endif
