/* Outlier filters.
 *
 * Both filters keep points unchanged and in input order, and measure distances as
 * an index does. `cloud->indices` chooses the points to judge: their neighbours
 * come from the whole cloud, as in PCL. After another step of a chain, they come
 * from what that step left. Duplicates count as neighbours. Points that are not
 * finite are listed in `outputs->removed`, with or without `negative`. */
#ifndef GPCL_C_OUTLIERS_H
#define GPCL_C_OUTLIERS_H

#include <gpcl/c/filters.h>

#ifdef __cplusplus
extern "C" {
#endif

/* pcl::RadiusOutlierRemoval is `strict` unless the cloud is dense. Its
 * PCLPointCloud2 form is always `strict`, and counts the point itself. */
typedef struct gpcl_radius_outlier_options {
  double radius;           /* as in gpcl_radius_options, but positive */
  uint32_t min_neighbours; /* besides the point itself */
  bool strict;             /* as in gpcl_radius_options */
  bool negative;           /* keep the outliers instead */
} gpcl_radius_outlier_options;

/* Keeps the points that have enough neighbours within the radius. */
GPCL_API gpcl_status gpcl_remove_radius_outliers(gpcl_context *context, const gpcl_cloud *cloud,
                                                 const gpcl_radius_outlier_options *options,
                                                 const gpcl_outputs *outputs);

/* Statistics of the points' mean distances. NaN if there are too few points. */
typedef struct gpcl_outlier_statistics {
  double mean;
  double deviation; /* the sample standard deviation */
  double threshold; /* mean + multiplier * deviation */
} gpcl_outlier_statistics;

/* pcl::StatisticalOutlierRemoval sets `keep_non_finite`. Its PCLPointCloud2 form
 * counts the point itself among the k. */
typedef struct gpcl_statistical_outlier_options {
  uint32_t k;        /* neighbours besides the point itself; at least 1 */
  double multiplier; /* of the deviation; not NaN */
  bool negative;     /* keep the outliers instead */
  /* Judge a point that is not finite as if its mean distance were 0. It adds
   * nothing to the statistics. */
  bool keep_non_finite;
  gpcl_outlier_statistics *statistics; /* NULL, or host memory that the call fills */
} gpcl_statistical_outlier_options;

/* Drops the points whose mean distance to their k nearest others (or as many as
 * there are) is above the threshold; a NaN threshold drops none, `negative` or not.
 * A mean too large to square as a float32 is left out of the statistics. Needs a
 * device with doubles, and waits for the stream even with `device_count`. */
GPCL_API gpcl_status gpcl_remove_statistical_outliers(
    gpcl_context *context, const gpcl_cloud *cloud, const gpcl_statistical_outlier_options *options,
    const gpcl_outputs *outputs);

#ifdef __cplusplus
}
#endif

#endif
