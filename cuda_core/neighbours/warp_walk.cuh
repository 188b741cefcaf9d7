/* The walk of walk.h, by a warp: each lane looks after one box of each open group. */
#ifndef GPCL_NEIGHBOURS_WARP_WALK_CUH
#define GPCL_NEIGHBOURS_WARP_WALK_CUH

#include "neighbours/search_kernels.h"
#include "neighbours/warp_best.cuh"

#define GPCL_SPENT_KEY (~(uint64_t)0)

typedef struct gpcl_warp_walk {
  gpcl_walk_place at;
  uint64_t key; /* of this lane's box in the present group; GPCL_SPENT_KEY once it is dealt with */
} gpcl_warp_walk;

/* Where this thread's key waits while the walk is below `level`. */
GPCL_RULE uint64_t *gpcl_waiting_key(uint32_t level) {
  __shared__ uint64_t keys[GPCL_MOST_TREE_LEVELS - 1][GPCL_SEARCH_THREADS];
  return &keys[level - 1][threadIdx.x];
}

/* As gpcl_home_of(). */
GPCL_RULE uint32_t gpcl_warp_home(uint32_t i, const gpcl_search_args *args,
                                  const gpcl_spot *query) {
  if (!args->queries)
    return (args->first + i) / GPCL_FAN;
  const uint32_t given =
      args->homes ? __shfl_sync(GPCL_WHOLE_WARP, args->homes[args->first + i], 0) : GPCL_NONE;
  if (given != GPCL_NONE)
    return given;
  const gpcl_tree tree = gpcl_searched_tree(args);
  uint32_t home = 0;
  for (uint32_t level = tree.shape.levels; level-- > 0;) {
    const uint8_t *group = gpcl_group_at(&tree, level, home, false);
    const uint32_t gap = (uint32_t)gpcl_to_box(query, group, GPCL_LANE, false, false);
    const uint32_t far = (uint32_t)gpcl_to_box(query, group, GPCL_LANE, true, false);
    const bool is_nearest = gap == gpcl_warp_min(gap) && far < GPCL_FLOAT_INFINITY;
    /* The lane takes the place of the lowest bits, which hardly matter to a guess. */
    const uint32_t vote = is_nearest ? far / GPCL_FAN * GPCL_FAN + GPCL_LANE : GPCL_FLOAT_INFINITY;
    home = home * GPCL_FAN + gpcl_warp_min(vote) % GPCL_FAN;
  }
  return home;
}

/* The key of this lane's box in the group around the walk's node. */
GPCL_RULE uint64_t gpcl_box_key(const gpcl_walk_place *at, const gpcl_tree *tree,
                                const gpcl_spot *query, bool named) {
  const uint8_t *group = gpcl_group_around(at, tree, false);
  const uint32_t earliest = gpcl_group_word(group, GPCL_EARLIEST_ROW, GPCL_LANE, false);
  const uint64_t gap = gpcl_to_box(query, group, GPCL_LANE, false, false);
  return earliest == GPCL_NONE ? GPCL_SPENT_KEY : gpcl_make_key(gap, earliest, named);
}

GPCL_RULE bool gpcl_warp_take_node(gpcl_warp_walk *walk, uint64_t bar, bool named) {
  const uint32_t gap = (uint32_t)(named ? walk->key >> 32 : walk->key);
  const uint32_t least = gpcl_warp_min(gap);
  uint32_t earliest = 0;
  if (named)
    earliest = gpcl_warp_min(gap == least ? (uint32_t)walk->key : GPCL_NONE);
  const uint64_t first = gpcl_make_key(least, earliest, named);
  if (!gpcl_key_below(first, bar, named))
    return false;
  const uint32_t lanes = __ballot_sync(GPCL_WHOLE_WARP, !gpcl_key_below(first, walk->key, named));
  const uint32_t lane = GPCL_WARP - 1 - __clz((int)lanes);
  walk->key = GPCL_LANE == lane ? GPCL_SPENT_KEY : walk->key;
  walk->at.node = (walk->at.node & ~(GPCL_FAN - 1)) + lane;
  return true;
}

/* Moves to the next leaf whose box is below `bar`; false at the end of the walk. If `held` is not
 * NULL, boxes wholly below the bar are passed over, and their points added to a lane's `*held`. */
GPCL_RULE bool gpcl_warp_next_leaf(gpcl_warp_walk *walk, const gpcl_tree *tree,
                                   const gpcl_spot *query, uint64_t bar, uint32_t *held,
                                   bool named) {
  gpcl_walk_place *at = &walk->at;
  for (;;) {
    bool climbs = at->top == GPCL_NONE;
    if (!climbs && gpcl_warp_take_node(walk, bar, named)) {
      if (at->level == 0)
        return true;
      *gpcl_waiting_key(at->level--) = walk->key;
      at->node *= GPCL_FAN;
    } else if (!climbs && at->level < at->top) {
      walk->key = *gpcl_waiting_key(++at->level);
      at->node /= GPCL_FAN;
      continue;
    } else if (!(climbs = gpcl_climb(at, tree))) {
      return false;
    }
    walk->key = gpcl_box_key(at, tree, query, named);
    if (climbs && GPCL_LANE == at->node % GPCL_FAN)
      walk->key = GPCL_SPENT_KEY;
    const uint8_t *group = gpcl_group_around(at, tree, false);
    if (held && walk->key != GPCL_SPENT_KEY &&
        gpcl_key_below(gpcl_to_box(query, group, GPCL_LANE, true, false), bar, false)) {
      *held += gpcl_group_word(group, GPCL_HELD_ROW, GPCL_LANE, false);
      walk->key = GPCL_SPENT_KEY;
    }
  }
}

#endif
