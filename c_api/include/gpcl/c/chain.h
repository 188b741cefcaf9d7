/* Several filters in one call. */
#ifndef GPCL_C_CHAIN_H
#define GPCL_C_CHAIN_H

#include <gpcl/c/outliers.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps the points with min^2 <= (x^2 + y^2) + z^2 <= max^2, in the position's type. */
typedef struct gpcl_range {
  double min;
  double max;
  bool negative; /* keep the points outside instead */
} gpcl_range;

/* One step of a chain: set exactly one member. It offers the filters and options of release 0.1.
 * Members that later releases add to these structs are ignored; use gpcl_run_filters(). */
typedef struct gpcl_step {
  const double *transform; /* 3 x 4: moves x, y and z, as pcl::transformPointCloud */
  const gpcl_range *range;
  const gpcl_box *box;
  const gpcl_limits *limits;
  const gpcl_voxel_options *voxel;
  const gpcl_radius_outlier_options *radius_outliers;
  const gpcl_statistical_outlier_options *statistical_outliers;
} gpcl_step;

/* Gives what the steps would give one after another, with one upload and one download (but see
 * below). Indices refer to `cloud`. A point that is not finite passes a transform unchanged; the
 * first other step drops it, and unless that is a box lists it as removed.
 *
 * Steps may follow a voxel grid. On OpenCL, that grid's result is then downloaded and uploaded
 * again. Such a chain has no `removed` or `voxel_of_point`, and after centroids no `indices`. Even
 * with `device_count` it waits for the stream at that grid, and each `count` is then set to the
 * grid's number of voxels, as an upper bound. The other outputs of a voxel grid need the last step
 * to be one, and describe that step. */
GPCL_API gpcl_status gpcl_run_chain(gpcl_context *context, const gpcl_cloud *cloud,
                                    const gpcl_step *steps, size_t step_count,
                                    const gpcl_outputs *outputs);

#ifdef __cplusplus
}
#endif

#endif
