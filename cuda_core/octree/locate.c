/* The leaf, the block and the point at each of a batch of positions. */
#include "context/deliver.h"
#include "octree/locate_kernels.h"
#include "octree/octree.h"

/* What a query costs the CPU, in points of a simple pass. */
#define POSITION_WEIGHT 16

/* Adds the octree and the queries to `args`, which has the results. */
static gpcl_status find_positions(gpcl_call *call, gpcl_octree *octree, const gpcl_points *queries,
                                  gpcl_octree_find_position_args args) {
  GPCL_TRY(gpcl_find_index_tree(call, &octree->index, &args.tree));
  GPCL_TRY(gpcl_find_resident(call, &octree->nodes, &args.data));
  args.index_of_entry = gpcl_indices_of_entries(&octree->index, args.tree);
  args.queries = queries->data;
  args.layout = octree->layout;
  args.cube = octree->cube;
  args.query_layout = queries->layout;
  args.flat_leaves = octree->flat_leaves;
  return gpcl_launch(call->engine, &gpcl_octree_find_position_kernel,
                     gpcl_weighted(queries->count, POSITION_WEIGHT), &args);
}

gpcl_status gpcl_find_octree_start_leaves(gpcl_call *call, gpcl_index *index,
                                          const gpcl_points *queries,
                                          const uint32_t **start_leaves) {
  gpcl_octree_find_position_args args = {0};
  GPCL_TRY(GPCL_SCRATCH(call->engine, queries->count, &args.start_leaves));
  *start_leaves = args.start_leaves;
  return find_positions(call, (gpcl_octree *)index, queries, args);
}

gpcl_status gpcl_run_octree_locate(gpcl_call *call, const void *argument) {
  const gpcl_octree_locate_job *job = argument;
  gpcl_source queries;
  GPCL_TRY(gpcl_stage_positions(call, &job->queries, &queries));
  gpcl_octree_find_position_args args = {0};
  GPCL_TRY(gpcl_add_exact_words(call, job->leaves, "leaves", queries.points.count, &args.leaves));
  GPCL_TRY(
      gpcl_add_exact_words(call, job->indices, "indices", queries.points.count, &args.indices));
  GPCL_TRY(find_positions(call, job->octree, &queries.points, args));
  return gpcl_deliver(call);
}
