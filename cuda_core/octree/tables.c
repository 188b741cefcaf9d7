/* The tables of an octree's nodes and leaves. They are not stored, but made on request. */
#include "context/deliver.h"
#include "octree/octree.h"
#include "octree/table_kernels.h"

gpcl_status gpcl_run_octree_level(gpcl_call *call, const void *argument) {
  const gpcl_octree_level_job *job = argument;
  const gpcl_octree_nodes *outputs = job->outputs;
  gpcl_octree *octree = job->octree;
  gpcl_engine *engine = call->engine;
  gpcl_octree_level_args args = {.layout = octree->layout,
                                 .first = octree->level_starts[job->level],
                                 .level = job->level,
                                 .depth = octree->cube.depth};
  const uint32_t nodes = octree->level_starts[job->level + 1] - args.first;
  GPCL_TRY(
      gpcl_add_exact_result(call, outputs->keys, "keys", sizeof *args.keys, nodes, &args.keys));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->labels, "labels", nodes, &args.labels));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->parents, "parents", nodes, &args.parents));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->children, "children", nodes, &args.children));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->leaves, "leaves", nodes, &args.leaves));
  GPCL_TRY(gpcl_add_exact_result(call, outputs->neighbours, "neighbours",
                                 GPCL_OCTREE_NEIGHBOURS * sizeof *args.neighbours, nodes,
                                 &args.neighbours));
  GPCL_TRY(gpcl_find_resident(call, &octree->nodes, &args.data));
  GPCL_TRY(gpcl_launch(engine, &gpcl_octree_describe_node_kernel, gpcl_exactly(nodes), &args));
  if (args.neighbours)
    GPCL_TRY(gpcl_launch(engine, &gpcl_octree_find_neighbour_kernel,
                         gpcl_exactly(nodes * GPCL_OCTREE_NEIGHBOURS), &args));
  return gpcl_deliver(call);
}

gpcl_status gpcl_run_octree_leaves(gpcl_call *call, const void *argument) {
  const gpcl_octree_leaves_job *job = argument;
  const gpcl_octree_leaves *outputs = job->outputs;
  gpcl_octree *octree = job->octree;
  gpcl_octree_describe_leaf_args args = {.layout = octree->layout};
  GPCL_TRY(gpcl_add_exact_result(call, outputs->keys, "keys", sizeof *args.keys, octree->leaves,
                                 &args.keys));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->levels, "levels", octree->leaves, &args.levels));
  GPCL_TRY(gpcl_add_exact_words(call, outputs->counts, "counts", octree->leaves, &args.counts));
  GPCL_TRY(gpcl_find_resident(call, &octree->nodes, &args.data));
  GPCL_TRY(gpcl_launch(call->engine, &gpcl_octree_describe_leaf_kernel,
                       gpcl_exactly(octree->level_starts[octree->cube.depth + 1]), &args));
  return gpcl_deliver(call);
}
