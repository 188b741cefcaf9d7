/* The voxel filter. An occupied cell is a bucket, and one with at least `min_points` is a voxel. */
#ifndef GPCL_VOXEL_VOXEL_H
#define GPCL_VOXEL_VOXEL_H

#include "context/source.h"

/* Adds what the step reads of each point, besides its position. */
void gpcl_voxel_needs(const gpcl_cloud *cloud, const gpcl_voxel_options *options,
                      const gpcl_outputs *outputs, gpcl_footprint *needed);

/* Downsamples the points that the source still keeps, and delivers the outputs. */
gpcl_status gpcl_deliver_voxels(gpcl_call *call, gpcl_source *source,
                                const gpcl_voxel_options *options, const gpcl_outputs *outputs);

/* For a policy that picks real points: gives markers that keep the one picked in each cell. */
gpcl_status gpcl_mark_voxel_points(gpcl_call *call, gpcl_source *source,
                                   const gpcl_voxel_options *options, uint8_t **markers);

/* For the centroid policy: writes a centroid for each cell to `centroids`, in engine memory, and
 * waits for their count. */
gpcl_status gpcl_find_centroids(gpcl_call *call, const gpcl_source *source,
                                const gpcl_voxel_options *options, uint8_t *centroids,
                                uint32_t *count);

#endif
