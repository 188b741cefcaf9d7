/* Hard voxelisation on the CPU. */
#ifndef GPCL_DETECTOR_FILL_CPU_H
#define GPCL_DETECTOR_FILL_CPU_H

#include "backend/engine.h"
#include "detector/kernels.h"

/* Writes the results of `args`, whose `scratch` it does not use. */
gpcl_status gpcl_cpu_fill_voxels(gpcl_engine *engine, gpcl_detector_args args,
                                 uint32_t *voxel_count);

#endif
