/* Grouping a staged cloud into buckets, and merging every field of their points. */
#ifndef GPCL_VOXEL_CENTROID_H
#define GPCL_VOXEL_CENTROID_H

#include "context/source.h"
#include "voxel/cells.h"

/* Runs a job of which only the results are filled in, `plan.centroids` among them. Of the options,
 * it uses `grid` and `blank`. */
gpcl_status gpcl_group_points(gpcl_call *call, const gpcl_source *source,
                              const gpcl_voxel_options *options, gpcl_cell_job job);

#endif
