/* The context tree codes the same kind of tree as codec/tree.h, but level by level. Every node of a
 * level then knows which of its 26 neighbours exist, and what its parent's neighbours hold. A small
 * neural network (node.h) turns that into the contexts of the node's symbols. This is the idea of
 * learned octree coders such as VoxelContext-Net (Que, Lu and Xu, 2021), cut down to a few dozen
 * vector additions a node.
 *
 * Encoder and decoder take the same steps at each level:
 *
 * 1. Code each node's halves, tile by tile (group_kernels.h).
 * 2. Number the children with a prefix sum.
 * 3. Make them, with their lists of neighbours (kernels.h).
 *
 * The header has the number of nodes at every level, so the host queues all levels without waiting
 * for any. */
#include "codec/best/levels.h"

#include "codec/best/kernels.h"
#include "codec/best/network.h"
#include "codec/best/tiles.h"
#include "context/bring.h"
#include "primitives/prefix_sum.h"

_Static_assert(GPCL_GPC_LARGEST_TILE == 1u << GPCL_GPC_MOST_BLOCK_BITS, "a tile holds any block");

/* What a lane's repeats cost the CPU, in points of a simple pass. */
#define LANE_WEIGHT GPCL_GPC_LARGEST_TILE

/* Levels are numbered from the root. Pointers are to engine memory. */
typedef struct descent {
  gpcl_engine *engine;
  const gpcl_gpc_format *format;
  gpcl_gpc_split splits[GPCL_GPC_MOST_DEPTH];
  uint32_t level_count;
  const gpcl_gpc_network *networks[GPCL_GPC_MOST_DEPTH + 1]; /* NULL for the leaves */
  gpcl_gpc_level level;
  gpcl_gpc_node *nodes;
  gpcl_gpc_node *spare;
  uint8_t *halves;
  uint32_t *children; /* each node's count, and then its first */
} descent;

gpcl_status gpcl_gpc_count_nodes(gpcl_engine *engine, const uint64_t *sorted_cells,
                                 gpcl_gpc_format *format) {
  const uint32_t points = (uint32_t)format->header.points;
  uint32_t forks[GPCL_GPC_MOST_DEPTH + 1], *counted;
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, GPCL_GPC_MOST_DEPTH + 1, 0, &counted));
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_count_forks,
                       gpcl_weighted(GPCL_DIVIDE_UP(points, GPCL_GPC_FORK_RUN), GPCL_GPC_FORK_RUN),
                       .sorted_cells = sorted_cells, .forks = counted, .space = format->space,
                       .count = points));
  GPCL_TRY(gpcl_read_back_staged(engine, forks, counted, sizeof forks));
  gpcl_gpc_split splits[GPCL_GPC_MOST_DEPTH];
  const uint32_t levels = gpcl_gpc_list_splits(&format->space, splits);
  format->nodes[0] = 1;
  for (uint32_t level = 0; level < levels; level++)
    format->nodes[level + 1] = format->nodes[level] + forks[splits[level].rank + 1];
  return GPCL_OK;
}

static uint32_t share_at(const descent *tree, uint32_t level) {
  const uint32_t *nodes = tree->format->nodes + level;
  return level < tree->level_count ? gpcl_gpc_share_of(nodes[1] - nodes[0], nodes[0]) : 0;
}

/* Uploads one network for each pair of axes that follow each other, and makes the root. */
static gpcl_status send_networks(gpcl_call *call, descent *tree, uint64_t root_place) {
  enum { PAIRS = 3 * 3 };
  gpcl_gpc_network *networks;
  gpcl_gpc_node *root;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, PAIRS * sizeof *networks, &networks));
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, sizeof *root, &root));
  uint32_t count = 0, of_pair[3][3], of_level[GPCL_GPC_MOST_DEPTH];
  memset(of_pair, 0xFF, sizeof of_pair);
  for (uint32_t level = 0; level < tree->level_count; level++) {
    const uint32_t axis = tree->splits[level].axis;
    const uint32_t before = tree->splits[GPCL_MAX(level, 1u) - 1].axis;
    if (of_pair[axis][before] == GPCL_NONE) {
      of_pair[axis][before] = count;
      gpcl_gpc_make_network(axis, before, &networks[count++]);
    }
    of_level[level] = of_pair[axis][before];
  }
  *root = (gpcl_gpc_node){.place = root_place, .neighbours = 1};
  for (uint32_t i = 0; i < GPCL_GPC_LINK_BATCH; i++)
    root->links[i] = i == 0 ? GPCL_GPC_OWN_OFFSET : GPCL_GPC_NO_LINK;
  if (count > 0) {
    gpcl_gpc_add_row(&root->sums, &networks->share[share_at(tree, 0)]);
    gpcl_gpc_add_row(&root->sums, &networks->crowd[0]);
  }
  GPCL_TRY(
      gpcl_bring_to_engine(call, networks, count * sizeof *networks, GPCL_MEMORY_HOST, &networks));
  for (uint32_t level = 0; level < tree->level_count; level++)
    tree->networks[level] = networks + of_level[level];
  return gpcl_transfer(call->engine, GPCL_TO_ENGINE, tree->nodes, root, sizeof *root);
}

static gpcl_status start_at_root(gpcl_call *call, const gpcl_gpc_format *format, uint64_t place,
                                 descent *tree) {
  *tree = (descent){.engine = call->engine, .format = format};
  tree->level_count = gpcl_gpc_list_splits(&format->space, tree->splits);
  tree->level.lanes = GPCL_DIVIDE_UP((uint32_t)format->header.points, format->block_size);
  const uint32_t leaves = format->nodes[tree->level_count];
  GPCL_TRY(GPCL_SCRATCH(call->engine, leaves, &tree->nodes));
  GPCL_TRY(GPCL_SCRATCH(call->engine, leaves, &tree->spare));
  GPCL_TRY(GPCL_SCRATCH(call->engine, leaves, &tree->halves));
  GPCL_TRY(GPCL_SCRATCH(call->engine, leaves + 1, &tree->children));
  return send_networks(call, tree, place);
}

static gpcl_gpc_level enter_level(descent *tree, uint32_t number) {
  const gpcl_gpc_split *split = &tree->splits[number];
  gpcl_gpc_level *level = &tree->level;
  if (number > 0)
    level->first_lane += GPCL_DIVIDE_UP(level->nodes, level->tile_size);
  level->bit = split->bit;
  level->nodes = tree->format->nodes[number];
  level->tile_size = gpcl_gpc_tile_size(level->nodes, level->lanes);
  return *level;
}

/* NOLINTBEGIN(readability-non-const-parameter): the kernels write through them. */
static gpcl_status leave_level(descent *tree, uint32_t number, const uint64_t *sorted_cells,
                               uint32_t *first_bad) {
  gpcl_gpc_node *parents = tree->nodes;
  const uint32_t count = tree->level.nodes;
  tree->nodes = tree->spare;
  tree->spare = parents;
  const gpcl_addends counts = {tree->children, NULL, sizeof *tree->children, count};
  GPCL_TRY(gpcl_prefix_sum(tree->engine, counts, tree->children));
  return GPCL_LAUNCH(tree->engine, gpc_make_children, gpcl_weighted(count, GPCL_GPC_NODE_WEIGHT),
                     .parents = parents, .halves = tree->halves, .first_children = tree->children,
                     .network = tree->networks[number + 1], .sorted_cells = sorted_cells,
                     .first_bad = first_bad, .children = tree->nodes, .bit = tree->level.bit,
                     .share = share_at(tree, number + 1), .parent_count = count,
                     .child_count = tree->format->nodes[number + 1]);
}

/* The leaves whose repeats one lane holds: none if every leaf has one point. */
static uint32_t repeats_in_lane(const descent *tree) {
  const uint32_t leaves = tree->format->nodes[tree->level_count];
  return leaves < tree->format->header.points ? GPCL_DIVIDE_UP(leaves, tree->level.lanes) : 0;
}

gpcl_status gpcl_gpc_put_levels(gpcl_call *call, const gpcl_gpc_format *format,
                                const uint64_t *sorted_cells, const gpcl_streams *streams) {
  descent tree;
  GPCL_TRY(start_at_root(call, format, (uint64_t)format->header.points << 32, &tree));
  for (uint32_t number = 0; number < tree.level_count; number++) {
    gpcl_gpc_put_tile_args args = {
        tree.nodes,    tree.networks[number], sorted_cells,    tree.halves,
        tree.children, streams->tokens,       streams->ranges, enter_level(&tree, number)};
    GPCL_TRY(gpcl_gpc_put_tiles(call->engine, &args));
    GPCL_TRY(leave_level(&tree, number, sorted_cells, NULL));
  }
  const uint32_t run = repeats_in_lane(&tree);
  return GPCL_LAUNCH(call->engine, gpc_put_repeats,
                     gpcl_weighted(run > 0 ? tree.level.lanes : 0, LANE_WEIGHT),
                     .leaves = tree.nodes, .tokens = streams->tokens, .ranges = streams->ranges,
                     .leaf_count = format->nodes[tree.level_count], .run = run);
}

static gpcl_status list_cells(const descent *tree, const gpcl_gpc_coded_tree *coded,
                              const gpcl_gpc_lane *lanes, uint64_t *cells) {
  const uint32_t leaves = tree->format->nodes[tree->level_count], run = repeats_in_lane(tree);
  const uint32_t points = (uint32_t)tree->format->header.points;
  uint32_t *counts = run > 0 ? tree->children : NULL;
  GPCL_TRY(GPCL_LAUNCH(tree->engine, gpc_finish_lane, gpcl_weighted(tree->level.lanes, run + 1),
                       .frame = coded->frame, .cdf = coded->cdf, .lanes = lanes,
                       .points_in_leaf = counts, .first_bad = coded->first_bad,
                       .leaf_count = leaves, .run = run));
  if (counts)
    GPCL_TRY(gpcl_prefix_sum(tree->engine, (gpcl_addends){counts, NULL, sizeof *counts, leaves},
                             counts));
  return GPCL_LAUNCH(tree->engine, gpc_list_cell, gpcl_exactly(points), .leaves = tree->nodes,
                     .first_points = counts, .cells = cells, .first_bad = coded->first_bad,
                     .leaf_count = leaves, .point_count = points);
}
/* NOLINTEND(readability-non-const-parameter) */

gpcl_status gpcl_gpc_get_levels(gpcl_call *call, const gpcl_gpc_format *format,
                                const gpcl_gpc_coded_tree *coded, uint64_t *cells) {
  descent tree;
  gpcl_gpc_lane *lanes;
  GPCL_TRY(start_at_root(call, format, 0, &tree));
  GPCL_TRY(GPCL_SCRATCH(call->engine, tree.level.lanes, &lanes));
  GPCL_TRY(GPCL_LAUNCH(call->engine, gpc_open_lane, gpcl_exactly(tree.level.lanes),
                       .frame = coded->frame, .offsets = coded->offsets, .lanes = lanes));
  for (uint32_t number = 0; number < tree.level_count; number++) {
    gpcl_gpc_get_tile_args args = {tree.nodes,  tree.networks[number], coded->frame,
                                   coded->cdf,  coded->first_bad,      lanes,
                                   tree.halves, tree.children,         enter_level(&tree, number)};
    GPCL_TRY(gpcl_gpc_get_tiles(call->engine, &args));
    GPCL_TRY(leave_level(&tree, number, NULL, coded->first_bad));
  }
  return list_cells(&tree, coded, lanes, cells);
}
