/* Clouds: views of the caller's points, in any layout. */
#ifndef GPCL_C_CLOUD_H
#define GPCL_C_CLOUD_H

#include <gpcl/c/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Numbered as in pcl::PCLPointField and sensor_msgs/PointField. Little-endian. */
typedef enum gpcl_type {
  GPCL_INT8 = 1,
  GPCL_UINT8,
  GPCL_INT16,
  GPCL_UINT16,
  GPCL_INT32,
  GPCL_UINT32,
  GPCL_FLOAT32,
  GPCL_FLOAT64,
  GPCL_INT64,
  GPCL_UINT64
} gpcl_type;

/* Bytes in one element; 0 for a value that is no gpcl_type. */
GPCL_API size_t gpcl_type_size(gpcl_type type);

/* How a field's values in one voxel are merged into the value of its centroid. */
typedef enum gpcl_merge {
  /* Each element's mean, in its own type. A float is within 1 ulp of the exact
   * mean; an integer is truncated towards zero. */
  GPCL_MERGE_MEAN = 0,
  GPCL_MERGE_COLOR,  /* 4-byte elements: the truncated mean of each byte */
  GPCL_MERGE_NORMAL, /* float32 with a count of 3: summed and normalised */
  GPCL_MERGE_LABEL,  /* one integer of up to 4 bytes: the commonest, then smallest */
  GPCL_MERGE_NONE    /* left as in gpcl_voxel_options.blank */
} gpcl_merge;

typedef struct gpcl_field {
  const char *name;
  size_t offset; /* bytes from the start of the point; any alignment */
  gpcl_type type;
  size_t count; /* elements; 0 means 1 */
  gpcl_merge merge;
} gpcl_field;

/* A view of the caller's points. The fields named x, y and z, in either case,
 * are the position; each is one float32 or float64. A point whose position is
 * not finite is in no voxel and passes no filter. */
typedef struct gpcl_cloud {
  const void *data;
  size_t count;
  size_t stride; /* bytes from one point to the next */
  const gpcl_field *fields;
  size_t field_count;
  gpcl_memory memory;
  /* Padded rows: `width` points start every `row_stride` bytes. 0: no padding. */
  size_t width;
  size_t row_stride;
  /* If not NULL, the input is these points in this order, repeats included. The list is in the
   * same kind of memory as `data`. Indices in a result still refer to the whole cloud; a result
   * with one element for each input point follows this list. */
  const int32_t *indices;
  size_t index_count;
} gpcl_cloud;

/* Describes host points of `floats_per_point` floats: x, y, z and, with four or
 * more, intensity. */
GPCL_API gpcl_cloud gpcl_float_cloud(const float *data, size_t count, size_t floats_per_point);

#ifdef __cplusplus
}
#endif

#endif
