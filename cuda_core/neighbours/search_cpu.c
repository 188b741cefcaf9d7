/* The k nearest among floats, with a short list that takes a newcomer without a branch. Shifting a
 * sorted list costs a mispredicted branch each time, which is half the time of a search. */
#include "backend/cpu/lanes.h"

/* A rank, read as the bits of a double, orders as it does. The bias keeps it clear of denormals,
 * which the host program may have told the processor to treat as zero. */
#define RANK_BIAS ((uint64_t)1 << GPCL_DOUBLE_FRACTION_BITS)

typedef double rank_pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

/* Lane 0 of the pairs holds the first half of the list, and lane 1 the second. */
typedef struct paired_list {
  rank_pair pairs[GPCL_SHORT_LIST / 2];
  uint32_t half;
} paired_list;

static inline rank_pair lesser(rank_pair a, rank_pair b) {
#if defined(__SSE2__)
  return _mm_min_pd(a, b); /* NOLINT(portability-simd-intrinsics) */
#else
  return (rank_pair)(((a < b) & (pair_mask)a) | (~(a < b) & (pair_mask)b));
#endif
}

static inline rank_pair greater(rank_pair a, rank_pair b) {
#if defined(__SSE2__)
  return _mm_max_pd(a, b); /* NOLINT(portability-simd-intrinsics) */
#else
  return (rank_pair)(((a > b) & (pair_mask)a) | (~(a > b) & (pair_mask)b));
#endif
}

static inline rank_pair twice(uint64_t rank) {
  const double biased = gpcl_as_double(rank + RANK_BIAS);
  return (rank_pair){biased, biased};
}

static inline gpcl_neighbour listed(const paired_list *list, uint32_t place) {
  const bool is_late = place >= list->half;
  const double biased = list->pairs[place - is_late * list->half][is_late];
  return (gpcl_neighbour){gpcl_double_bits(biased) - RANK_BIAS, 0};
}

/* Each place keeps its rank, or takes the newcomer or the rank before it. */
static inline void insert(paired_list *list, uint64_t rank) {
  const rank_pair newcomer = twice(rank);
  const uint32_t half = list->half;
  rank_pair before = {0, list->pairs[half - 1][0]};
  GPCL_UNROLL
  for (uint32_t i = 0; i < half; i++) {
    const rank_pair here = list->pairs[i];
    list->pairs[i] = lesser(here, greater(before, newcomer));
    before = here;
  }
}

/* Fills `best`, whose `k` is set, with neighbours within `reach`. */
static void find_within(const gpcl_tree *tree, const gpcl_spot *query, uint32_t home,
                        uint64_t reach, gpcl_best *best) {
  const gpcl_neighbour spare = gpcl_make_neighbour(reach, GPCL_NONE, false);
  paired_list list;
  list.half = GPCL_DIVIDE_UP(best->k, 2);
  for (uint32_t i = 0; i < list.half; i++)
    list.pairs[i] = twice(spare.rank);
  gpcl_neighbour bar = spare;
  gpcl_walk walk;
  walk.at = gpcl_at_home(home);
  do {
    if (walk.at.level > 0)
      continue;
    const uint8_t *leaf = gpcl_leaf_at(tree, walk.at.node, false);
    gpcl_distance_row row;
    gpcl_measure_row(query, leaf, false, &row, false);
    for (uint32_t lanes = gpcl_lanes_within(&row, gpcl_distance_of(bar, false), false); lanes;
         lanes &= lanes - 1) {
      const uint32_t lane = gpcl_lowest_lane(lanes), entry = gpcl_leaf_entry(leaf, lane, false);
      insert(&list, gpcl_make_neighbour(row.narrow[lane], entry, false).rank);
    }
    bar = listed(&list, best->k - 1);
  } while (gpcl_walk_on(&walk, tree, query, bar, walk.at.level > 0, false));
  best->found = 0;
  for (uint32_t place = 0; place < best->k; place++) {
    gpcl_set_listed(best, place, listed(&list, place), false);
    best->found += best->ranks[place] != spare.rank;
  }
}

/* The last query's neighbours lie within this reach of the next, but for rounding. */
static uint64_t guess_reach(const gpcl_spot *query, const gpcl_spot *last, uint64_t last_reach) {
  float step[3];
  for (int axis = 0; axis < 3; axis++)
    step[axis] = gpcl_as_float(query->bits[axis]) - gpcl_as_float(last->bits[axis]);
  const float radius =
      sqrtf(gpcl_as_float(last_reach)) + sqrtf(gpcl_as_float(gpcl_squared_length_floats(step)));
  return gpcl_float_bits(radius * radius * 1.001f);
}

uint32_t gpcl_cpu_find_nearest(const void *argument, uint32_t begin, uint32_t end) {
  const gpcl_search_args args = *(const gpcl_search_args *)argument;
  const gpcl_tree tree = gpcl_searched_tree(&args);
  gpcl_spot last = {{0, 0, 0}, 0};
  uint64_t last_reach = GPCL_FLOAT_INFINITY;
  for (uint32_t i = begin; i < end; i++) {
    const gpcl_spot query = gpcl_query_of(i, &args, false);
    gpcl_best best;
    best.k = gpcl_row_length(&args, query.entry);
    if (best.k == 0 || best.k > GPCL_SHORT_LIST || !gpcl_is_present(&query, false)) {
      gpcl_find_nearest(i, &args);
      continue;
    }
    const uint32_t home = gpcl_home_of(i, &args, &query, false);
    const uint64_t guess = args.begin ? args.reach : guess_reach(&query, &last, last_reach);
    find_within(&tree, &query, home, GPCL_MIN(guess, args.reach), &best);
    if (best.found < best.k && guess < args.reach)
      find_within(&tree, &query, home, args.reach, &best);
    gpcl_report_best(&args, query.entry, gpcl_row_start(i, &args, query.entry), &best, false);
    last = query;
    last_reach = best.ranks[best.k - 1] >> 32;
  }
  return end;
}
