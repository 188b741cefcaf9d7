/* Voxel downsampling. A bucket that survives `min_points` is a voxel. */
#ifndef GPCL_VOXEL_VOXEL_H
#define GPCL_VOXEL_VOXEL_H

#include "bucket/bucket.h"

/* Adds what the step reads of each point, besides its position. */
void gpcl_voxel_needs(const gpcl_cloud *cloud, const gpcl_voxel_options *options,
                      const gpcl_outputs *outputs, gpcl_footprint *needed);

/* Downsamples the points that the source still keeps, and delivers the outputs. */
gpcl_status gpcl_deliver_voxels(gpcl_call *call, gpcl_source *source,
                                const gpcl_voxel_options *options, const gpcl_outputs *outputs);

/* For a policy that picks real points: gives markers that keep the one picked in each cell. */
gpcl_status gpcl_mark_voxel_points(gpcl_call *call, gpcl_source *source,
                                   const gpcl_voxel_options *options, uint8_t **markers);

/* Numbers the occupied cells, and sets the tally's `frame` and `buckets`. Unless they are NULL,
 * fills `centroids` with a merged point for each, and `bucket_of_point`. */
gpcl_status gpcl_merge_cells(gpcl_call *call, const gpcl_source *source,
                             const gpcl_voxel_options *options, uint8_t *centroids,
                             uint32_t *bucket_of_point);

/* Writes the commonest value of `field` in each bucket to its centroid. */
gpcl_status gpcl_vote(gpcl_call *call, const gpcl_source *source, const gpcl_field *field,
                      const uint32_t *bucket_of_point, uint8_t *centroids);

#endif
