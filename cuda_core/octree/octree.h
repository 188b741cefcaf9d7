/* gpcl_octree, and the jobs that build and read it. layout.h describes the structure. */
#ifndef GPCL_OCTREE_OCTREE_H
#define GPCL_OCTREE_OCTREE_H

#include "neighbours/index.h"
#include "octree/layout.h"

struct gpcl_octree {
  gpcl_index index;    /* the points, in slot order; it has no contents if the build failed */
  gpcl_resident nodes; /* see layout.h */
  gpcl_octree_layout layout;
  gpcl_octree_cube cube;
  double edge;
  uint32_t level_starts[GPCL_OCTREE_LEVEL_WORDS];
  uint32_t leaves;
  bool flat_leaves;
};

typedef struct gpcl_octree_build_job {
  gpcl_octree *octree;
  gpcl_input input;
  gpcl_octree_options options;
} gpcl_octree_build_job;

gpcl_status gpcl_run_octree_build(gpcl_call *call, const void *job);

typedef struct gpcl_octree_level_job {
  gpcl_octree *octree;
  uint32_t level;
  const gpcl_octree_nodes *outputs;
} gpcl_octree_level_job;

gpcl_status gpcl_run_octree_level(gpcl_call *call, const void *job);

typedef struct gpcl_octree_leaves_job {
  gpcl_octree *octree;
  const gpcl_octree_leaves *outputs;
} gpcl_octree_leaves_job;

gpcl_status gpcl_run_octree_leaves(gpcl_call *call, const void *job);

typedef struct gpcl_octree_means_job {
  gpcl_octree *octree;
  gpcl_input input;
  const gpcl_field *field; /* of `input`. NULL: the octree's own positions */
  gpcl_array *means;
} gpcl_octree_means_job;

gpcl_status gpcl_run_octree_means(gpcl_call *call, const void *job);

/* The bytes that one leaf's means take. */
uint32_t gpcl_octree_mean_size(const gpcl_octree_means_job *job);

typedef struct gpcl_octree_locate_job {
  gpcl_octree *octree;
  gpcl_input queries;
  gpcl_array *leaves; /* either may be NULL */
  gpcl_array *indices;
} gpcl_octree_locate_job;

gpcl_status gpcl_run_octree_locate(gpcl_call *call, const void *job);

typedef struct gpcl_octree_box_job {
  gpcl_octree *octree;
  const double *boxes;
  uint32_t count;
  const gpcl_neighbours *outputs;
} gpcl_octree_box_job;

gpcl_status gpcl_run_octree_boxes(gpcl_call *call, const void *job);

/* Makes sure that there is a copy in host memory, for single queries. `job` is the address of a
 * pointer to the octree. */
gpcl_status gpcl_run_octree_copy(gpcl_call *call, const void *job);

/* The `find_start_leaves` of an octree's index, which is the octree's first member. */
gpcl_status gpcl_find_octree_start_leaves(gpcl_call *call, gpcl_index *index,
                                          const gpcl_points *queries,
                                          const uint32_t **start_leaves);

#endif
