/* Kernels that sort points into buckets. A point in no cell gets the key after the last cell's. */
#ifndef GPCL_VOXEL_SORT_KERNELS_H
#define GPCL_VOXEL_SORT_KERNELS_H

#include "backend/kernel.h"
#include "grid/cell.h"

#define GPCL_VOXEL_SORT_KERNELS(X)                                                                 \
  X(find_key_word, 5)                                                                              \
  X(mark_new_cell, 6)                                                                              \
  X(assign_bucket, 5)                                                                              \
  X(measure_bucket, 6)
GPCL_VOXEL_SORT_KERNELS(GPCL_DECLARE_KERNEL)

GPCL_RULE uint64_t gpcl_sort_key_part(GPCL_GLOBAL const uint8_t *points,
                                      GPCL_GLOBAL const uint8_t *markers, const gpcl_layout *layout,
                                      const gpcl_grid_params *grid, uint32_t entry, uint32_t part) {
  gpcl_position position;
  if (!gpcl_read_kept_position(points, markers, layout, entry, &position))
    return grid->part_limit[part];
  return gpcl_key_part(&position, layout, grid, part);
}

typedef struct gpcl_find_key_word_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *order_so_far; /* NULL: input order */
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *order;
  gpcl_grid_params grid;
  gpcl_layout layout;
  uint32_t part;
  uint32_t shift;
} gpcl_find_key_word_args;

GPCL_RULE void gpcl_find_key_word(uint32_t i, const gpcl_find_key_word_args *args) {
  const uint32_t entry = args->order_so_far ? args->order_so_far[i] : i;
  const uint64_t part = gpcl_sort_key_part(args->points, args->markers, &args->layout, &args->grid,
                                           entry, args->part);
  args->keys[i] = (uint32_t)(part >> args->shift);
  args->order[i] = entry;
}

typedef struct gpcl_mark_new_cell_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint32_t *whole_keys; /* NULL when a key is wider than a word */
  GPCL_GLOBAL uint8_t *starts;
  GPCL_GLOBAL uint32_t *in_cells; /* becomes the number of points that are in a cell */
  gpcl_grid_params grid;
  gpcl_layout layout;
  uint32_t count;
} gpcl_mark_new_cell_args;

GPCL_RULE uint64_t gpcl_sorted_key(const gpcl_mark_new_cell_args *args, uint32_t i, uint32_t part) {
  if (args->whole_keys)
    return args->whole_keys[i];
  return gpcl_sort_key_part(args->points, args->markers, &args->layout, &args->grid, args->order[i],
                            part);
}

GPCL_RULE void gpcl_mark_new_cell(uint32_t i, const gpcl_mark_new_cell_args *args) {
  const uint64_t no_cell = args->grid.part_limit[0], key = gpcl_sorted_key(args, i, 0);
  bool differs = i == 0 || key != gpcl_sorted_key(args, i - 1, 0);
  for (uint32_t part = 1; part < args->grid.parts && !differs; part++)
    differs = gpcl_sorted_key(args, i, part) != gpcl_sorted_key(args, i - 1, part);
  args->starts[i] = differs && key != no_cell;
  if (key == no_cell ? differs : i + 1 == args->count)
    *args->in_cells = key == no_cell ? i : i + 1;
}

GPCL_RULE uint32_t gpcl_bucket_end(GPCL_GLOBAL const uint32_t *begin, uint32_t bucket,
                                   GPCL_GLOBAL const uint32_t *bucket_count,
                                   GPCL_GLOBAL const uint32_t *in_cells) {
  return bucket + 1 < *bucket_count ? begin[bucket + 1] : *in_cells;
}

typedef struct gpcl_assign_bucket_args {
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint32_t *bucket_count;
  GPCL_GLOBAL const uint32_t *in_cells;
  GPCL_GLOBAL uint32_t *bucket_of_point;
} gpcl_assign_bucket_args;

GPCL_RULE void gpcl_assign_bucket(uint32_t bucket, const gpcl_assign_bucket_args *args) {
  const uint32_t end = gpcl_bucket_end(args->begin, bucket, args->bucket_count, args->in_cells);
  for (uint32_t i = args->begin[bucket]; i < end; i++)
    args->bucket_of_point[args->order[i]] = bucket;
}

typedef struct gpcl_measure_bucket_args {
  GPCL_GLOBAL const uint32_t *begin;
  GPCL_GLOBAL const uint32_t *bucket_count;
  GPCL_GLOBAL const uint32_t *in_cells;
  GPCL_GLOBAL uint32_t *begin_copy;
  GPCL_GLOBAL uint32_t *end;
  GPCL_GLOBAL uint32_t *count;
} gpcl_measure_bucket_args;

GPCL_RULE void gpcl_measure_bucket(uint32_t bucket, const gpcl_measure_bucket_args *args) {
  const uint32_t begin = args->begin[bucket];
  const uint32_t end = gpcl_bucket_end(args->begin, bucket, args->bucket_count, args->in_cells);
  args->begin_copy[bucket] = begin;
  args->end[bucket] = end;
  args->count[bucket] = end - begin;
}

#endif
