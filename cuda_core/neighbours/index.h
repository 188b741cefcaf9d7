/* The index of the C interface, and its searches. */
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
  /* Optional, for a structure that holds the index and knows where its searches should start. */
  gpcl_status (*find_homes)(gpcl_call *call, gpcl_index *index, const gpcl_points *queries,
                            const uint32_t **homes);
};

typedef struct gpcl_index_job {
  gpcl_input input;
  gpcl_index *index;
} gpcl_index_job;

gpcl_status gpcl_run_index_build(gpcl_call *call, const void *job);

/* The first and last steps of a build. Between them the caller fills `*tree`, in any order of the
 * source's points; until the last has succeeded, the index has no contents. */
gpcl_status gpcl_begin_index(gpcl_call *call, gpcl_index *index, const gpcl_input *input,
                             gpcl_source *source, uint8_t **tree);
gpcl_status gpcl_finish_index(gpcl_call *call, gpcl_index *index, gpcl_source *source,
                              uint8_t *tree);

/* The tree, for the call's engine to compute with. */
gpcl_status gpcl_find_index_tree(gpcl_call *call, gpcl_index *index, const uint8_t **tree);

/* The cloud's list of indices, which follows that copy of the tree; NULL if it had none. */
const uint32_t *gpcl_index_names(const gpcl_index *index, const uint8_t *tree);

typedef struct gpcl_search_job {
  gpcl_index *index;
  const gpcl_input *queries;         /* NULL: the index's own points */
  const gpcl_radius_options *radius; /* NULL: the k nearest */
  uint32_t k;                        /* with a radius, the most in a row */
  const gpcl_neighbours *outputs;
} gpcl_search_job;

gpcl_status gpcl_run_index_search(gpcl_call *call, const void *job);

#endif
