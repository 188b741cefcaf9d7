/* Normalises in integers, since OpenCL promises neither an exact square root nor exact division. */
#ifndef GPCL_VOXEL_NORMAL_H
#define GPCL_VOXEL_NORMAL_H

#include "voxel/mean.h"

/* The floor of the root, for 2^60 <= square < 2^64: one Newton step corrects any device's
 * estimate. */
GPCL_RULE uint64_t gpcl_square_root(uint64_t square) {
  uint64_t root = (uint64_t)sqrtf((float)square);
  root = (root + square / root) / 2;
  while (root * root > square)
    root--;
  return root;
}

/* Leaves a zero or non-finite vector as it is, as Eigen does. */
GPCL_RULE void gpcl_normalise(uint32_t bits[3]) {
  uint32_t largest = 0;
  for (int axis = 0; axis < 3; axis++)
    largest = GPCL_MAX(largest, gpcl_magnitude(bits[axis], 4));
  if (largest >> GPCL_FLOAT_FRACTION_BITS == 0 || largest >= GPCL_FLOAT_INFINITY)
    return;
  int64_t fixed[3];
  uint64_t square = 0;
  for (int axis = 0; axis < 3; axis++) {
    fixed[axis] = gpcl_float_to_fixed_point(bits[axis], largest);
    square += (uint64_t)(fixed[axis] * fixed[axis]);
  }
  const int64_t length = (int64_t)gpcl_square_root(square), one = 1 << GPCL_FLOAT_UNIT_BITS;
  for (int axis = 0; axis < 3; axis++)
    bits[axis] =
        gpcl_float_from_fixed_point((int32_t)(fixed[axis] * one / length), gpcl_float_bits(1.0f));
}

#endif
