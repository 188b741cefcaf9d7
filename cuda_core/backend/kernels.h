/* Every portable kernel, for the back ends to compile.
 *
 * X(name, buffers) stands for the rule `gpcl_name(i, args)`, run once for each item i. Its struct
 * `gpcl_name_args` starts with that many pointers and has no others: OpenCL must bind each one. */
#ifndef GPCL_BACKEND_KERNELS_H
#define GPCL_BACKEND_KERNELS_H

#include "bucket/kernels.h"
#include "cloud/kernels.h"
#include "markers/kernels.h"
#include "select/kernels.h"
#include "voxel/centroid_kernels.h"
#include "voxel/kernels.h"

#define GPCL_KERNELS(X)                                                                            \
  GPCL_CLOUD_KERNELS(X)                                                                            \
  GPCL_BUCKET_KERNELS(X)                                                                           \
  GPCL_MARKERS_KERNELS(X)                                                                          \
  GPCL_SELECT_KERNELS(X)                                                                           \
  GPCL_CENTROID_KERNELS(X)                                                                         \
  GPCL_VOXEL_KERNELS(X)

#define GPCL_MOST_BUFFERS 8

#endif
