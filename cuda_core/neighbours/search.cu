/* Searches by one warp for each query. Bound by instruction issue: the tree stays in cache. */
#include "neighbours/warp_walk.cuh"

GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_count_within(const gpcl_search_args args) {
  const uint32_t i = gpcl_warp_item();
  if (i >= args.items)
    return;
  const gpcl_tree tree = gpcl_searched_tree(&args);
  const gpcl_spot query = gpcl_query_of(i, &args, false);
  const uint32_t bar = (uint32_t)args.reach + 1;
  gpcl_warp_walk walk = {gpcl_at_home(gpcl_warp_home(i, &args, &query)), 0};
  uint32_t of_lane = 0;
  for (bool goes_on = __all_sync(GPCL_WHOLE_WARP, gpcl_is_present(&query, false)); goes_on;) {
    const uint8_t *leaf = gpcl_leaf_at(&tree, walk.at.node, false);
    of_lane += gpcl_key_below(gpcl_to_point(&query, leaf, GPCL_LANE, false), bar, false);
    goes_on = gpcl_warp_sum(of_lane) < args.k &&
              gpcl_warp_next_leaf(&walk, &tree, &query, bar, &of_lane, false);
  }
  const uint32_t count = gpcl_warp_sum(of_lane);
  if (GPCL_LANE == 0)
    args.counts[query.entry] = min(count, args.k);
}

/* Fills the last `wanted` places of `keys` with the least keys in [floor, ceiling), and then with
 * `ceiling`. Zeros go before them, so that the bar is always in the same place. */
GPCL_RULE void gpcl_find_keys(const gpcl_tree *tree, const gpcl_spot *query, uint32_t home,
                              uint64_t floor, uint64_t ceiling, uint32_t wanted, uint64_t *keys,
                              int rows, bool named) {
  GPCL_UNROLL
  for (int row = 0; row < rows; row++)
    keys[row] = (rows - row) * GPCL_WARP - GPCL_LANE > wanted ? 0 : ceiling;
  gpcl_warp_walk walk = {gpcl_at_home(home), 0};
  uint64_t bar = ceiling;
  bool goes_on = __all_sync(GPCL_WHOLE_WARP, gpcl_is_present(query, false) && floor < ceiling);
  while (goes_on) {
    const uint8_t *leaf = gpcl_leaf_at(tree, walk.at.node, false);
    const uint64_t key = gpcl_make_key(gpcl_to_point(query, leaf, GPCL_LANE, false),
                                       gpcl_leaf_entry(leaf, GPCL_LANE, false), named);
    bar = gpcl_offer_keys(keys, rows, key < floor ? GPCL_SPENT_KEY : key, bar, named);
    goes_on = gpcl_warp_next_leaf(&walk, tree, query, bar, NULL, named);
  }
}

/* Adds the roots of these `lanes`, which are side by side, in order. The root of 0 adds nothing and
 * takes a slow path, so 1 stands in for it. */
GPCL_RULE double gpcl_add_roots(double sum, uint32_t distance, uint32_t lanes) {
  lanes &= __ballot_sync(GPCL_WHOLE_WARP, distance != 0);
  const double root = gpcl_root_of(lanes >> GPCL_LANE & 1 ? distance : gpcl_float_bits(1), false);
  const int end = (int)GPCL_WARP - __clz((int)lanes);
  for (int lane = end - __popc(lanes); lane < end; lane++)
    sum += __shfl_sync(GPCL_WHOLE_WARP, root, lane);
  return sum;
}

/* The longest named list serves any k: each round finds the neighbours after those of the last. */
GPCL_RULE void gpcl_warp_list_nearest(const gpcl_search_args *args, int rows, bool named) {
  const uint32_t i = gpcl_warp_item(), room = rows * GPCL_WARP;
  if (i >= args->items)
    return;
  const gpcl_tree tree = gpcl_searched_tree(args);
  const gpcl_spot query = gpcl_query_of(i, args, false);
  const uint32_t home = gpcl_warp_home(i, args, &query);
  const uint32_t k = __shfl_sync(GPCL_WHOLE_WARP, gpcl_row_length(args, query.entry), 0);
  const uint64_t ceiling = gpcl_make_key(args->reach + 1, 0, named);
  uint64_t floor = 0;
  uint32_t found = 0;
  double sum = 0;
  for (uint32_t done = 0; done < k; done += room) {
    const uint32_t wanted = min(k - done, room);
    uint64_t keys[GPCL_MOST_KEY_ROWS];
    gpcl_find_keys(&tree, &query, home, floor, ceiling, wanted, keys, rows, named);
    GPCL_UNROLL
    for (int row = 0; row < rows; row++) {
      const uint32_t place = row * GPCL_WARP + GPCL_LANE - (room - wanted);
      const uint32_t distance = (uint32_t)(named ? keys[row] >> 32 : keys[row]);
      const bool is_found = place < wanted && keys[row] != ceiling;
      const uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, is_found);
      found += __popc(lanes);
      if (!named || args->means)
        sum = gpcl_add_roots(sum, distance, lanes);
      else if (place < wanted)
        gpcl_write_neighbour(args, gpcl_row_start(i, args, query.entry) + done + place, distance,
                             is_found ? (uint32_t)keys[row] : GPCL_NONE, false);
    }
    if (!named || rows < GPCL_MOST_KEY_ROWS)
      break;
    floor = GPCL_SHUFFLE_KEY(__shfl_sync, keys[rows - 1], GPCL_WARP - 1, true) + 1;
  }
  if (GPCL_LANE == 0 && args->counts)
    args->counts[query.entry] = found;
  if (GPCL_LANE == 0 && args->means)
    args->means[query.entry] = gpcl_mean_of_others(sum, found);
}

#define GPCL_WARP_SEARCHES(room)                                                                   \
  GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_nearest_##room(const gpcl_search_args args) {               \
    gpcl_warp_list_nearest(&args, room / GPCL_WARP, true);                                         \
  }                                                                                                \
  GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_mean_distance_##room(const gpcl_search_args args) {         \
    gpcl_warp_list_nearest(&args, room / GPCL_WARP, false);                                        \
  }

GPCL_WARP_SEARCHES(32)
GPCL_WARP_SEARCHES(64)
GPCL_WARP_SEARCHES(128)
