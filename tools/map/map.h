/* One thinned map from many scans, in bounded memory.
 *
 * A voxel's centroid depends only on the points in its cell, and not on their order. So space can
 * be cut along cell faces into tiles, and each tile thinned alone, with the bits of one whole run.
 *
 *   split    Reads scans, and deals their points into bins. A hash of a point's tile picks its bin,
 *            as in a Grace hash join, so the number of bins does not depend on the map's extent.
 *   reduce   Thins each bin with the voxel filter, which gives a run of centroids sorted by cell. A
 *            bin that is too full for the memory is first split again, into smaller tiles.
 *   write    Merges the runs, which restores the order of one whole run.
 *
 * To remove outliers, the centroids are split and reduced once more, with a margin around each
 * tile.
 *
 * Each step reads spills and writes one. gpcl_build_map() runs the steps in turn, on spills that
 * stay in memory as far as they fit. A cluster runs many of them at once, on spills in files. */
#ifndef GPCL_MAP_MAP_H
#define GPCL_MAP_MAP_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The map appears whole or not at all. Warnings go to the observer, not to the report. */
bool gpcl_build_map(gpcl_context *context, const gpcl_map_options *options,
                    const gpcl_map_observer *observer, gpcl_map_summary *summary,
                    gpcl_io_report *report);

/* ---- The steps as tasks, for any number of processes that share the files and the options ---- */

typedef struct gpcl_map_plan {
  uint64_t fingerprint; /* of the scans' names, sizes and poses */
  uint64_t bins;
} gpcl_map_plan;

typedef enum gpcl_map_step {
  GPCL_MAP_PLAN,            /* checks the options, and fills in the plan */
  GPCL_MAP_SPLIT,           /* takes a share of the scans */
  GPCL_MAP_THIN,            /* takes a share of the bins, from the spills of every split */
  GPCL_MAP_REMOVE_OUTLIERS, /* the same, from those of every thinning; only with a radius */
  GPCL_MAP_WRITE            /* takes the spills of the last step, and fills in the summary */
} gpcl_map_step;

typedef struct gpcl_map_task {
  gpcl_map_step step;
  uint32_t share; /* which of the `shares` of the step's work, from 0 */
  uint32_t shares;
  const char *const *inputs; /* paths of spills */
  size_t input_count;
  const char *output; /* the path of its spill, which must be new */
  gpcl_map_plan plan;
  gpcl_map_summary summary;
} gpcl_map_task;

/* A task changes none of its inputs, so it can be run again with another `output`. */
bool gpcl_run_map_task(gpcl_context *context, const gpcl_map_options *options,
                       const gpcl_map_observer *observer, gpcl_map_task *task,
                       gpcl_io_report *report);

#ifdef __cplusplus
}
#endif

#endif
