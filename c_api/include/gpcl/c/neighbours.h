/* Nearest-neighbour and radius search. */
#ifndef GPCL_C_NEIGHBOURS_H
#define GPCL_C_NEIGHBOURS_H

#include <gpcl/c/cloud.h>
#include <gpcl/c/pointnet.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A search tree over its own copy of a cloud's finite positions.
 *
 * Searches are exact. A squared distance is (dx^2 + dy^2) + dz^2, every step
 * rounded to the index's type: float64 if any of the cloud's x, y and z is, else
 * float32. Queries are converted to that type. Neighbours come nearest first, and
 * a tie goes to the earlier input point.
 *
 * An index belongs to the context that built it: use it with that context only,
 * and destroy it first. It is stored on the back end that built it, and is copied, once, to any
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
  gpcl_array *indices;           /* int32: indices into the indexed cloud */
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
  /* Require a squared distance strictly below radius * radius rounded to the index's type, as
   * PCL's radiusSearch() does. */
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

typedef struct gpcl_batch_search_options {
  size_t k;
  bool float64_points; /* their rows are aligned doubles, and so are the squared distances */
  bool float64_queries;
} gpcl_batch_search_options;

/* Gives what gpcl_nearest_search() gives for each cloud of a batch, in one call and with no index.
 * Indices count from the first point of their own cloud. `queries` may be NULL, as above. It waits
 * for the device, and reports bad `sizes` wherever they are. */
GPCL_API gpcl_status gpcl_batch_search(gpcl_context *context, const gpcl_batch *points,
                                       const gpcl_batch *queries,
                                       const gpcl_batch_search_options *options,
                                       gpcl_array *indices, gpcl_array *squared_distances);

#ifdef __cplusplus
}
#endif

#endif
