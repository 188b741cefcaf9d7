/* Sorts a cloud into voxels by brute force, sharing no code with the library that it checks. */
#ifndef GPCL_VERIFY_VOXELS_H
#define GPCL_VERIFY_VOXELS_H

#include "points.h"

/* Of the finite points within a voxel grid's limits. With none, `low` is above `high`. */
typedef struct voxel_bounds {
  double low[3];
  double high[3];
  bool has_non_finite; /* anywhere in the cloud */
} voxel_bounds;

voxel_bounds find_voxel_bounds(const gpcl_cloud *cloud, const gpcl_limits *limits);

typedef struct voxel {
  double cell[3];
  uint32_t first; /* an input point; the table's `next` leads to the others */
  uint32_t count;
} voxel;

typedef struct voxel_table {
  const gpcl_cloud *cloud;
  position_fields xyz;
  gpcl_grid_spec grid; /* with its origin filled in */
  uint32_t *next;      /* for each input point */
  voxel *voxels;       /* those with enough points, in PCL's order */
  size_t count;
} voxel_table;

/* False when out of memory. Free the table even then. */
bool build_voxel_table(const gpcl_cloud *cloud, const gpcl_voxel_options *options,
                       voxel_table *table);
void free_voxel_table(voxel_table *table);

/* The number of the voxel that a position lies in, or the table's count. */
size_t find_voxel(const voxel_table *table, position point);

#endif
