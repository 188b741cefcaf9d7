/* The centroid of one cell that has more points than fit in memory, such as the returns at (0, 0,
 * 0) of a lidar that stands still. */
#ifndef GPCL_MAP_CROWDED_CELL_H
#define GPCL_MAP_CROWDED_CELL_H

#include "spill.h"

/* `bin` holds that cell's stored points, of which one is at `member`. `mean` receives a posed point
 * with the bits of gpcl_voxel_grid(), except that its normal is not yet normalised. */
bool map_merge_crowded_cell(map_job *job, map_reader bin, const double member[3],
                            unsigned char *mean);

#endif
