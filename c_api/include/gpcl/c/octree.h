/* Octrees, and searches in them. */
#ifndef GPCL_C_OCTREE_H
#define GPCL_C_OCTREE_H

#include <gpcl/c/neighbours.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An octree with a k-d tree in each leaf, over its own copy of a cloud's finite
 * positions. It has a type, belongs to a context and moves between back ends as a
 * gpcl_index does.
 *
 * Level 0 is the root. Each non-empty node above the last level has eight children,
 * side by side; those of a leaf are all empty. A level's nodes are in the order of
 * their keys, which interleave the bits of a cell's x, y and z, with x highest. On
 * each axis a position's cell is floor((x - origin) * (2^depth / edge)), every step
 * rounded to the octree's type; the cube's upper faces belong to its last cells.
 * Leaves are numbered from 0, in the order of their low corners' keys. */
typedef struct gpcl_octree gpcl_octree;

#define GPCL_MAX_OCTREE_DEPTH 21
#define GPCL_DEFAULT_OCTREE_DEPTH 5

typedef struct gpcl_octree_options {
  int depth;                /* the last level, from 1. 0: GPCL_DEFAULT_OCTREE_DEPTH */
  uint32_t max_leaf_points; /* a node with at most so many is not split */
  /* The cube's low corner and edge; it must hold every finite point. With an edge of
   * 0, the smallest such cube at the low corner of the cloud's bounding box. */
  double origin[3];
  double edge;
  bool flat_leaves; /* no k-d trees: a quicker build, and the same answers more slowly */
} gpcl_octree_options;

/* Makes or rebuilds an octree, as gpcl_index_build(). `options` may be NULL. The
 * leaves times the levels may be at most GPCL_MAX_POINTS / 4. */
GPCL_API gpcl_status gpcl_octree_build(gpcl_context *context, const gpcl_cloud *cloud,
                                       const gpcl_octree_options *options, gpcl_octree **octree);

/* Accepts NULL. */
GPCL_API void gpcl_octree_destroy(gpcl_octree *octree);

/* The size of a node: its key, its label and its leaf number. */
#define GPCL_OCTREE_NODE_BYTES 16

typedef struct gpcl_octree_info {
  size_t count;   /* of input points, finite or not */
  gpcl_type type; /* of squared distances and mean positions */
  int depth;
  double origin[3];
  double edge;
  size_t leaves;
  size_t nodes[GPCL_MAX_OCTREE_DEPTH + 1]; /* in each level */
  size_t non_empty[GPCL_MAX_OCTREE_DEPTH + 1];
  size_t bytes; /* held, over all back ends */
} gpcl_octree_info;

/* All zero for NULL, and after a failed rebuild. */
GPCL_API gpcl_octree_info gpcl_describe_octree(const gpcl_octree *octree);

/* What is wanted of each node of a level; leave the others NULL. A node is identified by
 * its index within its level; -1 means no node. */
typedef struct gpcl_octree_nodes {
  gpcl_array *keys;     /* uint64 */
  gpcl_array *labels;   /* int32: p for the p-th non-empty node, from 1; 0 if empty */
  gpcl_array *parents;  /* int32 */
  gpcl_array *children; /* int32: the first of the eight, which is 8 * (label - 1) */
  gpcl_array *leaves;   /* int32: the node's number if it is a leaf */
  /* 27 int32 in each element: the nodes, empty or not, at offsets of -1, 0 and 1,
   * with x slowest and z fastest. */
  gpcl_array *neighbours;
} gpcl_octree_nodes;

GPCL_API gpcl_status gpcl_octree_get_level(gpcl_context *context, gpcl_octree *octree, int level,
                                           const gpcl_octree_nodes *nodes);

/* What is wanted of each leaf; leave the others NULL. */
typedef struct gpcl_octree_leaves {
  gpcl_array *keys;   /* uint64, in the leaf's own level */
  gpcl_array *levels; /* int32 */
  gpcl_array *counts; /* uint32: its points */
} gpcl_octree_leaves;

GPCL_API gpcl_status gpcl_octree_get_leaves(gpcl_context *context, gpcl_octree *octree,
                                            const gpcl_octree_leaves *leaves);

/* Gives an element for each leaf: the mean of `field`, in its own type and count,
 * as GPCL_MERGE_MEAN takes it. `cloud` has a point for each that the octree was built
 * from, and needs no position. With NULL for both, gives the mean x, y and z. */
GPCL_API gpcl_status gpcl_octree_means(gpcl_context *context, gpcl_octree *octree,
                                       const gpcl_cloud *cloud, const gpcl_field *field,
                                       gpcl_array *means);

/* Gives an int32 for each query, or -1: in `leaves` the leaf whose cube holds it, and
 * in `indices` the earliest input point at exactly that position. Either may be NULL. */
GPCL_API gpcl_status gpcl_octree_locate(gpcl_context *context, gpcl_octree *octree,
                                        const gpcl_cloud *queries, gpcl_array *leaves,
                                        gpcl_array *indices);

/* As gpcl_nearest_search() and gpcl_radius_search(). */
GPCL_API gpcl_status gpcl_octree_nearest_search(gpcl_context *context, gpcl_octree *octree,
                                                const gpcl_cloud *queries, size_t k,
                                                const gpcl_neighbours *neighbours);
GPCL_API gpcl_status gpcl_octree_radius_search(gpcl_context *context, gpcl_octree *octree,
                                               const gpcl_cloud *queries,
                                               const gpcl_radius_options *options,
                                               const gpcl_neighbours *neighbours);

/* Finds the points in each of `count` boxes, in input order, as the rows of a radius
 * search with no distances. A box is six doubles in host memory: the least x, y and
 * z, then the greatest. Bounds are inclusive, exact, and may be infinite but not NaN. */
GPCL_API gpcl_status gpcl_octree_box_search(gpcl_context *context, gpcl_octree *octree,
                                            const double *boxes, size_t count,
                                            const gpcl_neighbours *found);

/* Copies a float32 octree to host memory, unless it is there, for the two
 * functions below. Those serve one query on the calling thread, use no context and
 * allocate nothing: until the next build, any number of threads may call them at once.
 * Without the copy they find nothing. */
GPCL_API gpcl_status gpcl_octree_copy_to_host(gpcl_context *context, gpcl_octree *octree);

/* Writes the `k` nearest points, nearest first, and returns how many there were. Both
 * arrays must hold `k` elements. */
GPCL_API size_t gpcl_octree_nearest_to(const gpcl_octree *octree, const float query[3], size_t k,
                                       int32_t *indices, float *squared_distances);

/* Returns the number of points within the radius, as gpcl_radius_options defines it,
 * and writes up to `capacity` of them, in no particular order. */
GPCL_API size_t gpcl_octree_within(const gpcl_octree *octree, const float query[3], double radius,
                                   bool strict, size_t capacity, int32_t *indices,
                                   float *squared_distances);

#ifdef __cplusplus
}
#endif

#endif
