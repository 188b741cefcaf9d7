/* A stable, bottom-up merge sort of tree points. Their Morton order is a comparison and not a key,
 * so the radix sort cannot be used. Each merge is divided among threads as in Green, McColl and
 * Bader, "GPU Merge Path: A GPU Merging Algorithm", 2012. */
#ifndef GPCL_NEIGHBOURS_SORT_KERNELS_H
#define GPCL_NEIGHBOURS_SORT_KERNELS_H

#include "backend/kernel.h"
#include "neighbours/point.h"

#define GPCL_NEIGHBOURS_SORT_KERNELS(X)                                                            \
  X(gather_tree_point, 4)                                                                          \
  X(morton_merge, 2)
GPCL_NEIGHBOURS_SORT_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_gather_tree_point_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL const uint32_t *entries; /* NULL: 0, 1, 2, ... */
  GPCL_GLOBAL uint8_t *tree_points;
  gpcl_layout layout;
  uint32_t count;
} gpcl_gather_tree_point_args;

GPCL_RULE void gpcl_copy_tree_point(uint32_t i, const gpcl_gather_tree_point_args *args,
                                    bool is_double) {
  const uint32_t entry = args->entries ? args->entries[i] : i;
  const gpcl_tree_point point =
      gpcl_read_tree_point(args->points, args->markers, &args->layout, entry, is_double);
  gpcl_store_tree_point(args->tree_points, i, &point, is_double);
}

GPCL_RULE void gpcl_gather_tree_point(uint32_t i, const gpcl_gather_tree_point_args *args) {
  if (gpcl_has_doubles(&args->layout))
    gpcl_copy_tree_point(i, args, true);
  else
    gpcl_copy_tree_point(i, args, false);
}

typedef struct gpcl_morton_merge_args {
  GPCL_GLOBAL const uint8_t *from;
  GPCL_GLOBAL uint8_t *to;
  uint32_t count;
  uint32_t run;      /* the length of the sorted runs in `from`; a power of two */
  uint32_t per_item; /* the points that one item writes; a power of two */
  uint32_t is_double;
} gpcl_morton_merge_args;

GPCL_RULE bool gpcl_right_goes_first(GPCL_GLOBAL const uint8_t *tree_points, uint32_t right,
                                     uint32_t left, bool is_double) {
  const gpcl_tree_point of_right = gpcl_load_tree_point(tree_points, right, is_double);
  const gpcl_tree_point of_left = gpcl_load_tree_point(tree_points, left, is_double);
  return gpcl_morton_precedes(&of_right, &of_left, is_double);
}

/* Where the merge of two adjacent runs stands just before it writes a given slot. */
typedef struct gpcl_merge_path {
  uint32_t middle;   /* the end of the left run */
  uint32_t last;     /* the end of the right run */
  uint32_t diagonal; /* the sum of its offsets in the two runs */
  uint32_t left;     /* its offset in the left run lies in [left, most] */
  uint32_t most;
} gpcl_merge_path;

/* For the pair of runs that contains slot `member`. A search must then narrow [left, most] to one
 * offset. */
GPCL_RULE gpcl_merge_path gpcl_begin_merge_path(const gpcl_morton_merge_args *args, uint32_t member,
                                                uint32_t slot) {
  const uint32_t first = member & ~(2 * args->run - 1);
  gpcl_merge_path path;
  path.middle = GPCL_MIN(first + args->run, args->count);
  path.last = GPCL_MIN(path.middle + args->run, args->count);
  path.diagonal = slot + path.middle;
  path.left = path.diagonal > path.last + first ? path.diagonal - path.last : first;
  path.most = GPCL_MIN(slot, path.middle);
  return path;
}

/* Writes slots [begin, end), which lie within one pair of runs. A binary search finds how much of
 * each run goes before them. */
GPCL_RULE void gpcl_merge_piece(const gpcl_morton_merge_args *args, uint32_t begin, uint32_t end,
                                bool is_double) {
  gpcl_merge_path path = gpcl_begin_merge_path(args, begin, begin);
  while (path.left < path.most) {
    const uint32_t tried = (path.left + path.most) / 2;
    if (gpcl_right_goes_first(args->from, path.diagonal - tried - 1, tried, is_double))
      path.most = tried;
    else
      path.left = tried + 1;
  }
  for (uint32_t slot = begin, left = path.left, right = path.diagonal - left; slot < end; slot++) {
    const bool takes_right =
        left == path.middle ||
        (right < path.last && gpcl_right_goes_first(args->from, right, left, is_double));
    const gpcl_tree_point point =
        gpcl_load_tree_point(args->from, takes_right ? right : left, is_double);
    gpcl_store_tree_point(args->to, slot, &point, is_double);
    right += takes_right;
    left += !takes_right;
  }
}

GPCL_RULE void gpcl_morton_merge(uint32_t i, const gpcl_morton_merge_args *args) {
  const uint32_t end = GPCL_MIN((i + 1) * args->per_item, args->count);
  const uint32_t piece = GPCL_MIN(args->per_item, 2 * args->run);
  for (uint32_t begin = i * args->per_item; begin < end; begin += piece) {
    if (args->is_double)
      gpcl_merge_piece(args, begin, GPCL_MIN(begin + piece, end), true);
    else
      gpcl_merge_piece(args, begin, GPCL_MIN(begin + piece, end), false);
  }
}

#endif
