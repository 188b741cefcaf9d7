/* Finds the points and fields of a gpcl_cloud in host memory. */
#ifndef GPCL_IO_VIEW_H
#define GPCL_IO_VIEW_H

#include "value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With `cloud->indices`, the points are the listed ones. */
static inline size_t io_point_count(const gpcl_cloud *cloud) {
  return cloud->indices ? cloud->index_count : cloud->count;
}

static inline const unsigned char *io_point(const gpcl_cloud *cloud, size_t index) {
  const unsigned char *data = (const unsigned char *)cloud->data;
  const size_t at = cloud->indices ? (size_t)cloud->indices[index] : index;
  if (cloud->width == 0 || cloud->row_stride == 0)
    return data + at * cloud->stride;
  return data + at / cloud->width * cloud->row_stride + at % cloud->width * cloud->stride;
}

/* The first field of that name, in either case; NULL if there is none. */
const gpcl_field *io_find_field(const gpcl_cloud *cloud, const char *name);

/* Whether the names are the same but for case, underscores and CloudCompare's prefix "scalar_". */
bool io_is_spelling_of(const char *spelling, const char *name);

/* The field of that name or, failing that, the first with another spelling of it; or NULL. */
const gpcl_field *io_find_spelling(const gpcl_cloud *cloud, const char *name);

size_t io_element_count(const gpcl_field *field);
size_t io_field_size(const gpcl_field *field);

/* PCL names the gaps in a point "_". */
bool io_is_padding(const gpcl_field *field);

/* The bytes in a point's fields, without its padding. */
size_t io_packed_size(const gpcl_cloud *cloud);

/* "rgb" or "rgba": the bytes blue, green, red and alpha, whatever type they claim. */
bool io_is_color(const gpcl_field *field);

/* The first colour; NULL if there is none. */
const gpcl_field *io_find_color(const gpcl_cloud *cloud);

#ifdef __cplusplus
}
#endif

#endif
