#include "view.h"

#include <string.h>
#include <strings.h>

size_t io_point_count(const gpcl_cloud *cloud) {
  return cloud->indices ? cloud->index_count : cloud->count;
}

const unsigned char *io_point(const gpcl_cloud *cloud, size_t index) {
  const unsigned char *data = cloud->data;
  size_t at = cloud->indices ? (size_t)cloud->indices[index] : index;
  if (cloud->width == 0 || cloud->row_stride == 0)
    return data + at * cloud->stride;
  return data + at / cloud->width * cloud->row_stride + at % cloud->width * cloud->stride;
}

const gpcl_field *io_find_field(const gpcl_cloud *cloud, const char *name) {
  for (size_t i = 0; i < cloud->field_count; i++)
    if (strcasecmp(cloud->fields[i].name, name) == 0)
      return &cloud->fields[i];
  return NULL;
}

size_t io_element_count(const gpcl_field *field) {
  return field->count ? field->count : 1;
}

size_t io_field_size(const gpcl_field *field) {
  return io_element_count(field) * io_type_size(field->type);
}

bool io_is_padding(const gpcl_field *field) {
  return strcmp(field->name, "_") == 0;
}

size_t io_packed_size(const gpcl_cloud *cloud) {
  size_t size = 0;
  for (size_t i = 0; i < cloud->field_count; i++)
    size += io_is_padding(&cloud->fields[i]) ? 0 : io_field_size(&cloud->fields[i]);
  return size;
}

bool io_is_color(const gpcl_field *field) {
  return (strcasecmp(field->name, "rgb") == 0 || strcasecmp(field->name, "rgba") == 0) &&
         io_type_size(field->type) == 4 && io_element_count(field) == 1;
}
