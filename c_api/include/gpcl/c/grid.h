/* Voxel grids: which cell a point lies in, and the points of each cell. These are the first
 * stages of gpcl_voxel_grid(), for those who build their own filter. */
#ifndef GPCL_C_GRID_H
#define GPCL_C_GRID_H

#include <gpcl/c/cloud.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpcl_anchor {
  GPCL_ANCHOR_ZERO = 0, /* a cell corner lies at (0, 0, 0), as in PCL */
  GPCL_ANCHOR_MINIMUM,  /* at the low corner of the cloud's bounding box */
  GPCL_ANCHOR_GIVEN     /* at `origin` */
} gpcl_anchor;

/* On each axis a point's cell is floor((x - origin) * (1 / leaf)), every step
 * rounded to the coordinate's own type. Cells are ordered as in PCL: x fastest,
 * then y, then z. Any finite position has a cell; past +-2^53, cells keep their
 * order but are numbered more densely than the formula says. */
typedef struct gpcl_grid_spec {
  double leaf[3]; /* positive; infinity makes the axis one cell */
  gpcl_anchor anchor;
  double origin[3];
} gpcl_grid_spec;

/* The grid over one cloud. With no finite point, all but `spec` is zero. */
typedef struct gpcl_grid {
  gpcl_grid_spec spec; /* with `origin` filled in: gives another cloud the same cells */
  double min[3];       /* bounding box of the finite points */
  double max[3];
  int64_t min_cell[3];
  uint64_t cells[3]; /* cells on each axis */
} gpcl_grid;

/* Finds the cloud's bounding box and the cells on each axis. `grid` points to
 * memory of the kind `grid_memory`. */
GPCL_API gpcl_status gpcl_find_grid(gpcl_context *context, const gpcl_cloud *cloud,
                                    const gpcl_grid_spec *spec, gpcl_grid *grid,
                                    gpcl_memory grid_memory);

/* A bucket is an occupied cell; they are numbered in cell order. Bucket b holds
 * the points order[begin[b]] to order[end[b] - 1]. Leave unwanted parts NULL. */
typedef struct gpcl_buckets {
  gpcl_array *bucket_of_point; /* int32 for each input point; -1 if it is not finite */
  gpcl_array *order;           /* int32: the finite points, by bucket, then input order */
  gpcl_array *begin;           /* uint32 for each bucket */
  gpcl_array *end;             /* uint32 for each bucket */
  gpcl_array *count;           /* uint32 for each bucket: end - begin */
} gpcl_buckets;

/* Builds the point-to-bucket table. */
GPCL_API gpcl_status gpcl_hash_buckets(gpcl_context *context, const gpcl_cloud *cloud,
                                       const gpcl_grid_spec *spec, const gpcl_buckets *buckets);

/* Gives a uint8 for each point: 1 on the first point of each bucket, else 0. Each
 * entry of `bucket_of_point` is -1, or less than its `count`. */
GPCL_API gpcl_status gpcl_mark_first_in_bucket(gpcl_context *context,
                                               const gpcl_array *bucket_of_point,
                                               gpcl_array *markers);

#ifdef __cplusplus
}
#endif

#endif
