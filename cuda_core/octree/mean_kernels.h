/* The kernel that averages one element over each leaf. */
#ifndef GPCL_OCTREE_MEAN_KERNELS_H
#define GPCL_OCTREE_MEAN_KERNELS_H

#include "backend/kernel.h"
#include "octree/layout.h"
#include "voxel/mean.h"

#define GPCL_OCTREE_MEAN_KERNELS(X) X(octree_average, 6)
GPCL_OCTREE_MEAN_KERNELS(GPCL_DECLARE_KERNEL)

/* So that no thread sums a large leaf alone, each run of this many slots is summed first. */
#define GPCL_OCTREE_PIECE 256u

/* The passes of a mean; see voxel/mean.h. */
enum { GPCL_SCALE_PIECES, GPCL_SCALE_LEAVES, GPCL_SUM_PIECES, GPCL_SUM_LEAVES };

typedef struct gpcl_octree_average_args {
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint8_t *points; /* NULL: `element.offset` is an axis of the tree's positions */
  GPCL_GLOBAL uint32_t *largest;     /* of each piece; then of the leaf that it lies in */
  GPCL_GLOBAL gpcl_sum *sums;        /* of each piece */
  GPCL_GLOBAL uint8_t *means;
  gpcl_tree_shape shape;
  gpcl_element element;
  uint32_t stride;
  uint32_t mean_stride;
  uint32_t pass;
} gpcl_octree_average_args;

GPCL_RULE uint64_t gpcl_octree_value(const gpcl_octree_average_args *args, uint32_t slot) {
  const bool wide = args->shape.wide;
  GPCL_GLOBAL const uint8_t *block = args->tree + gpcl_leaf_offset(slot / GPCL_FAN, wide);
  if (!args->points)
    return gpcl_real_at(block, args->element.offset * GPCL_FAN + slot % GPCL_FAN, wide);
  const uint64_t entry = gpcl_leaf_entry(block, slot % GPCL_FAN, wide);
  return gpcl_load(args->points + entry * args->stride + args->element.offset, args->element.size);
}

/* The slots to take in one step: a whole piece, if the range is a leaf's and has one there. */
GPCL_RULE uint32_t gpcl_octree_stride(uint32_t slot, uint32_t end, bool of_leaf) {
  return of_leaf && slot % GPCL_OCTREE_PIECE == 0 && end - slot >= GPCL_OCTREE_PIECE
             ? GPCL_OCTREE_PIECE
             : 1;
}

/* An item for each whole piece or each leaf. What a piece across leaves gives is never read. */
GPCL_RULE void gpcl_octree_average(uint32_t i, const gpcl_octree_average_args *args) {
  const bool of_leaf = args->pass == GPCL_SCALE_LEAVES || args->pass == GPCL_SUM_LEAVES;
  const uint32_t begin = of_leaf ? args->begin[i] : i * GPCL_OCTREE_PIECE;
  const uint32_t end = of_leaf ? args->begin[i + 1] : begin + GPCL_OCTREE_PIECE;
  uint32_t largest = args->pass == GPCL_SUM_PIECES ? args->largest[i] : 0;
  for (uint32_t slot = begin, step; args->pass != GPCL_SUM_PIECES && slot < end; slot += step) {
    step = gpcl_octree_stride(slot, end, of_leaf);
    const uint32_t magnitude =
        step > 1 ? args->largest[slot / GPCL_OCTREE_PIECE]
                 : gpcl_magnitude(gpcl_octree_value(args, slot), args->element.size);
    largest = GPCL_MAX(largest, magnitude);
  }
  if (args->pass < GPCL_SUM_PIECES) {
    for (uint32_t piece = GPCL_DIVIDE_UP(begin, GPCL_OCTREE_PIECE); piece < end / GPCL_OCTREE_PIECE;
         piece++)
      args->largest[piece] = largest;
    return;
  }
  gpcl_sum sum = {0, 0};
  for (uint32_t slot = begin, step; slot < end; slot += step) {
    step = gpcl_octree_stride(slot, end, of_leaf);
    const gpcl_sum addend =
        step > 1 ? args->sums[slot / GPCL_OCTREE_PIECE]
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
