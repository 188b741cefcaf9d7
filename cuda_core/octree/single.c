/* Single queries, which run on the calling thread, on the octree's copy in host memory. */
#include "neighbours/cpu_kernels.h"
#include "neighbours/search.h"
#include "octree/locate_kernels.h"
#include "octree/octree.h"

static const gpcl_layout three_floats = {12, {0, 4, 8}, {4, 4, 4}};

gpcl_status gpcl_run_octree_copy(gpcl_call *call, const void *argument) {
  gpcl_octree *octree = *(gpcl_octree *const *)argument;
  gpcl_call on_host = *call;
  on_host.engine = call->host;
  const uint8_t *copy;
  GPCL_TRY(gpcl_find_resident(&on_host, &octree->nodes, &copy));
  return gpcl_find_resident(&on_host, &octree->index.memory, &copy);
}

/* Its `data` is NULL if there is nothing to search. */
static gpcl_tree host_tree(const gpcl_octree *octree) {
  if (!octree || octree->cube.is_double || !octree->nodes.copies[GPCL_BACKEND_CPU])
    return (gpcl_tree){0};
  return (gpcl_tree){octree->index.memory.copies[GPCL_BACKEND_CPU], octree->index.shape};
}

/* GPCL_NONE for a query in no leaf. */
static uint32_t start_leaf_of(const gpcl_octree *octree, const float query[3]) {
  uint32_t start_leaf;
  const gpcl_octree_find_position_args args = {.data = octree->nodes.copies[GPCL_BACKEND_CPU],
                                               .queries = (const uint8_t *)query,
                                               .start_leaves = &start_leaf,
                                               .layout = octree->layout,
                                               .cube = octree->cube,
                                               .query_layout = three_floats,
                                               .flat_leaves = octree->flat_leaves};
  gpcl_octree_look_up(0, &args, false);
  return start_leaf;
}

static void entries_to_indices(const gpcl_octree *octree, const gpcl_tree *tree, int32_t *entries,
                               size_t count) {
  const uint32_t *index_of_entry = gpcl_indices_of_entries(&octree->index, tree->data);
  for (size_t i = 0; index_of_entry && i < count; i++)
    entries[i] = (int32_t)index_of_entry[entries[i]];
}

size_t gpcl_octree_nearest_to(const gpcl_octree *octree, const float query[3], size_t k,
                              int32_t *indices, float *squared_distances) {
  const gpcl_tree tree = host_tree(octree);
  if (!tree.data || !query || !indices || !squared_distances)
    return 0;
  const gpcl_points queries = {.data = (const uint8_t *)query, .layout = three_floats, .count = 1};
  const uint32_t start_leaf = start_leaf_of(octree, query);
  uint32_t found = 0;
  gpcl_search_args search = gpcl_begin_search(&tree, &queries);
  search.k = (uint32_t)GPCL_MIN(k, tree.shape.count);
  search.entries = (uint32_t *)indices;
  search.distances = (uint8_t *)squared_distances;
  search.counts = &found;
  search.start_leaves = &start_leaf;
  gpcl_cpu_find_nearest(&search, 0, 1);
  entries_to_indices(octree, &tree, indices, found);
  return found;
}

size_t gpcl_octree_within(const gpcl_octree *octree, const float query[3], double radius,
                          bool strict, size_t capacity, int32_t *indices,
                          float *squared_distances) {
  const gpcl_tree tree = host_tree(octree);
  if (!tree.data || !query || !(radius >= 0) || (capacity && (!indices || !squared_distances)))
    return 0;
  const gpcl_tree_point point =
      gpcl_read_tree_point((const uint8_t *)query, NULL, &three_floats, 0, false);
  if (!gpcl_tree_point_is_valid(&point, false))
    return 0;
  const uint64_t max_distance = gpcl_max_distance_of(radius, strict, false);
  const gpcl_neighbour bound = gpcl_make_neighbour(max_distance, GPCL_NONE, false);
  size_t found = 0;
  gpcl_walk walk;
  const uint32_t start_leaf = start_leaf_of(octree, query);
  walk.at = gpcl_begin_walk(start_leaf != GPCL_NONE ? start_leaf
                                                    : gpcl_find_start_leaf(&tree, &point, false));
  do {
    if (walk.at.level > 0)
      continue;
    const uint8_t *block = gpcl_leaf_at(&tree, walk.at.node, false);
    gpcl_distance_row row;
    gpcl_distances_to_members(&point, block, false, &row, false);
    for (uint32_t lanes = gpcl_lanes_within(&row, max_distance, false); lanes; lanes &= lanes - 1) {
      if (found++ >= capacity)
        continue;
      indices[found - 1] = (int32_t)gpcl_leaf_entry(block, gpcl_lowest_lane(lanes), false);
      squared_distances[found - 1] = gpcl_as_float(row.f32[gpcl_lowest_lane(lanes)]);
    }
  } while (gpcl_next_node(&walk, &tree, &point, bound, walk.at.level > 0, false));
  entries_to_indices(octree, &tree, indices, GPCL_MIN(found, capacity));
  return found;
}
