/* The voxels that a 3D object detector such as SECOND or PointPillars starts from. */
#ifndef GPCL_C_DETECTOR_H
#define GPCL_C_DETECTOR_H

#include <gpcl/c/pointnet.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most cells along one axis of a detector's grid. */
#define GPCL_MAX_DETECTOR_CELLS ((size_t)1 << 21)

/* `voxel_size` and `range` are rounded to float, and so is every step below. An axis has
 * round((high - low) / size) cells. A point's cell is floor((p - low) / size), and the point is
 * outside if the grid has no such cell. So is a point that is not finite. */
typedef struct gpcl_detector_options {
  double voxel_size[3]; /* in x, y and z; at least GPCL_MIN_LEAF */
  double range[6];      /* low x, y and z, then high x, y and z */
  /* A voxel keeps its first so many points. 0: all, as in dynamic voxelisation. */
  uint32_t max_points;
  /* Each cloud keeps its first so many voxels, and later points may still join those. 0: all. */
  uint32_t max_voxels;
  bool batch_column; /* coordinates start with the number of the cloud */
} gpcl_detector_options;

/* The results wanted; leave the others NULL. Coordinates are int32 z, y and x, or with
 * `batch_column` four int32. */
typedef struct gpcl_detector_voxels {
  /* These have an element for each voxel. There are no more voxels than points, nor than
   * `max_voxels` for each cloud. With that much capacity the call writes in place, and may also
   * overwrite elements past `count`. */
  gpcl_array *voxels; /* `max_points` rows of floats: the kept points, then zeros */
  gpcl_array *coordinates;
  gpcl_array *counts; /* int32: the points that it keeps */

  /* These have an element for each point. */
  gpcl_array *coordinates_of_point; /* z, y and x are -1 if it is outside */
  gpcl_array *voxel_of_point;       /* int32; -1 if it is outside, or its voxel is not kept */
  gpcl_array *slot_of_point;        /* int32: its row among all those of `voxels`, or -1 */
} gpcl_detector_voxels;

/* Gives what spconv's voxel generator for the CPU gives: the occupied cells in the order of their
 * first points, each with its points in input order. The voxels of a batch's clouds follow each
 * other. `voxels` and `slot_of_point` need a `max_points`, and then all the voxels that the points
 * could make must fit in GPCL_MAX_POINTS floats.
 *
 * Unlike the functions of <gpcl/c/pointnet.h>, it waits for the device, and so it reports bad
 * `sizes` wherever they are. */
GPCL_API gpcl_status gpcl_hard_voxelize(gpcl_context *context, const gpcl_batch *points,
                                        const gpcl_detector_options *options,
                                        const gpcl_detector_voxels *outputs);

#ifdef __cplusplus
}
#endif

#endif
