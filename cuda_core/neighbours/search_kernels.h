/* Searches by one thread for each query. */
#ifndef GPCL_NEIGHBOURS_SEARCH_KERNELS_H
#define GPCL_NEIGHBOURS_SEARCH_KERNELS_H

#include "backend/kernel.h"
#include "neighbours/walk.h"

#define GPCL_NEIGHBOURS_SEARCH_KERNELS(X)                                                          \
  X(start_equal_row, 1)                                                                            \
  X(count_within, 8)                                                                               \
  X(count_within_wide, 8)                                                                          \
  X(find_nearest, 8)                                                                               \
  X(find_nearest_wide, 8)
GPCL_NEIGHBOURS_SEARCH_KERNELS(GPCL_DECLARE_KERNEL)

/* Results are indexed by the query's entry. Unwanted ones are NULL. */
typedef struct gpcl_search_args {
  GPCL_GLOBAL const uint8_t *tree;
  GPCL_GLOBAL const uint8_t *queries; /* NULL: the tree's own spots, in its order */
  GPCL_GLOBAL const uint32_t *begin;  /* of each row, and the end of the last. NULL: rows of `k` */
  GPCL_GLOBAL uint32_t *entries;      /* rows; a long list needs both these */
  GPCL_GLOBAL uint8_t *distances;
  GPCL_GLOBAL uint32_t *counts;
  /* The mean distance to all neighbours but the first; NaN for a query that is absent. With it,
   * rows are only scratch, one for each item. */
  GPCL_GLOBAL float *means;
  GPCL_GLOBAL const uint32_t *homes; /* NULL, or for each query a leaf near it or GPCL_NONE */
  uint64_t reach;                    /* the bits of the largest squared distance that counts */
  gpcl_tree_shape shape;
  gpcl_layout layout; /* of `queries` */
  uint32_t k;         /* the most neighbours to find or count */
  uint32_t first;     /* the query of item 0 */
  uint32_t items;
} gpcl_search_args, gpcl_count_within_args, gpcl_count_within_wide_args, gpcl_find_nearest_args,
    gpcl_find_nearest_wide_args;

GPCL_RULE gpcl_tree gpcl_searched_tree(const gpcl_search_args *args) {
  const gpcl_tree tree = {args->tree, args->shape};
  return tree;
}

GPCL_RULE gpcl_spot gpcl_query_of(uint32_t i, const gpcl_search_args *args, bool wide) {
  const gpcl_tree tree = gpcl_searched_tree(args);
  return args->queries ? gpcl_read_spot(args->queries, 0, &args->layout, args->first + i, wide)
                       : gpcl_tree_spot(&tree, args->first + i, wide);
}

GPCL_RULE uint32_t gpcl_home_of(uint32_t i, const gpcl_search_args *args, const gpcl_spot *query,
                                bool wide) {
  const gpcl_tree tree = gpcl_searched_tree(args);
  if (!args->queries)
    return (args->first + i) / GPCL_FAN;
  if (args->homes && args->homes[args->first + i] != GPCL_NONE)
    return args->homes[args->first + i];
  return gpcl_is_present(query, wide) ? gpcl_find_home(&tree, query, wide) : 0;
}

GPCL_RULE uint32_t gpcl_row_length(const gpcl_search_args *args, uint32_t entry) {
  return args->begin ? args->begin[entry + 1] - args->begin[entry] : args->k;
}

GPCL_RULE uint64_t gpcl_row_start(uint32_t i, const gpcl_search_args *args, uint32_t entry) {
  return args->begin ? args->begin[entry] : (uint64_t)(args->means ? i : entry) * args->k;
}

/* Writes a place of the rows; GPCL_NONE for `entry` makes it a spare one. */
GPCL_RULE void gpcl_write_neighbour(const gpcl_search_args *args, uint64_t place, uint64_t distance,
                                    uint32_t entry, bool wide) {
  if (args->entries)
    args->entries[place] = entry;
  if (args->distances)
    gpcl_set_real(args->distances, place,
                  entry == GPCL_NONE ? gpcl_infinity(gpcl_real_size(wide)) : distance, wide);
}

#if GPCL_HAS_DOUBLE
/* As PCL: roots in double, added nearest first, and the mean rounded to float. */
GPCL_RULE double gpcl_root_of(uint64_t distance, bool wide) {
  return sqrt(wide ? gpcl_as_double(distance) : (double)gpcl_as_float(distance));
}

GPCL_RULE float gpcl_mean_of_others(double sum, uint32_t found) {
  return found ? (float)(sum / GPCL_MAX(found - 1, 1u)) : gpcl_as_float(GPCL_FLOAT_NAN);
}
#endif

GPCL_RULE uint32_t gpcl_count_lanes(uint32_t lanes) {
  lanes -= lanes >> 1 & 0x55555555u;
  lanes = (lanes & 0x33333333u) + (lanes >> 2 & 0x33333333u);
  return ((lanes + (lanes >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
}

/* A box that lies wholly within reach is counted unopened. */
GPCL_RULE void gpcl_count_near(uint32_t i, const gpcl_search_args *args, bool wide) {
  const gpcl_tree tree = gpcl_searched_tree(args);
  const gpcl_spot query = gpcl_query_of(i, args, wide);
  const gpcl_neighbour bar = gpcl_make_neighbour(args->reach, GPCL_NONE, wide);
  uint32_t count = 0;
  gpcl_walk walk;
  walk.at = gpcl_at_home(gpcl_home_of(i, args, &query, wide));
  for (bool goes_on = gpcl_is_present(&query, wide); goes_on;) {
    GPCL_GLOBAL const uint8_t *group = gpcl_group_around(&walk.at, &tree, wide);
    const uint32_t lane = walk.at.node % GPCL_FAN;
    const bool whole =
        gpcl_is_within(gpcl_to_box(&query, group, lane, true, wide), args->reach, wide);
    if (whole) {
      count += gpcl_group_word(group, GPCL_HELD_ROW, lane, wide);
    } else if (walk.at.level == 0) {
      gpcl_distance_row row;
      gpcl_measure_row(&query, gpcl_leaf_at(&tree, walk.at.node, wide), false, &row, wide);
      count += gpcl_count_lanes(gpcl_lanes_within(&row, args->reach, wide));
    }
    goes_on = count < args->k &&
              gpcl_walk_on(&walk, &tree, &query, bar, !whole && walk.at.level > 0, wide);
  }
  args->counts[query.entry] = GPCL_MIN(count, args->k);
}

GPCL_RULE void gpcl_offer_leaf(gpcl_best *best, const gpcl_spot *query,
                               GPCL_GLOBAL const uint8_t *leaf, bool wide) {
  gpcl_distance_row row;
  gpcl_measure_row(query, leaf, false, &row, wide);
  for (uint32_t lanes = gpcl_lanes_within(&row, gpcl_distance_of(best->bar, wide), wide); lanes;
       lanes &= lanes - 1) {
    const uint32_t lane = gpcl_lowest_lane(lanes), entry = gpcl_leaf_entry(leaf, lane, wide);
    gpcl_offer(best, gpcl_make_neighbour(gpcl_distance_in(&row, lane, wide), entry, wide), wide);
  }
}

GPCL_RULE void gpcl_report_best(const gpcl_search_args *args, uint32_t entry, uint64_t start,
                                const gpcl_best *best, bool wide) {
  if (args->counts)
    args->counts[entry] = best->found;
#if GPCL_HAS_DOUBLE
  if (args->means) {
    double sum = 0;
    for (uint32_t place = 0; place < best->found; place++)
      sum += gpcl_root_of(gpcl_distance_of(gpcl_nth_best(best, place, wide), wide), wide);
    args->means[entry] = gpcl_mean_of_others(sum, best->found);
    return;
  }
#endif
  for (uint32_t place = 0; place < best->found; place++) {
    const gpcl_neighbour neighbour = gpcl_nth_best(best, place, wide);
    gpcl_write_neighbour(args, start + place, gpcl_distance_of(neighbour, wide),
                         gpcl_entry_of(neighbour, wide), wide);
  }
  for (uint32_t place = best->found; place < best->k; place++)
    gpcl_write_neighbour(args, start + place, 0, GPCL_NONE, wide);
}

GPCL_RULE void gpcl_list_nearest(uint32_t i, const gpcl_search_args *args, bool wide) {
  const gpcl_tree tree = gpcl_searched_tree(args);
  const gpcl_spot query = gpcl_query_of(i, args, wide);
  const uint64_t start = gpcl_row_start(i, args, query.entry);
  gpcl_best best;
  best.k = gpcl_row_length(args, query.entry);
  best.found = 0;
  best.bar = gpcl_make_neighbour(args->reach, GPCL_NONE, wide);
  best.entries = best.k > GPCL_SHORT_LIST ? args->entries + start : 0;
  best.distances = best.k > GPCL_SHORT_LIST ? args->distances + start * gpcl_real_size(wide) : 0;
  gpcl_walk walk;
  walk.at = gpcl_at_home(gpcl_home_of(i, args, &query, wide));
  for (bool goes_on = best.k > 0 && gpcl_is_present(&query, wide); goes_on;) {
    if (walk.at.level == 0)
      gpcl_offer_leaf(&best, &query, gpcl_leaf_at(&tree, walk.at.node, wide), wide);
    goes_on = gpcl_walk_on(&walk, &tree, &query, best.bar, walk.at.level > 0, wide);
  }
  gpcl_sort_best(&best, wide);
  gpcl_report_best(args, query.entry, start, &best, wide);
}

/* Each width has its own kernel, so that floats do not pay for the registers of doubles. */
GPCL_RULE void gpcl_count_within(uint32_t i, const gpcl_search_args *args) {
  gpcl_count_near(i, args, false);
}

GPCL_RULE void gpcl_count_within_wide(uint32_t i, const gpcl_search_args *args) {
  gpcl_count_near(i, args, true);
}

GPCL_RULE void gpcl_find_nearest(uint32_t i, const gpcl_search_args *args) {
  gpcl_list_nearest(i, args, false);
}

GPCL_RULE void gpcl_find_nearest_wide(uint32_t i, const gpcl_search_args *args) {
  gpcl_list_nearest(i, args, true);
}

typedef struct gpcl_start_equal_row_args {
  GPCL_GLOBAL uint32_t *begin;
  uint32_t length;
} gpcl_start_equal_row_args;

GPCL_RULE void gpcl_start_equal_row(uint32_t row, const gpcl_start_equal_row_args *args) {
  args->begin[row] = row * args->length;
}

#endif
