/* One thread's way through the tree. It starts at the query's home leaf, where the best neighbours
 * mostly are, and climbs; at each level it searches the other nodes of the group, nearest first. */
#ifndef GPCL_NEIGHBOURS_WALK_H
#define GPCL_NEIGHBOURS_WALK_H

#include "neighbours/best.h"
#include "neighbours/distance.h"

/* Where a walk is: at a node, within the group of level `top` that lies above its home. */
typedef struct gpcl_walk_place {
  uint32_t level;
  uint32_t node;
  uint32_t top; /* GPCL_NONE while at home */
  uint32_t home;
} gpcl_walk_place;

typedef struct gpcl_walk {
  gpcl_distance_row gaps[GPCL_MOST_TREE_LEVELS]; /* to the boxes of each open group */
  uint32_t pending[GPCL_MOST_TREE_LEVELS];       /* their lanes that are still to be tried */
  gpcl_walk_place at;
} gpcl_walk;

/* A home for a query from outside: at each level the nearest box, and of those the tightest. An
 * empty box is infinitely far, and lane 0, which always exists, is the last resort. */
GPCL_RULE uint32_t gpcl_find_home(const gpcl_tree *tree, const gpcl_spot *query, bool wide) {
  uint32_t home = 0;
  for (uint32_t level = tree->shape.levels; level-- > 0;) {
    GPCL_GLOBAL const uint8_t *group = gpcl_group_at(tree, level, home, wide);
    gpcl_distance_row gaps;
    gpcl_measure_row(query, group, true, &gaps, wide);
    uint32_t nearest = 0;
    uint64_t tightest = gpcl_infinity(gpcl_real_size(wide));
    for (uint32_t lanes = gpcl_lanes_within(&gaps, gpcl_least_in(&gaps, wide), wide); lanes;
         lanes &= lanes - 1) {
      const uint32_t lane = gpcl_lowest_lane(lanes);
      const uint64_t far = gpcl_to_box(query, group, lane, true, wide);
      nearest = far < tightest ? lane : nearest;
      tightest = GPCL_MIN(far, tightest);
    }
    home = home * GPCL_FAN + nearest;
  }
  return home;
}

GPCL_RULE gpcl_walk_place gpcl_at_home(uint32_t home) {
  const gpcl_walk_place at = {0, home, GPCL_NONE, home};
  return at;
}

/* Moves to the node above the home at the next level. False at the end of the walk. */
GPCL_RULE bool gpcl_climb(gpcl_walk_place *at, const gpcl_tree *tree) {
  at->level = ++at->top;
  at->node = at->home >> GPCL_FAN_BITS * at->level;
  return at->level < tree->shape.levels;
}

GPCL_RULE GPCL_GLOBAL const uint8_t *gpcl_group_around(const gpcl_walk_place *at,
                                                       const gpcl_tree *tree, bool wide) {
  return gpcl_group_at(tree, at->level, at->node / GPCL_FAN, wide);
}

/* Takes the pending node of the present group that comes first, if it may hold a point that beats
 * `bar`. A box ranks by its earliest entry too, so that a heap of duplicates is left at once. */
GPCL_RULE bool gpcl_take_node(gpcl_walk *walk, const gpcl_tree *tree, gpcl_neighbour bar,
                              bool wide) {
  gpcl_walk_place *at = &walk->at;
  const gpcl_distance_row *gaps = &walk->gaps[at->level];
  GPCL_GLOBAL const uint8_t *group = gpcl_group_around(at, tree, wide);
  const uint32_t pending =
      walk->pending[at->level] & gpcl_lanes_within(gaps, gpcl_distance_of(bar, wide), wide);
  uint32_t taken = GPCL_NONE;
  for (uint32_t lanes = pending; lanes; lanes &= lanes - 1) {
    const uint32_t lane = gpcl_lowest_lane(lanes);
    const gpcl_neighbour box =
        gpcl_make_neighbour(gpcl_distance_in(gaps, lane, wide),
                            gpcl_group_word(group, GPCL_EARLIEST_ROW, lane, wide), wide);
    const bool nearer = gpcl_is_nearer(box, bar, wide);
    taken = nearer ? lane : taken;
    bar.rank = nearer ? box.rank : bar.rank;
    bar.tie = nearer ? box.tie : bar.tie;
  }
  if (taken == GPCL_NONE)
    return false;
  walk->pending[at->level] = pending & ~(1u << taken);
  at->node = (at->node & ~(GPCL_FAN - 1)) + taken;
  return true;
}

/* Moves to the next node worth a visit; with `enters`, first into the present one, which is then no
 * leaf. False at the end of the walk. */
GPCL_RULE bool gpcl_walk_on(gpcl_walk *walk, const gpcl_tree *tree, const gpcl_spot *query,
                            gpcl_neighbour bar, bool enters, bool wide) {
  gpcl_walk_place *at = &walk->at;
  bool climbs = at->top == GPCL_NONE;
  if (enters) {
    at->level--;
    at->node *= GPCL_FAN;
  }
  for (;; enters = false) {
    if (climbs && !gpcl_climb(at, tree))
      return false;
    if (climbs || enters) {
      gpcl_measure_row(query, gpcl_group_around(at, tree, wide), true, &walk->gaps[at->level],
                       wide);
      walk->pending[at->level] = climbs ? ~(1u << at->node % GPCL_FAN) : ~0u;
    }
    if (gpcl_take_node(walk, tree, bar, wide))
      return true;
    climbs = at->level == at->top;
    at->level++;
    at->node /= GPCL_FAN;
  }
}

#endif
