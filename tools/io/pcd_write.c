#include "formats.h"
#include "lzf.h"
#include "pose.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

/* PCL cannot read padding fields in a compressed file. */
static bool is_stored(const gpcl_cloud_file *file, const gpcl_field *field) {
  return file->encoding != GPCL_ENCODING_COMPRESSED || !io_is_padding(field);
}

/* In text, a colour is written as an integer, as PCL does: seen as a float, an opaque colour can be
 * a NaN, whose bits text would lose. */
static gpcl_type stored_type(const gpcl_cloud_file *file, const gpcl_field *field) {
  bool as_text = file->encoding == GPCL_ENCODING_ASCII;
  return as_text && io_is_color(field) && field->type == GPCL_FLOAT32 ? GPCL_UINT32 : field->type;
}

static void write_field_lines(io_output *output, const gpcl_cloud_file *file) {
  enum { FIELDS, SIZE, TYPE, COUNT };
  static const char *const keywords[] = {"FIELDS", "SIZE", "TYPE", "COUNT"};
  for (int line = FIELDS; line <= COUNT; line++) {
    io_write_text(output, "%s", keywords[line]);
    for (size_t i = 0; i < file->cloud.field_count; i++) {
      const gpcl_field *field = &file->cloud.fields[i];
      const io_type_info *type = io_describe_type(stored_type(file, field));
      if (!is_stored(file, field))
        continue;
      if (line == FIELDS)
        io_write_text(output, " %s", field->name);
      else if (line == TYPE)
        io_write_text(output, " %c", type->kind);
      else
        io_write_text(output, " %zu", line == SIZE ? type->size : io_element_count(field));
    }
    io_write_text(output, "\n");
  }
}

static void write_header(io_output *output, const gpcl_cloud_file *file) {
  size_t count = io_point_count(&file->cloud);
  io_write_text(output, "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\n");
  write_field_lines(output, file);
  io_write_text(output, "WIDTH %zu\nHEIGHT %zu\nVIEWPOINT ", count / file->height, file->height);
  for (int i = 0; i < IO_VIEWPOINT_SIZE; i++)
    io_write_value(output, &file->viewpoint[i], GPCL_FLOAT64, true);
  io_end_record(output, true);
  io_write_text(output, "POINTS %zu\nDATA %s\n", count, gpcl_encoding_name(file->encoding));
}

static void write_records(io_output *output, const gpcl_cloud_file *file) {
  const gpcl_cloud *cloud = &file->cloud;
  bool as_text = file->encoding == GPCL_ENCODING_ASCII;
  for (size_t index = 0; index < io_point_count(cloud) && !output->write_error; index++) {
    const unsigned char *point = io_point(cloud, index);
    for (size_t i = 0; i < cloud->field_count; i++) {
      const gpcl_field *field = &cloud->fields[i];
      gpcl_type type = stored_type(file, field);
      for (size_t at = 0; at < io_field_size(field); at += io_type_size(type))
        io_write_value(output, point + field->offset + at, type, as_text);
    }
    io_end_record(output, as_text);
  }
}

/* Whether the points already lie in memory as a binary file has them. */
static bool is_packed(const gpcl_cloud *cloud) {
  size_t offset = 0;
  for (size_t i = 0; i < cloud->field_count; offset += io_field_size(&cloud->fields[i++]))
    if (cloud->fields[i].offset != offset)
      return false;
  return offset == cloud->stride && !cloud->indices && cloud->row_stride == 0;
}

static void split_into_planes(const gpcl_cloud_file *file, unsigned char *planes) {
  const gpcl_cloud *cloud = &file->cloud;
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    size_t size = io_field_size(field), count = io_point_count(cloud);
    if (is_stored(file, field))
      for (size_t point = 0; point < count; point++, planes += size)
        memcpy(planes, io_point(cloud, point) + field->offset, size);
  }
}

static bool write_compressed(io_output *output, const gpcl_cloud_file *file) {
  size_t size = io_packed_size(&file->cloud) * io_point_count(&file->cloud);
  if (io_lzf_bound(size) > UINT32_MAX)
    return IO_FAIL(output->report, "%zu bytes are too many for binary_compressed; use binary",
                   size);
  unsigned char *planes = malloc(size + io_lzf_bound(size));
  if (!planes)
    return IO_FAIL(output->report, "out of memory");
  unsigned char *packed = planes + size;
  split_into_planes(file, planes);
  const uint32_t sizes[] = {(uint32_t)io_lzf_compress(planes, size, packed), (uint32_t)size};
  io_write_bytes(output, sizes, sizeof sizes);
  io_write_bytes(output, packed, sizes[0]);
  free(planes);
  return true;
}

bool io_write_pcd(io_output *output, const gpcl_cloud_file *file) {
  write_header(output, file);
  if (file->encoding == GPCL_ENCODING_COMPRESSED)
    return write_compressed(output, file);
  if (file->encoding == GPCL_ENCODING_BINARY && is_packed(&file->cloud))
    io_write_bytes(output, file->cloud.data, file->cloud.count * file->cloud.stride);
  else
    write_records(output, file);
  return true;
}
