/* The kernel that averages one element over each leaf. */
#ifndef GPCL_OCTREE_MEAN_KERNELS_H
#define GPCL_OCTREE_MEAN_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"
#include "voxel/mean.h"

#define GPCL_OCTREE_MEAN_KERNELS(X) X(octree_average, 6)
GPCL_OCTREE_MEAN_KERNELS(GPCL_DECLARE_KERNEL)

/* Each aligned segment of this many slots is reduced first, so that no thread has to go through a
 * large leaf point by point. */
#define GPCL_OCTREE_SEGMENT 256u

/* A mean is a sum of integers, scaled by the leaf's largest magnitude (see voxel/mean.h). Two
 * passes find that magnitude, and two add up. */
enum { GPCL_SCALE_SEGMENTS, GPCL_SCALE_LEAVES, GPCL_SUM_SEGMENTS, GPCL_SUM_LEAVES };

typedef struct gpcl_octree_average_args {
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint8_t *points; /* NULL: `element.offset` is an axis of the tree's positions */
  GPCL_GLOBAL uint32_t *largest;     /* in each segment; then in the leaf that contains it */
  GPCL_GLOBAL gpcl_sum *sums;        /* of each segment */
  GPCL_GLOBAL uint8_t *means;
  gpcl_tree_shape shape;
  gpcl_element element;
  uint32_t stride;
  uint32_t mean_stride;
  uint32_t pass;
} gpcl_octree_average_args;

GPCL_RULE uint64_t gpcl_octree_value(const gpcl_octree_average_args *args, uint32_t slot) {
  const bool is_double = args->shape.is_double;
  GPCL_GLOBAL const uint8_t *block = args->tree + gpcl_leaf_offset(slot / GPCL_FANOUT, is_double);
  if (!args->points)
    return gpcl_real_at(block, args->element.offset * GPCL_FANOUT + slot % GPCL_FANOUT, is_double);
  const uint64_t entry = gpcl_leaf_entry(block, slot % GPCL_FANOUT, is_double);
  return gpcl_load(args->points + entry * args->stride + args->element.offset, args->element.size);
}

/* How many slots to advance: a whole segment if one starts here and lies within the leaf, or else
 * 1. */
GPCL_RULE uint32_t gpcl_octree_stride(uint32_t slot, uint32_t end, bool of_leaf) {
  return of_leaf && slot % GPCL_OCTREE_SEGMENT == 0 && end - slot >= GPCL_OCTREE_SEGMENT
             ? GPCL_OCTREE_SEGMENT
             : 1;
}

/* An item for each whole segment, or for each leaf. The result of a segment that straddles two
 * leaves is never read. */
GPCL_RULE void gpcl_octree_average(uint32_t i, const gpcl_octree_average_args *args) {
  const bool of_leaf = args->pass == GPCL_SCALE_LEAVES || args->pass == GPCL_SUM_LEAVES;
  const uint32_t begin = of_leaf ? args->begin[i] : i * GPCL_OCTREE_SEGMENT;
  const uint32_t end = of_leaf ? args->begin[i + 1] : begin + GPCL_OCTREE_SEGMENT;
  uint32_t largest = args->pass == GPCL_SUM_SEGMENTS ? args->largest[i] : 0;
  for (uint32_t slot = begin, step; args->pass != GPCL_SUM_SEGMENTS && slot < end; slot += step) {
    step = gpcl_octree_stride(slot, end, of_leaf);
    const uint32_t magnitude =
        step > 1 ? args->largest[slot / GPCL_OCTREE_SEGMENT]
                 : gpcl_magnitude(gpcl_octree_value(args, slot), args->element.size);
    largest = GPCL_MAX(largest, magnitude);
  }
  if (args->pass < GPCL_SUM_SEGMENTS) {
    for (uint32_t segment = GPCL_DIVIDE_UP(begin, GPCL_OCTREE_SEGMENT);
         segment < end / GPCL_OCTREE_SEGMENT; segment++)
      args->largest[segment] = largest;
    return;
  }
  gpcl_sum sum = {0, 0};
  for (uint32_t slot = begin, step; slot < end; slot += step) {
    step = gpcl_octree_stride(slot, end, of_leaf);
    const gpcl_sum addend =
        step > 1 ? args->sums[slot / GPCL_OCTREE_SEGMENT]
                 : gpcl_addend(gpcl_octree_value(args, slot), args->element, largest);
    sum.low += addend.low;
    sum.high += addend.high;
  }
  if (of_leaf)
    gpcl_store(args->means + (uint64_t)i * args->mean_stride, args->element.size,
               gpcl_mean(sum, GPCL_MAX(end - begin, 1u), args->element, largest));
  else
    args->sums[i] = sum;
}

#endif
