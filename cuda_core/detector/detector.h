/* Hard voxelisation, as 3D object detectors define it. */
#ifndef GPCL_DETECTOR_DETECTOR_H
#define GPCL_DETECTOR_DETECTOR_H

#include "batch/batch.h"
#include "detector/cell.h"

typedef struct gpcl_detector_job {
  gpcl_batch_input input; /* has only the point side */
  gpcl_detector_grid grid;
  uint32_t max_points; /* GPCL_NONE for no cap, as in the next */
  uint32_t max_voxels;
  uint32_t most_voxels; /* that the batch can make */
  const gpcl_detector_voxels *outputs;
} gpcl_detector_job;

gpcl_status gpcl_run_hard_voxelize(gpcl_call *call, const void *job);

#endif
