/* Files of poses, in KITTI's form or TUM's. */
#ifndef GPCL_MAP_POSES_H
#define GPCL_MAP_POSES_H

#include "io/report.h"

/* Takes a point from the sensor's frame to the map's. */
typedef struct map_pose {
  double rows[3][4];
} map_pose;

/* `calibration` may be NULL. If it names KITTI's calib.txt, the poses are taken as the camera's,
 * and made the lidar's. Free `*poses` even after a failure. */
bool map_read_poses(const char *path, const char *calibration, map_pose **poses, size_t *count,
                    gpcl_io_report *report);

#endif
