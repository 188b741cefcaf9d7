#include "builder.h"

#include "value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void *io_grow(void *array, size_t count, size_t element_size, gpcl_io_report *report) {
  /* The array doubles whenever its count reaches a power of two, so no capacity is stored. */
  if (count & (count - 1))
    return array;
  void *grown = realloc(array, (count ? 2 * count : 1) * element_size);
  if (!grown)
    io_set_error(report, "out of memory");
  return grown;
}

bool io_add_field(gpcl_cloud *cloud, const char *name, gpcl_type type, size_t count,
                  gpcl_io_report *report) {
  if (count > (GPCL_MAX_STRIDE - cloud->stride) / io_type_size(type))
    return IO_FAIL(report, "field '%.40s' takes a point past the limit of %zu bytes", name,
                   GPCL_MAX_STRIDE);
  gpcl_field *fields = io_grow((void *)cloud->fields, cloud->field_count, sizeof *fields, report);
  IO_TRY(fields);
  cloud->fields = fields;
  char *copy = strdup(name);
  if (!copy)
    return IO_FAIL(report, "out of memory");
  fields[cloud->field_count++] =
      (gpcl_field){.name = copy, .offset = cloud->stride, .type = type, .count = count};
  cloud->stride += count * io_type_size(type);
  return true;
}

bool io_check_point_count(uint64_t count, gpcl_io_report *report) {
  return count <= GPCL_MAX_POINTS ||
         IO_FAIL(report, "%" PRIu64 " points are past the limit of %zu", count, GPCL_MAX_POINTS);
}

unsigned char *io_allocate_points(gpcl_cloud *cloud, size_t count, gpcl_io_report *report) {
  unsigned char *points = calloc(count ? count : 1, cloud->stride);
  if (!points)
    io_set_error(report, "out of memory for %zu points of %zu bytes", count, cloud->stride);
  cloud->data = points;
  cloud->count = count;
  return points;
}

void io_free_file(gpcl_cloud_file *file) {
  for (size_t i = 0; i < file->cloud.field_count; i++)
    free((void *)file->cloud.fields[i].name);
  free((void *)file->cloud.fields);
  free((void *)file->cloud.data);
  free((void *)file->comments);
  *file = (gpcl_cloud_file){0};
}
