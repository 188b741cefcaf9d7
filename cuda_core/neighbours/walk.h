/* One thread's traversal of the tree, from the bottom up. It starts at a leaf near the query, which
 * tends to hold most of the nearest neighbours and so gives a tight bound early. It then climbs. At
 * each level it searches the siblings of the node that it came from, nearest first and depth first,
 * skipping every box beyond the bound. */
#ifndef GPCL_NEIGHBOURS_WALK_H
#define GPCL_NEIGHBOURS_WALK_H

#include "neighbours/best.h"
#include "neighbours/distance.h"

/* The walk is at `node` of `level`. It has climbed as far as level `top` above its start leaf. */
typedef struct gpcl_walk_position {
  uint32_t level;
  uint32_t node;
  uint32_t top; /* GPCL_NONE until it first leaves the start leaf */
  uint32_t start_leaf;
} gpcl_walk_position;

typedef struct gpcl_walk {
  gpcl_distance_row distances[GPCL_MOST_TREE_LEVELS]; /* to the open branch's boxes, by level */
  uint32_t pending[GPCL_MOST_TREE_LEVELS];            /* a bit for each box not yet visited */
  gpcl_walk_position at;
} gpcl_walk;

/* Picks a start leaf for a query that is not one of the tree's points. At each level it takes the
 * nearest box, and among equals the one whose farthest corner is nearest. Empty boxes are
 * infinitely far away; if all are, it takes lane 0, which always exists. */
GPCL_RULE uint32_t gpcl_find_start_leaf(const gpcl_tree *tree, const gpcl_tree_point *query,
                                        bool is_double) {
  uint32_t start_leaf = 0;
  for (uint32_t level = tree->shape.levels; level-- > 0;) {
    GPCL_GLOBAL const uint8_t *branch = gpcl_branch_at(tree, level, start_leaf, is_double);
    gpcl_distance_row distances;
    gpcl_distances_to_members(query, branch, true, &distances, is_double);
    uint32_t nearest = 0;
    uint64_t tightest = gpcl_infinity(gpcl_real_size(is_double));
    for (uint32_t lanes =
             gpcl_lanes_within(&distances, gpcl_least_in(&distances, is_double), is_double);
         lanes; lanes &= lanes - 1) {
      const uint32_t lane = gpcl_lowest_lane(lanes);
      const uint64_t far = gpcl_distance_to_box(query, branch, lane, true, is_double);
      nearest = far < tightest ? lane : nearest;
      tightest = GPCL_MIN(far, tightest);
    }
    start_leaf = start_leaf * GPCL_FANOUT + nearest;
  }
  return start_leaf;
}

GPCL_RULE gpcl_walk_position gpcl_begin_walk(uint32_t start_leaf) {
  const gpcl_walk_position at = {0, start_leaf, GPCL_NONE, start_leaf};
  return at;
}

/* Moves to the start leaf's ancestor, one level higher than before. False at the end of the
 * walk. */
GPCL_RULE bool gpcl_climb(gpcl_walk_position *at, const gpcl_tree *tree) {
  at->level = ++at->top;
  at->node = at->start_leaf >> GPCL_FANOUT_BITS * at->level;
  return at->level < tree->shape.levels;
}

GPCL_RULE GPCL_GLOBAL const uint8_t *gpcl_current_branch(const gpcl_walk_position *at,
                                                         const gpcl_tree *tree, bool is_double) {
  return gpcl_branch_at(tree, at->level, at->node / GPCL_FANOUT, is_double);
}

/* Moves to the nearest pending node of the current branch, if that may hold a point nearer than
 * `bound`. Boxes are ordered like neighbours, by distance and then by lowest entry. So once k
 * duplicates of a point are found, the boxes with the rest are skipped, and the search is not
 * quadratic. */
GPCL_RULE bool gpcl_take_node(gpcl_walk *walk, const gpcl_tree *tree, gpcl_neighbour bound,
                              bool is_double) {
  gpcl_walk_position *at = &walk->at;
  const gpcl_distance_row *distances = &walk->distances[at->level];
  GPCL_GLOBAL const uint8_t *branch = gpcl_current_branch(at, tree, is_double);
  const uint32_t pending =
      walk->pending[at->level] &
      gpcl_lanes_within(distances, gpcl_distance_of(bound, is_double), is_double);
  uint32_t taken = GPCL_NONE;
  for (uint32_t lanes = pending; lanes; lanes &= lanes - 1) {
    const uint32_t lane = gpcl_lowest_lane(lanes);
    const gpcl_neighbour box = gpcl_make_neighbour(
        gpcl_distance_in(distances, lane, is_double),
        gpcl_branch_word(branch, GPCL_MIN_ENTRY_ROW, lane, is_double), is_double);
    const bool nearer = gpcl_is_nearer(box, bound, is_double);
    taken = nearer ? lane : taken;
    bound.key = nearer ? box.key : bound.key;
    bound.tie = nearer ? box.tie : bound.tie;
  }
  if (taken == GPCL_NONE)
    return false;
  walk->pending[at->level] = pending & ~(1u << taken);
  at->node = (at->node & ~(GPCL_FANOUT - 1)) + taken;
  return true;
}

/* Moves to the next node that is worth a visit. With `enters` it first descends into the current
 * node, which must not be a leaf. False at the end of the walk. */
GPCL_RULE bool gpcl_next_node(gpcl_walk *walk, const gpcl_tree *tree, const gpcl_tree_point *query,
                              gpcl_neighbour bound, bool enters, bool is_double) {
  gpcl_walk_position *at = &walk->at;
  bool climbs = at->top == GPCL_NONE;
  if (enters) {
    at->level--;
    at->node *= GPCL_FANOUT;
  }
  for (;; enters = false) {
    if (climbs && !gpcl_climb(at, tree))
      return false;
    if (climbs || enters) {
      gpcl_distances_to_members(query, gpcl_current_branch(at, tree, is_double), true,
                                &walk->distances[at->level], is_double);
      walk->pending[at->level] = climbs ? ~(1u << at->node % GPCL_FANOUT) : ~0u;
    }
    if (gpcl_take_node(walk, tree, bound, is_double))
      return true;
    climbs = at->level == at->top;
    at->level++;
    at->node /= GPCL_FANOUT;
  }
}

#endif
