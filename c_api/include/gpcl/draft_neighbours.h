/* Neighbour search and the outlier filters: two sections of gpcl.h. */
#ifndef GPCL_DRAFT_NEIGHBOURS_H
#define GPCL_DRAFT_NEIGHBOURS_H

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Neighbours --------------------------------------------------------- */

/* A search tree over its own copy of a cloud's finite positions.
 *
 * Searches are exact. A squared distance is (dx^2 + dy^2) + dz^2, every step
 * rounded to the index's type: float64 if any of the cloud's x, y and z is, else
 * float32. Queries are converted to that type. Neighbours come nearest first, and
 * a tie goes to the earlier input point.
 *
 * An index belongs to the context that built it: use it with that context only,
 * and destroy it first. It lives where it was built, and is copied, once, to any
 * other back end that a search runs on. gpcl_trim() leaves it alone. */
typedef struct gpcl_index gpcl_index;

/* Makes an index if `*index` is NULL. Otherwise rebuilds that one in the memory it
 * has; if that fails past the argument checks, it cannot be searched until rebuilt. */
GPCL_API gpcl_status gpcl_index_build(gpcl_context *context, const gpcl_cloud *cloud,
                                      gpcl_index **index);

/* Accepts NULL. */
GPCL_API void gpcl_index_destroy(gpcl_index *index);

typedef struct gpcl_index_info {
  size_t count;   /* of input points, finite or not */
  gpcl_type type; /* of squared distances: GPCL_FLOAT32 or GPCL_FLOAT64 */
  size_t bytes;   /* held, over all back ends */
} gpcl_index_info;

/* All zero for NULL. */
GPCL_API gpcl_index_info gpcl_describe_index(const gpcl_index *index);

/* The results wanted from a search; leave the others NULL. `indices` and
 * `squared_distances` hold a row for each query, and at most GPCL_MAX_POINTS
 * elements. A query that is not finite has no neighbours. */
typedef struct gpcl_neighbours {
  gpcl_array *indices;           /* int32: places in the indexed cloud */
  gpcl_array *squared_distances; /* in the index's type */
  gpcl_array *counts;            /* uint32 for each query: the neighbours in its row */
  gpcl_array *begin;             /* uint32 for each query: where its row starts */
} gpcl_neighbours;

/* Finds the `k` nearest points of each query, for any k from 1. Every row has `k`
 * elements; spare ones hold -1 and infinity. With NULL for `queries`, the index's
 * own input points are the queries, which is fastest; each is its own neighbour. */
GPCL_API gpcl_status gpcl_nearest_search(gpcl_context *context, gpcl_index *index,
                                         const gpcl_cloud *queries, size_t k,
                                         const gpcl_neighbours *neighbours);

typedef struct gpcl_radius_options {
  /* 0 or more, and may be infinite. A point is within it if its squared distance
   * is at most radius * radius, a double. */
  double radius;
  /* Within means below that product rounded to the index's type, as in PCL's
   * radiusSearch(). */
  bool strict;
  size_t max_neighbours; /* only the nearest so many. 0: no limit */
} gpcl_radius_options;

/* Finds the points within a radius of each query. Rows follow each other with no
 * gaps, so their total is not known beforehand: let the context lend the arrays,
 * or ask for `counts` alone first, which is quick. `queries` may be NULL, as above. */
GPCL_API gpcl_status gpcl_radius_search(gpcl_context *context, gpcl_index *index,
                                        const gpcl_cloud *queries,
                                        const gpcl_radius_options *options,
                                        const gpcl_neighbours *neighbours);

/* ---- Outlier filters ---------------------------------------------------- */

/* Both filters keep points unchanged and in input order, and measure distances as
 * an index does. `cloud->indices` chooses the points to judge: their neighbours
 * come from the whole cloud, as in PCL. After another step of a chain, they come
 * from what that step left. Duplicates count as neighbours. Points that are not
 * finite are listed in `outputs->removed`, with or without `negative`. */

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

/* Of the mean distances. NaN where there are too few of them to tell. */
typedef struct gpcl_outlier_statistics {
  double mean;
  double deviation; /* of a sample */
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
