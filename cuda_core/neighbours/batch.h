/* The k nearest neighbours within each cloud of a batch. */
#ifndef GPCL_NEIGHBOURS_BATCH_H
#define GPCL_NEIGHBOURS_BATCH_H

#include "batch/batch.h"

/* The queries are a batch's centres. Indices count from the first point of their own cloud. */
typedef struct gpcl_cloud_search {
  uint32_t k;
  bool is_double[GPCL_SIDES]; /* a side's width still counts words */
  bool is_own;                /* the centres are the points themselves */
  uint32_t *indices;          /* in engine memory, as is the next; rows of `k` */
  uint8_t *distances;
} gpcl_cloud_search;

/* Builds and searches a tree for each cloud in turn. The host must know the sizes. */
gpcl_status gpcl_search_each_cloud(gpcl_engine *engine, const gpcl_batch_source *source,
                                   const gpcl_cloud_search *search);

/* The most scratch that it takes on a GPU, for floats and a k of at most GPCL_SHORT_LIST. */
size_t gpcl_search_workspace(size_t points);

/* True if a GPU would sooner measure every pair of a cloud. The host must know the sizes. */
bool gpcl_scan_beats_trees(const gpcl_batch_source *source);

typedef struct gpcl_batch_search_job {
  gpcl_batch_input input; /* with `search.is_own`, the centres have no data */
  gpcl_cloud_search search;
  gpcl_array *indices;
  gpcl_array *squared_distances;
} gpcl_batch_search_job;

gpcl_status gpcl_run_batch_search(gpcl_call *call, const void *job);

#endif
