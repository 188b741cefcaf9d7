#include "view.h"

#include <string.h>
#include <strings.h>

const gpcl_field *io_find_field(const gpcl_cloud *cloud, const char *name) {
  for (size_t i = 0; i < cloud->field_count; i++)
    if (strcasecmp(cloud->fields[i].name, name) == 0)
      return &cloud->fields[i];
  return NULL;
}

bool io_is_spelling_of(const char *spelling, const char *name) {
  static const char prefix[] = "scalar_";
  if (strncasecmp(spelling, prefix, strlen(prefix)) == 0)
    spelling += strlen(prefix);
  for (;; spelling++, name++) {
    spelling += strspn(spelling, "_");
    name += strspn(name, "_");
    if (strncasecmp(spelling, name, 1) != 0)
      return false;
    if (!*name)
      return true;
  }
}

const gpcl_field *io_find_spelling(const gpcl_cloud *cloud, const char *name) {
  const gpcl_field *found = io_find_field(cloud, name);
  for (size_t i = 0; !found && i < cloud->field_count; i++)
    if (io_is_spelling_of(cloud->fields[i].name, name))
      found = &cloud->fields[i];
  return found;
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

const gpcl_field *io_find_color(const gpcl_cloud *cloud) {
  for (size_t i = 0; i < cloud->field_count; i++)
    if (io_is_color(&cloud->fields[i]))
      return &cloud->fields[i];
  return NULL;
}
