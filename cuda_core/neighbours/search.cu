/* Searches on CUDA, with one warp for each query. The tree stays in cache, so they are bound by
 * instruction issue. */
#include "neighbours/warp_walk.cuh"

GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_count_within(const gpcl_search_args args) {
  const uint32_t i = gpcl_warp_item();
  if (i >= args.items)
    return;
  const gpcl_tree tree = gpcl_searched_tree(&args);
  const gpcl_tree_point query = gpcl_query_of(i, &args, false);
  const uint32_t bound = (uint32_t)args.max_distance + 1;
  gpcl_warp_walk walk = {gpcl_begin_walk(gpcl_warp_start_leaf(i, &args, &query)), 0};
  uint32_t of_lane = 0;
  for (bool goes_on = __all_sync(GPCL_WHOLE_WARP, gpcl_tree_point_is_valid(&query, false));
       goes_on;) {
    const uint8_t *leaf = gpcl_leaf_at(&tree, walk.at.node, false);
    of_lane += gpcl_key_below(gpcl_distance_to_point(&query, leaf, GPCL_LANE, false), bound, false);
    goes_on = gpcl_warp_sum(of_lane) < args.k &&
              gpcl_warp_next_leaf(&walk, &tree, &query, bound, &of_lane, false);
  }
  const uint32_t count = gpcl_warp_sum(of_lane);
  if (GPCL_LANE == 0)
    args.counts[query.entry] = min(count, args.k);
}

/* Finds the `wanted` smallest keys in [floor, ceiling), and pads them with `ceiling` if there are
 * fewer. They fill the end of `keys`, after zeros, so that the bound is always the last lane of the
 * last row. */
GPCL_RULE void gpcl_find_keys(const gpcl_tree *tree, const gpcl_tree_point *query,
                              uint32_t start_leaf, uint64_t floor, uint64_t ceiling,
                              uint32_t wanted, uint64_t *keys, int rows, bool with_entry) {
  GPCL_UNROLL
  for (int row = 0; row < rows; row++)
    keys[row] = (rows - row) * GPCL_WARP - GPCL_LANE > wanted ? 0 : ceiling;
  gpcl_warp_walk walk = {gpcl_begin_walk(start_leaf), 0};
  uint64_t bound = ceiling;
  bool goes_on =
      __all_sync(GPCL_WHOLE_WARP, gpcl_tree_point_is_valid(query, false) && floor < ceiling);
  while (goes_on) {
    const uint8_t *leaf = gpcl_leaf_at(tree, walk.at.node, false);
    const uint64_t key = gpcl_make_key(gpcl_distance_to_point(query, leaf, GPCL_LANE, false),
                                       gpcl_leaf_entry(leaf, GPCL_LANE, false), with_entry);
    bound = gpcl_offer_keys(keys, rows, key < floor ? GPCL_NO_KEY : key, bound, with_entry);
    goes_on = gpcl_warp_next_leaf(&walk, tree, query, bound, NULL, with_entry);
  }
}

/* Adds the square roots of the distances in `lanes`, which are consecutive, in lane order. The root
 * of 0 adds nothing and takes a slow path, so unused lanes take the root of 1. */
GPCL_RULE double gpcl_add_roots(double sum, uint32_t distance, uint32_t lanes) {
  lanes &= __ballot_sync(GPCL_WHOLE_WARP, distance != 0);
  const double root = gpcl_root_of(lanes >> GPCL_LANE & 1 ? distance : gpcl_float_bits(1), false);
  const int end = (int)GPCL_WARP - __clz((int)lanes);
  for (int lane = end - __popc(lanes); lane < end; lane++)
    sum += __shfl_sync(GPCL_WHOLE_WARP, root, lane);
  return sum;
}

/* Finds a query's k nearest, or their mean distance. Each lane keeps `rows` candidates in
 * registers. With four rows and `with_entry` it serves any k, because each pass finds the next 128
 * neighbours. */
GPCL_RULE void gpcl_warp_list_nearest(const gpcl_search_args *args, int rows, bool with_entry) {
  const uint32_t i = gpcl_warp_item(), capacity = rows * GPCL_WARP;
  if (i >= args->items)
    return;
  const gpcl_tree tree = gpcl_searched_tree(args);
  const gpcl_tree_point query = gpcl_query_of(i, args, false);
  const uint32_t start_leaf = gpcl_warp_start_leaf(i, args, &query);
  const uint32_t k = __shfl_sync(GPCL_WHOLE_WARP, gpcl_row_length(args, query.entry), 0);
  const uint64_t ceiling = gpcl_make_key(args->max_distance + 1, 0, with_entry);
  uint64_t floor = 0;
  uint32_t found = 0;
  double sum = 0;
  for (uint32_t done = 0; done < k; done += capacity) {
    const uint32_t wanted = min(k - done, capacity);
    uint64_t keys[GPCL_MOST_KEY_ROWS];
    gpcl_find_keys(&tree, &query, start_leaf, floor, ceiling, wanted, keys, rows, with_entry);
    GPCL_UNROLL
    for (int row = 0; row < rows; row++) {
      const uint32_t slot = row * GPCL_WARP + GPCL_LANE - (capacity - wanted);
      const uint32_t distance = (uint32_t)(with_entry ? keys[row] >> 32 : keys[row]);
      const bool is_found = slot < wanted && keys[row] != ceiling;
      const uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, is_found);
      found += __popc(lanes);
      if (!with_entry || args->means)
        sum = gpcl_add_roots(sum, distance, lanes);
      else if (slot < wanted)
        gpcl_write_neighbour(args, gpcl_row_start(i, args, query.entry) + done + slot, distance,
                             is_found ? (uint32_t)keys[row] : GPCL_NONE, false);
    }
    if (!with_entry || rows < GPCL_MOST_KEY_ROWS)
      break;
    floor = GPCL_SHUFFLE_KEY(__shfl_sync, keys[rows - 1], GPCL_WARP - 1, true) + 1;
  }
  if (GPCL_LANE == 0 && args->counts)
    args->counts[query.entry] = found;
  if (GPCL_LANE == 0 && args->means)
    args->means[query.entry] = gpcl_mean_of_others(sum, found);
}

#define GPCL_WARP_SEARCHES(capacity)                                                               \
  GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_nearest_##capacity(const gpcl_search_args args) {           \
    gpcl_warp_list_nearest(&args, capacity / GPCL_WARP, true);                                     \
  }                                                                                                \
  GPCL_ENTRY(GPCL_SEARCH_THREADS) warp_mean_distance_##capacity(const gpcl_search_args args) {     \
    gpcl_warp_list_nearest(&args, capacity / GPCL_WARP, false);                                    \
  }

GPCL_WARP_SEARCHES(32)
GPCL_WARP_SEARCHES(64)
GPCL_WARP_SEARCHES(128)
