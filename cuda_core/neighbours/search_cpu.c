/* The k nearest among floats, with a short list that takes a newcomer without a branch. Shifting a
 * sorted list costs a mispredicted branch each time, which is half the time of a search. */
#include "backend/cpu/lanes.h"
#include "neighbours/cpu_kernels.h"
#include "neighbours/search_kernels.h"

/* A rank, read as the bits of a double, orders as it does. The bias keeps it clear of denormals,
 * which the host program may have told the processor to treat as zero. */
#define RANK_BIAS ((uint64_t)1 << GPCL_DOUBLE_FRACTION_BITS)

typedef double rank_pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

/* A list is `length` vectors. A `named` one holds two ranks in each; otherwise four distances,
 * which serve a mean. Lane 0 has the first `length` places, lane 1 the next, and so on. */

/* `a` where it is below `b`, or with `above` where it is above. */
GPCL_RULE gpcl_floats extreme(gpcl_floats a, gpcl_floats b, bool above, bool named) {
  if (!named)
    return above ? gpcl_higher(a, b) : gpcl_lower(a, b);
  const rank_pair of_a = (rank_pair)a, of_b = (rank_pair)b;
#if defined(__SSE2__)
  /* NOLINTNEXTLINE(portability-simd-intrinsics) */
  return (gpcl_floats)(above ? _mm_max_pd(of_a, of_b) : _mm_min_pd(of_a, of_b));
#else
  const pair_mask takes_a = above ? of_a > of_b : of_a < of_b;
  return (gpcl_floats)gpcl_choose((gpcl_ints)takes_a, (gpcl_ints)a, (gpcl_ints)b);
#endif
}

GPCL_RULE gpcl_floats in_every_lane(uint32_t distance, uint32_t entry, bool named) {
  const int64_t rank = (int64_t)(gpcl_make_neighbour(distance, entry, false).rank + RANK_BIAS);
  return named ? (gpcl_floats)(pair_mask){rank, rank}
               : (gpcl_floats)(gpcl_words){distance, distance, distance, distance};
}

GPCL_RULE uint64_t rank_in(const gpcl_floats *vector, uint32_t lane, bool named) {
  const uint8_t *bytes = (const uint8_t *)vector;
  return named ? gpcl_load(bytes + 8 * lane, 8) - RANK_BIAS : gpcl_load(bytes + 4 * lane, 4) << 32;
}

/* Each place keeps what it has, or takes the newcomer or what the place before it had. */
GPCL_RULE void insert(gpcl_floats *list, uint32_t length, gpcl_floats newcomer, bool named) {
  const gpcl_floats last = list[length - 1], zero = {0};
  gpcl_floats before =
      named ? GPCL_SHUFFLE(zero, last, 0, 1, 4, 5) : GPCL_SHUFFLE(zero, last, 0, 4, 5, 6);
  GPCL_UNROLL
  for (uint32_t i = 0; i < length; i++) {
    const gpcl_floats here = list[i];
    list[i] = extreme(extreme(before, newcomer, true, named), here, false, named);
    before = here;
  }
}

/* Fills `best`, whose `k` is set, with neighbours within `reach`. */
GPCL_RULE void find_within(const gpcl_tree *tree, const gpcl_spot *query, uint32_t home,
                           uint64_t reach, gpcl_best *best, bool named) {
  const uint32_t k = best->k, length = GPCL_DIVIDE_UP(k, named ? 2u : 4u);
  gpcl_floats list[GPCL_SHORT_LIST / 2];
  for (uint32_t i = 0; i < GPCL_MAX(length, 1u); i++)
    list[i] = in_every_lane((uint32_t)reach, GPCL_NONE, named);
  gpcl_neighbour bar = gpcl_make_neighbour(reach, GPCL_NONE, false);
  uint32_t offered = 0;
  gpcl_walk walk;
  walk.at = gpcl_at_home(home);
  do {
    if (walk.at.level > 0)
      continue;
    const uint8_t *leaf = gpcl_leaf_at(tree, walk.at.node, false);
    gpcl_distance_row row;
    gpcl_measure_row(query, leaf, false, &row, false);
    for (uint32_t lanes = gpcl_lanes_within(&row, gpcl_distance_of(bar, false), false); lanes;
         lanes &= lanes - 1, offered++) {
      const uint32_t lane = gpcl_lowest_lane(lanes), entry = gpcl_leaf_entry(leaf, lane, false);
      insert(list, length, in_every_lane(row.narrow[lane], entry, named), named);
    }
    if (offered >= k)
      bar.rank = rank_in(&list[(k - 1) % length], (k - 1) / length, named);
  } while (gpcl_walk_on(&walk, tree, query, bar, walk.at.level > 0, false));
  best->found = GPCL_MIN(offered, k);
  for (uint32_t place = 0, lane = 0; place < best->found; lane++)
    for (uint32_t i = 0; i < length && place < best->found; i++)
      best->ranks[place++] = rank_in(&list[i], lane, named);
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
    for (uint64_t reach = GPCL_MIN(guess, args.reach);; reach = args.reach) {
      if (args.means)
        find_within(&tree, &query, home, reach, &best, false);
      else
        find_within(&tree, &query, home, reach, &best, true);
      if (best.found == best.k || reach == args.reach)
        break;
    }
    gpcl_report_best(&args, query.entry, gpcl_row_start(i, &args, query.entry), &best, false);
    last = query;
    last_reach = best.found == best.k ? best.ranks[best.k - 1] >> 32 : args.reach;
  }
  return end;
}
