/* The traversal of walk.h, by a warp. Each lane tracks one box of each open branch. */
#ifndef GPCL_NEIGHBOURS_WARP_WALK_CUH
#define GPCL_NEIGHBOURS_WARP_WALK_CUH

#include "neighbours/search_kernels.h"
#include "neighbours/warp_best.cuh"

#define GPCL_NO_KEY (~(uint64_t)0)

typedef struct gpcl_warp_walk {
  gpcl_walk_position at;
  uint64_t key; /* of this lane's box in the current branch; GPCL_NO_KEY once visited */
} gpcl_warp_walk;

/* The traversal's stack: where this thread keeps its key of `level` while the walk is below
 * that. */
GPCL_RULE uint64_t *gpcl_stacked_key(uint32_t level) {
  __shared__ uint64_t keys[GPCL_MOST_TREE_LEVELS - 1][GPCL_SEARCH_THREADS];
  return &keys[level - 1][threadIdx.x];
}

/* As gpcl_start_leaf_of(). */
GPCL_RULE uint32_t gpcl_warp_start_leaf(uint32_t i, const gpcl_search_args *args,
                                        const gpcl_tree_point *query) {
  if (!args->queries)
    return (args->first + i) / GPCL_FANOUT;
  const uint32_t given = args->start_leaves
                             ? __shfl_sync(GPCL_WHOLE_WARP, args->start_leaves[args->first + i], 0)
                             : GPCL_NONE;
  if (given != GPCL_NONE)
    return given;
  const gpcl_tree tree = gpcl_searched_tree(args);
  uint32_t start_leaf = 0;
  for (uint32_t level = tree.shape.levels; level-- > 0;) {
    const uint8_t *branch = gpcl_branch_at(&tree, level, start_leaf, false);
    const uint32_t distance =
        (uint32_t)gpcl_distance_to_box(query, branch, GPCL_LANE, false, false);
    const uint32_t far = (uint32_t)gpcl_distance_to_box(query, branch, GPCL_LANE, true, false);
    const bool is_nearest = distance == gpcl_warp_min(distance) && far < GPCL_FLOAT_INFINITY;
    /* The lane number replaces the lowest bits of the distance, so that one minimum gives the lane.
     * Those bits hardly matter, since any start leaf gives the right result. */
    const uint32_t vote =
        is_nearest ? far / GPCL_FANOUT * GPCL_FANOUT + GPCL_LANE : GPCL_FLOAT_INFINITY;
    start_leaf = start_leaf * GPCL_FANOUT + gpcl_warp_min(vote) % GPCL_FANOUT;
  }
  return start_leaf;
}

/* The key of this lane's box in the current branch. */
GPCL_RULE uint64_t gpcl_box_key(const gpcl_walk_position *at, const gpcl_tree *tree,
                                const gpcl_tree_point *query, bool with_entry) {
  const uint8_t *branch = gpcl_current_branch(at, tree, false);
  const uint32_t min_entry = gpcl_branch_word(branch, GPCL_MIN_ENTRY_ROW, GPCL_LANE, false);
  const uint64_t distance = gpcl_distance_to_box(query, branch, GPCL_LANE, false, false);
  return min_entry == GPCL_NONE ? GPCL_NO_KEY : gpcl_make_key(distance, min_entry, with_entry);
}

GPCL_RULE bool gpcl_warp_take_node(gpcl_warp_walk *walk, uint64_t bound, bool with_entry) {
  const uint32_t distance = (uint32_t)(with_entry ? walk->key >> 32 : walk->key);
  const uint32_t least = gpcl_warp_min(distance);
  uint32_t min_entry = 0;
  if (with_entry)
    min_entry = gpcl_warp_min(distance == least ? (uint32_t)walk->key : GPCL_NONE);
  const uint64_t first = gpcl_make_key(least, min_entry, with_entry);
  if (!gpcl_key_below(first, bound, with_entry))
    return false;
  const uint32_t lanes =
      __ballot_sync(GPCL_WHOLE_WARP, !gpcl_key_below(first, walk->key, with_entry));
  const uint32_t lane = GPCL_WARP - 1 - __clz((int)lanes);
  walk->key = GPCL_LANE == lane ? GPCL_NO_KEY : walk->key;
  walk->at.node = (walk->at.node & ~(GPCL_FANOUT - 1)) + lane;
  return true;
}

/* Moves to the next leaf whose box is nearer than `bound`. False at the end of the walk. If
 * `point_count` is not NULL, a box wholly within the bound is not opened: its lane adds its points
 * to `*point_count`. */
GPCL_RULE bool gpcl_warp_next_leaf(gpcl_warp_walk *walk, const gpcl_tree *tree,
                                   const gpcl_tree_point *query, uint64_t bound,
                                   uint32_t *point_count, bool with_entry) {
  gpcl_walk_position *at = &walk->at;
  for (;;) {
    bool climbs = at->top == GPCL_NONE;
    if (!climbs && gpcl_warp_take_node(walk, bound, with_entry)) {
      if (at->level == 0)
        return true;
      *gpcl_stacked_key(at->level--) = walk->key;
      at->node *= GPCL_FANOUT;
    } else if (!climbs && at->level < at->top) {
      walk->key = *gpcl_stacked_key(++at->level);
      at->node /= GPCL_FANOUT;
      continue;
    } else if (!(climbs = gpcl_climb(at, tree))) {
      return false;
    }
    walk->key = gpcl_box_key(at, tree, query, with_entry);
    if (climbs && GPCL_LANE == at->node % GPCL_FANOUT)
      walk->key = GPCL_NO_KEY;
    const uint8_t *branch = gpcl_current_branch(at, tree, false);
    if (point_count && walk->key != GPCL_NO_KEY &&
        gpcl_key_below(gpcl_distance_to_box(query, branch, GPCL_LANE, true, false), bound, false)) {
      *point_count += gpcl_branch_word(branch, GPCL_POINT_COUNT_ROW, GPCL_LANE, false);
      walk->key = GPCL_NO_KEY;
    }
  }
}

#endif
