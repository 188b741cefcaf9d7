/* The kernels of this folder that have a tuned loop on the CPU. */
#ifndef GPCL_VOXEL_CPU_KERNELS_H
#define GPCL_VOXEL_CPU_KERNELS_H

#define GPCL_VOXEL_CPU_KERNELS(X) X(merge_bucket)

#endif
