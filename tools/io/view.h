/* Finds the points and fields of a gpcl_cloud in host memory. */
#ifndef GPCL_IO_VIEW_H
#define GPCL_IO_VIEW_H

#include "value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With `cloud->indices`, the points are the listed ones. */
size_t io_point_count(const gpcl_cloud *cloud);
const unsigned char *io_point(const gpcl_cloud *cloud, size_t index);

/* The first field of that name, in either case; NULL if there is none. */
const gpcl_field *io_find_field(const gpcl_cloud *cloud, const char *name);

size_t io_element_count(const gpcl_field *field);
size_t io_field_size(const gpcl_field *field);

/* PCL names the gaps in a point "_". */
bool io_is_padding(const gpcl_field *field);

/* The bytes in a point's fields, without its padding. */
size_t io_packed_size(const gpcl_cloud *cloud);

/* "rgb" or "rgba": the bytes blue, green, red and alpha, whatever type they claim. */
bool io_is_color(const gpcl_field *field);

#ifdef __cplusplus
}
#endif

#endif
