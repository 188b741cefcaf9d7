/* Kernels that sort points into buckets. A point in no cell gets the key after the last cell's. */
#ifndef GPCL_BUCKET_KERNELS_H
#define GPCL_BUCKET_KERNELS_H

#include "grid/cell.h"

#define GPCL_BUCKET_KERNELS(X)                                                                     \
  X(find_key_word, 5)                                                                              \
  X(mark_new_cell, 6)                                                                              \
  X(name_bucket, 5)                                                                                \
  X(measure_bucket, 5)                                                                             \
  X(count_point, 2)

GPCL_RULE uint64_t gpcl_sort_key_part(GPCL_GLOBAL const uint8_t *points,
                                      GPCL_GLOBAL const uint8_t *markers, const gpcl_layout *layout,
                                      const gpcl_frame *frame, uint32_t entry, uint32_t part) {
  gpcl_position position;
  if (!gpcl_read_kept_position(points, markers, layout, entry, &position))
    return frame->part_limit[part];
  return gpcl_key_part(&position, layout, frame, part);
}

typedef struct gpcl_find_key_word_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *order_so_far; /* NULL: input order */
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *order; /* may be NULL */
  gpcl_frame frame;
  gpcl_layout layout;
  uint32_t part;
  uint32_t shift;
} gpcl_find_key_word_args;

GPCL_RULE void gpcl_find_key_word(uint32_t i, const gpcl_find_key_word_args *args) {
  const uint32_t entry = args->order_so_far ? args->order_so_far[i] : i;
  const uint64_t part = gpcl_sort_key_part(args->points, args->markers, &args->layout, &args->frame,
                                           entry, args->part);
  args->keys[i] = (uint32_t)(part >> args->shift);
  if (args->order)
    args->order[i] = entry;
}

typedef struct gpcl_mark_new_cell_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint32_t *whole_keys; /* NULL when a key is wider than a word */
  GPCL_GLOBAL uint8_t *starts;
  GPCL_GLOBAL uint32_t *placed; /* zero before; becomes the number of points in cells */
  gpcl_frame frame;
  gpcl_layout layout;
  uint32_t count;
} gpcl_mark_new_cell_args;

GPCL_RULE uint64_t gpcl_sorted_key(const gpcl_mark_new_cell_args *args, uint32_t i, uint32_t part) {
  if (args->whole_keys)
    return args->whole_keys[i];
  return gpcl_sort_key_part(args->points, args->markers, &args->layout, &args->frame,
                            args->order[i], part);
}

GPCL_RULE void gpcl_mark_new_cell(uint32_t i, const gpcl_mark_new_cell_args *args) {
  const uint64_t no_cell = args->frame.part_limit[0], key = gpcl_sorted_key(args, i, 0);
  bool differs = i == 0 || key != gpcl_sorted_key(args, i - 1, 0);
  for (uint32_t part = 1; part < args->frame.parts && !differs; part++)
    differs = gpcl_sorted_key(args, i, part) != gpcl_sorted_key(args, i - 1, part);
  args->starts[i] = differs && key != no_cell;
  if (key == no_cell ? differs : i + 1 == args->count)
    *args->placed = key == no_cell ? i : i + 1;
}

GPCL_RULE uint32_t gpcl_bucket_end(GPCL_GLOBAL const uint32_t *begin, uint32_t bucket,
                                   GPCL_GLOBAL const uint32_t *bucket_count,
                                   GPCL_GLOBAL const uint32_t *placed) {
  return bucket + 1 < *bucket_count ? begin[bucket + 1] : *placed;
}

typedef struct gpcl_name_bucket_args {
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint32_t *bucket_count;
  GPCL_GLOBAL const uint32_t *placed;
  GPCL_GLOBAL uint32_t *bucket_of_point;
} gpcl_name_bucket_args;

GPCL_RULE void gpcl_name_bucket(uint32_t bucket, const gpcl_name_bucket_args *args) {
  const uint32_t end = gpcl_bucket_end(args->begin, bucket, args->bucket_count, args->placed);
  for (uint32_t i = args->begin[bucket]; i < end; i++)
    args->bucket_of_point[args->order[i]] = bucket;
}

typedef struct gpcl_measure_bucket_args {
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint32_t *bucket_count;
  GPCL_GLOBAL const uint32_t *placed;
  GPCL_GLOBAL uint32_t *end;
  GPCL_GLOBAL uint32_t *count;
} gpcl_measure_bucket_args;

GPCL_RULE void gpcl_measure_bucket(uint32_t bucket, const gpcl_measure_bucket_args *args) {
  const uint32_t end = gpcl_bucket_end(args->begin, bucket, args->bucket_count, args->placed);
  args->end[bucket] = end;
  args->count[bucket] = end - args->begin[bucket];
}

typedef struct gpcl_count_point_args {
  GPCL_GLOBAL const uint32_t *bucket_of_point;
  GPCL_GLOBAL uint32_t *counts;
} gpcl_count_point_args;

GPCL_RULE void gpcl_count_point(uint32_t i, const gpcl_count_point_args *args) {
  const uint32_t bucket = args->bucket_of_point[i];
  if (bucket != GPCL_NONE)
    gpcl_atomic_add(&args->counts[bucket], 1u);
}

#endif
