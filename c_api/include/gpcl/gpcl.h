/* gpcl: point cloud filters on the GPU or the CPU, with PCL's results.
 *
 * This header includes the whole C interface. The headers in gpcl/c/, one for each topic, are its
 * reference, and each can be included alone.
 *
 *   gpcl_context *context = gpcl_context_create(NULL);
 *   gpcl_cloud cloud = gpcl_float_cloud(xyzi, count, 4);
 *   gpcl_voxel_options voxel = {.grid.leaf = {0.2, 0.2, 0.2}};
 *   gpcl_array points = {0};
 *   gpcl_outputs outputs = {.points = &points};
 *   if (gpcl_voxel_grid(context, &cloud, &voxel, &outputs) != GPCL_OK)
 *     puts(gpcl_last_error(context));
 *
 * Zero every struct before you fill it: zero is each member's default, also
 * for members that a later release adds.
 *
 * A result has the same bits on every run, thread count and back end, if the
 * calling thread has the default rounding mode and keeps denormals. A call
 * that fails leaves its input as it was, even when an output overlaps it. The
 * library never exits or aborts, and prints only what GPCL_LOG asks for. */
#ifndef GPCL_GPCL_H
#define GPCL_GPCL_H

#include <gpcl/c/base.h>
#include <gpcl/c/buffer.h>
#include <gpcl/c/chain.h>
#include <gpcl/c/cloud.h>
#include <gpcl/c/clusters.h>
#include <gpcl/c/codec.h>
#include <gpcl/c/context.h>
#include <gpcl/c/detector.h>
#include <gpcl/c/filters.h>
#include <gpcl/c/grid.h>
#include <gpcl/c/kdtree.h>
#include <gpcl/c/memory.h>
#include <gpcl/c/neighbours.h>
#include <gpcl/c/normals.h>
#include <gpcl/c/octree.h>
#include <gpcl/c/operations.h>
#include <gpcl/c/outliers.h>
#include <gpcl/c/plane.h>
#include <gpcl/c/pointnet.h>
#include <gpcl/c/registration.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPCL_VERSION_MAJOR 0
#define GPCL_VERSION_MINOR 1
#define GPCL_VERSION_PATCH 0

/* The version of the loaded library, as "major.minor.patch". */
GPCL_API const char *gpcl_version(void);

#ifdef __cplusplus
}
#endif

#endif
