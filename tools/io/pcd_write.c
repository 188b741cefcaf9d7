#include "comments.h"
#include "formats.h"
#include "lzf.h"
#include "pose.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

/* Only for compressed data, which holds one field of every point, then the next field. */
typedef struct pcd_writer {
  unsigned char *planes; /* followed by room for their compressed form */
  size_t size;
} pcd_writer;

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
  const size_t count = file->cloud.count;
  const char *comments = file->comments;
  io_write_text(output, "# .PCD v0.7 - Point Cloud Data file format\n");
  for (io_comment each; io_next_comment(&comments, &each);)
    io_write_text(output, "# %.*s\n", each.length, each.text);
  io_write_text(output, "VERSION 0.7\n");
  write_field_lines(output, file);
  io_write_text(output, "WIDTH %zu\nHEIGHT %zu\nVIEWPOINT ", count / file->height, file->height);
  for (int i = 0; i < IO_VIEWPOINT_SIZE; i++)
    io_write_value(output, &file->viewpoint[i], GPCL_FLOAT64, true);
  io_end_record(output, true);
  io_write_text(output, "POINTS %zu\nDATA %s\n", count, gpcl_encoding_name(file->encoding));
}

static bool choose_columns(io_writer *writer) {
  const gpcl_cloud *cloud = &writer->file.cloud;
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    const gpcl_type type = stored_type(&writer->file, field);
    for (size_t at = 0; at < io_field_size(field); at += io_type_size(type))
      IO_TRY(
          io_add_column(&writer->columns, field->offset + at, type, type, writer->output.report));
  }
  return true;
}

static bool allocate_planes(io_writer *writer) {
  pcd_writer *pcd = writer->state;
  const gpcl_cloud *cloud = &writer->file.cloud;
  pcd->size = io_packed_size(cloud) * cloud->count;
  if (cloud->count > UINT32_MAX || io_lzf_bound(pcd->size) > UINT32_MAX)
    return IO_FAIL(writer->output.report,
                   "%zu bytes are too many for binary_compressed; use binary", pcd->size);
  pcd->planes = malloc(pcd->size + io_lzf_bound(pcd->size));
  return pcd->planes || IO_FAIL(writer->output.report, "out of memory");
}

static bool open_pcd(io_writer *writer) {
  write_header(&writer->output, &writer->file);
  return writer->file.encoding == GPCL_ENCODING_COMPRESSED ? allocate_planes(writer)
                                                           : choose_columns(writer);
}

static void split_into_planes(const io_writer *writer, const gpcl_cloud *batch) {
  unsigned char *plane = ((pcd_writer *)writer->state)->planes;
  for (size_t i = 0; i < batch->field_count; i++) {
    const gpcl_field *field = &batch->fields[i];
    const size_t size = io_field_size(field), count = io_point_count(batch);
    if (!is_stored(&writer->file, field))
      continue;
    for (size_t point = 0; point < count; point++)
      memcpy(plane + (writer->points_written + point) * size,
             io_point(batch, point) + field->offset, size);
    plane += writer->file.cloud.count * size;
  }
}

static bool write_points(io_writer *writer, const gpcl_cloud *batch) {
  if (writer->file.encoding != GPCL_ENCODING_COMPRESSED)
    return io_write_records(&writer->output, &writer->columns, batch, writer->file.encoding);
  split_into_planes(writer, batch);
  return true;
}

static bool compress_planes(io_writer *writer) {
  const pcd_writer *pcd = writer->state;
  if (!pcd->planes)
    return true;
  unsigned char *packed = pcd->planes + pcd->size;
  const uint32_t sizes[] = {(uint32_t)io_lzf_compress(pcd->planes, pcd->size, packed),
                            (uint32_t)pcd->size};
  io_write_bytes(&writer->output, sizes, sizeof sizes);
  io_write_bytes(&writer->output, packed, sizes[0]);
  return true;
}

static void close_pcd(io_writer *writer) {
  free(((pcd_writer *)writer->state)->planes);
}

const io_write_steps io_pcd_writer = {.state_size = sizeof(pcd_writer),
                                      .open = open_pcd,
                                      .write = write_points,
                                      .finish = compress_planes,
                                      .close = close_pcd};
