/* Kernels that merge the points of a voxel into one. */
#ifndef GPCL_VOXEL_CENTROID_KERNELS_H
#define GPCL_VOXEL_CENTROID_KERNELS_H

#include "backend/kernel.h"
#include "voxel/normal.h"
#include "voxel/sort_kernels.h"

#define GPCL_VOXEL_CENTROID_KERNELS(X)                                                             \
  X(merge_bucket, 8)                                                                               \
  X(normalise_field, 1)                                                                            \
  X(read_label, 3)                                                                                 \
  X(count_votes, 5)                                                                                \
  X(write_label, 4)
GPCL_VOXEL_CENTROID_KERNELS(GPCL_DECLARE_KERNEL)

/* How points become centroids. */
typedef struct gpcl_merge_plan {
  GPCL_GLOBAL const gpcl_value *values;
  GPCL_GLOBAL const uint8_t *blank;
  GPCL_GLOBAL uint8_t *centroids;
  uint32_t value_count;
  uint32_t stride; /* of the centroids */
} gpcl_merge_plan;

typedef struct gpcl_merge_bucket_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint32_t *bucket_count;
  GPCL_GLOBAL const uint32_t *in_cells;
  gpcl_merge_plan plan;
  gpcl_lattice lattice;
  gpcl_layout layout;
} gpcl_merge_bucket_args;

GPCL_RULE uint64_t gpcl_sorted_value(const gpcl_merge_bucket_args *args, uint32_t i,
                                     gpcl_element element) {
  return gpcl_load(args->points + (uint64_t)args->order[i] * args->layout.stride + element.offset,
                   element.size);
}

GPCL_RULE uint64_t gpcl_mean_of_run(const gpcl_merge_bucket_args *args, uint32_t begin,
                                    uint32_t end, gpcl_element element, uint32_t scale) {
  const uint64_t first = gpcl_sorted_value(args, begin, element);
  if (end - begin == 1)
    return first;
  uint32_t largest = 0;
  if (scale < GPCL_SCALE_BY_LARGEST)
    largest = gpcl_cell_magnitude(first, &args->lattice, (int)scale);
  for (uint32_t i = begin; scale == GPCL_SCALE_BY_LARGEST && i < end; i++) {
    const uint32_t magnitude = gpcl_magnitude(gpcl_sorted_value(args, i, element), element.size);
    largest = GPCL_MAX(largest, magnitude);
  }
  gpcl_sum sum = {0, 0};
  for (uint32_t i = begin; i < end; i++) {
    const gpcl_sum addend = gpcl_addend(gpcl_sorted_value(args, i, element), element, largest);
    sum.low += addend.low;
    sum.high += addend.high;
  }
  return gpcl_mean(sum, end - begin, element, largest);
}

GPCL_RULE void gpcl_merge_value(const gpcl_merge_bucket_args *args, uint32_t begin, uint32_t end,
                                gpcl_value value, GPCL_GLOBAL uint8_t *centroid) {
  GPCL_GLOBAL uint8_t *target = centroid + value.target;
  if (value.source.size == 4 && value.source.kind == GPCL_REAL) {
    /* The commonest type, spelt out so that the compiler drops the tests for the others. */
    const gpcl_element real = {value.source.offset, 4, GPCL_REAL};
    gpcl_store(target, 4, gpcl_mean_of_run(args, begin, end, real, value.scale));
  } else {
    gpcl_store(target, value.source.size,
               gpcl_mean_of_run(args, begin, end, value.source, value.scale));
  }
}

GPCL_RULE void gpcl_merge_bucket(uint32_t bucket, const gpcl_merge_bucket_args *args) {
  GPCL_GLOBAL uint8_t *centroid = args->plan.centroids + (uint64_t)bucket * args->plan.stride;
  const uint32_t end = gpcl_bucket_end(args->begin, bucket, args->bucket_count, args->in_cells);
  gpcl_copy_record(centroid, args->plan.blank, args->plan.stride);
  for (uint32_t v = 0; v < args->plan.value_count; v++)
    gpcl_merge_value(args, args->begin[bucket], end, args->plan.values[v], centroid);
}

typedef struct gpcl_normalise_field_args {
  GPCL_GLOBAL uint8_t *centroids;
  uint32_t stride;
  uint32_t offset;
} gpcl_normalise_field_args;

GPCL_RULE void gpcl_normalise_field(uint32_t bucket, const gpcl_normalise_field_args *args) {
  GPCL_GLOBAL uint8_t *field = args->centroids + (uint64_t)bucket * args->stride + args->offset;
  uint32_t bits[3];
  for (int axis = 0; axis < 3; axis++)
    bits[axis] = gpcl_load_word(field + 4 * axis);
  gpcl_normalise(bits);
  for (int axis = 0; axis < 3; axis++)
    gpcl_store_word(field + 4 * axis, bits[axis]);
}

typedef struct gpcl_read_label_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *order;
  gpcl_element label;
  uint32_t stride;
} gpcl_read_label_args;

GPCL_RULE uint32_t gpcl_label_of(GPCL_GLOBAL const uint8_t *points, uint32_t stride,
                                 gpcl_element label, uint32_t entry) {
  return (uint32_t)gpcl_load(points + (uint64_t)entry * stride + label.offset, label.size);
}

GPCL_RULE void gpcl_read_label(uint32_t i, const gpcl_read_label_args *args) {
  const uint32_t label = gpcl_label_of(args->points, args->stride, args->label, i);
  args->keys[i] = (uint32_t)gpcl_order_key(label, args->label.size, args->label.kind);
  args->order[i] = i;
}

typedef struct gpcl_count_votes_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint32_t *order; /* by bucket, then label */
  GPCL_GLOBAL const uint32_t *buckets;
  GPCL_GLOBAL uint32_t *contenders;
  GPCL_GLOBAL uint32_t *scores;
  gpcl_element label;
  uint32_t stride;
  uint32_t count;
} gpcl_count_votes_args;

GPCL_RULE bool gpcl_same_vote(const gpcl_count_votes_args *args, uint32_t a, uint32_t b) {
  return b < args->count && args->buckets[a] == args->buckets[b] &&
         gpcl_label_of(args->points, args->stride, args->label, args->order[a]) ==
             gpcl_label_of(args->points, args->stride, args->label, args->order[b]);
}

/* The first vote of each run of equal ones stands for the run, and gets a lower score the longer
 * the run is. A galloping search finds the run's end, so a million equal labels take forty steps.
 */
GPCL_RULE void gpcl_count_votes(uint32_t i, const gpcl_count_votes_args *args) {
  const bool stands = !gpcl_same_vote(args, i, i - 1);
  uint32_t last = i, step = 1;
  for (; stands && gpcl_same_vote(args, i, last + step); step *= 2)
    last += step;
  for (step /= 2; step > 0; step /= 2)
    last += gpcl_same_vote(args, i, last + step) ? step : 0;
  args->contenders[i] = stands ? args->buckets[i] : GPCL_NONE;
  args->scores[i] = ~(last - i);
}

typedef struct gpcl_write_label_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint32_t *winners; /* positions in `order` */
  GPCL_GLOBAL uint8_t *centroids;
  gpcl_element label;
  uint32_t stride;
  uint32_t centroid_stride;
  uint32_t target;
} gpcl_write_label_args;

GPCL_RULE void gpcl_write_label(uint32_t bucket, const gpcl_write_label_args *args) {
  const uint32_t entry = args->order[args->winners[bucket]];
  gpcl_store(args->centroids + (uint64_t)bucket * args->centroid_stride + args->target,
             args->label.size, gpcl_label_of(args->points, args->stride, args->label, entry));
}

#endif
