/* The octree of the C interface, and the jobs that build and read it. */
#ifndef GPCL_OCTREE_OCTREE_H
#define GPCL_OCTREE_OCTREE_H

#include "neighbours/index.h"

#include <gpcl/gpcl.h>

struct gpcl_octree {
  gpcl_index index;    /* the points, in slot order. Without contents, the build has failed */
  gpcl_resident nodes; /* see layout.h */
  gpcl_octree_layout layout;
  gpcl_octree_cube cube;
  double edge;
  uint32_t head[GPCL_OCTREE_HEAD_WORDS];
  uint32_t leaves;
  bool flat_leaves;
};

typedef struct gpcl_octree_job {
  gpcl_octree *octree;
  gpcl_input input; /* the points, the queries, or what holds `field` */
  gpcl_octree_options options;
  uint32_t level;
  const gpcl_field *field;
  const double *boxes;
  const gpcl_request *request; /* whose outputs are in the order that the job's function names */
} gpcl_octree_job;

gpcl_status gpcl_run_octree_build(gpcl_call *call, const void *job);

/* Keys, labels, parents, children, leaves and neighbours. */
gpcl_status gpcl_run_octree_level(gpcl_call *call, const void *job);

/* Keys, levels and counts. */
gpcl_status gpcl_run_octree_leaves(gpcl_call *call, const void *job);

gpcl_status gpcl_run_octree_means(gpcl_call *call, const void *job);

/* Leaves and indices. */
gpcl_status gpcl_run_octree_locate(gpcl_call *call, const void *job);

/* Indices, counts and begin. */
gpcl_status gpcl_run_octree_boxes(gpcl_call *call, const void *job);

gpcl_status gpcl_run_octree_copy(gpcl_call *call, const void *job);

/* For the index, which is an octree's first member. */
gpcl_status gpcl_find_octree_homes(gpcl_call *call, gpcl_index *index, const gpcl_points *queries,
                                   const uint32_t **homes);

/* Gives the room for one of the request's outputs, or NULL if it is not wanted. */
gpcl_status gpcl_add_octree_result(gpcl_call *call, const gpcl_octree_job *job, int output,
                                   uint32_t count, void *pointer);

#endif
