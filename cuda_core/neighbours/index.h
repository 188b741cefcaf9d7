/* gpcl_index: a search tree that outlives the call that built it. */
#ifndef GPCL_NEIGHBOURS_INDEX_H
#define GPCL_NEIGHBOURS_INDEX_H

#include "context/resident.h"
#include "context/source.h"
#include "neighbours/tree.h"

struct gpcl_index {
  gpcl_context *context;
  gpcl_resident memory; /* the tree, then the cloud's list of indices if it had one */
  gpcl_tree_shape shape;
  bool has_indices;
  /* May be NULL. An octree, which contains an index, sets it: it has a quicker way to find the leaf
   * where each query's search starts. */
  gpcl_status (*find_start_leaves)(gpcl_call *call, gpcl_index *index, const gpcl_points *queries,
                                   const uint32_t **start_leaves);
};

typedef struct gpcl_index_job {
  gpcl_input input;
  gpcl_index *index;
} gpcl_index_job;

gpcl_status gpcl_run_index_build(gpcl_call *call, const void *job);

/* The first and last steps of a build. Between them the caller fills `*tree`, with the source's
 * points in any order. The index has no contents until the last step has succeeded. */
gpcl_status gpcl_begin_index(gpcl_call *call, gpcl_index *index, const gpcl_input *input,
                             gpcl_source *source, uint8_t **tree);
gpcl_status gpcl_finish_index(gpcl_call *call, gpcl_index *index, gpcl_source *source,
                              uint8_t *tree);

/* Gives the tree in the call's engine memory. Fails if the device lacks the doubles to search
 * it. */
gpcl_status gpcl_find_index_tree(gpcl_call *call, gpcl_index *index, const uint8_t **tree);

/* The index in the caller's cloud of each entry. It is stored after `tree`, in the same memory.
 * NULL if the cloud had no list of indices, so that entries are indices. */
const uint32_t *gpcl_indices_of_entries(const gpcl_index *index, const uint8_t *tree);

typedef struct gpcl_search_job {
  gpcl_index *index;
  const gpcl_input *queries;         /* NULL: the index's own points */
  const gpcl_radius_options *radius; /* NULL: the k nearest */
  uint32_t k;                        /* with a radius, the most neighbours to give for a query */
  const gpcl_neighbours *outputs;
} gpcl_search_job;

gpcl_status gpcl_run_index_search(gpcl_call *call, const void *job);

#endif
