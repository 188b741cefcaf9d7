#include "builder.h"
#include "formats.h"
#include "lzf.h"
#include "pcd_header.h"
#include "view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Only for compressed data, which holds one field of every point, then the next field. */
typedef struct pcd_reader {
  unsigned char *planes;
  bool has_padding;
} pcd_reader;

static size_t values_per_point(const gpcl_cloud *cloud) {
  size_t count = 0;
  for (size_t i = 0; i < cloud->field_count; i++)
    count += cloud->fields[i].count;
  return count;
}

static bool read_text_point(io_input *input, const gpcl_cloud *cloud, unsigned char *point) {
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    for (size_t at = 0; at < io_field_size(field); at += io_type_size(field->type))
      IO_TRY(io_read_value(input, field->name, field->type, point + field->offset + at));
  }
  return !io_next_word(input) ||
         IO_FAIL_LINE(input, "more than the header's %zu values", values_per_point(cloud));
}

static bool read_text(io_reader *reader, unsigned char *points, size_t count) {
  const gpcl_cloud *cloud = &reader->file.cloud;
  for (size_t i = 0; i < count; i++) {
    IO_TRY(io_next_line(&reader->input));
    if (io_at_end(&reader->input))
      return IO_FAIL_SHORT(&reader->input, cloud->count, reader->points_read + i);
    IO_TRY(read_text_point(&reader->input, cloud, points + i * cloud->stride));
  }
  return true;
}

static void interleave(const io_reader *reader, unsigned char *points, size_t count) {
  const pcd_reader *pcd = reader->state;
  const gpcl_cloud *cloud = &reader->file.cloud;
  const unsigned char *plane = pcd->planes;
  if (!pcd->has_padding)
    memset(points, 0, count * cloud->stride);
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    const size_t size = io_field_size(field);
    if (!pcd->has_padding && io_is_padding(field))
      continue;
    for (size_t point = 0; point < count; point++)
      memcpy(points + point * cloud->stride + field->offset,
             plane + (reader->points_read + point) * size, size);
    plane += cloud->count * size;
  }
}

static bool unpack(io_input *input, size_t packed_size, unsigned char *plain, size_t size) {
  unsigned char *packed = malloc(packed_size + 1);
  bool done = (packed || IO_FAIL(input->report, "out of memory")) &&
              io_read_bytes(input, packed, packed_size) &&
              (io_lzf_decompress(packed, packed_size, plain, size) ||
               IO_FAIL(input->report, "the compressed data is damaged"));
  free(packed);
  return done;
}

static bool check_sizes(io_input *input, const gpcl_cloud *cloud, uint64_t count,
                        uint64_t packed_size, uint64_t size) {
  if (packed_size > input->bytes_left)
    return IO_FAIL(input->report,
                   "header says %" PRIu64 " compressed bytes, data ends after %" PRIu64,
                   packed_size, input->bytes_left);
  /* Writers differ on whether padding fields are stored. */
  if (size != count * cloud->stride && size != count * io_packed_size(cloud))
    return IO_FAIL(input->report,
                   "header says %" PRIu64 " points of %zu bytes, data unpacks to %" PRIu64 " bytes",
                   count, cloud->stride, size);
  /* Refuse a size that the compressed bytes could not expand to. Padding counts even if it is not
   * stored, or a header could claim any amount of memory. */
  if (count * cloud->stride > packed_size * IO_LZF_BEST_RATIO)
    return IO_FAIL(input->report,
                   "header says %" PRIu64 " points, more than %" PRIu64 " compressed bytes hold",
                   count, packed_size);
  return true;
}

static bool read_planes(io_input *input, const gpcl_cloud *cloud, pcd_reader *pcd) {
  uint32_t packed_size, size;
  IO_TRY(io_check_point_count(cloud->count, input->report));
  IO_TRY(io_read_bytes(input, &packed_size, sizeof packed_size));
  IO_TRY(io_read_bytes(input, &size, sizeof size));
  IO_TRY(check_sizes(input, cloud, cloud->count, packed_size, size));
  pcd->has_padding = size == cloud->count * cloud->stride;
  pcd->planes = malloc((size_t)size + 1);
  return (pcd->planes || IO_FAIL(input->report, "out of memory")) &&
         unpack(input, packed_size, pcd->planes, size);
}

static bool open_pcd(io_reader *reader) {
  io_input *input = &reader->input;
  const gpcl_cloud *cloud = &reader->file.cloud;
  IO_TRY(io_read_pcd_header(input, &reader->file));
  input->comments = NULL;
  if (reader->file.encoding == GPCL_ENCODING_ASCII)
    return io_check_file_holds(input, cloud->count, values_per_point(cloud) * strlen("0 "), true);
  reader->record_size = reader->file.encoding == GPCL_ENCODING_BINARY ? cloud->stride : 0;
  /* Some writers give an empty compressed cloud no sizes. */
  if (reader->file.encoding == GPCL_ENCODING_BINARY || cloud->count == 0)
    return io_check_file_holds(input, cloud->count, cloud->stride, false);
  return read_planes(input, cloud, reader->state);
}

static bool read_points(io_reader *reader, unsigned char *points, size_t count) {
  if (reader->file.encoding == GPCL_ENCODING_ASCII)
    return read_text(reader, points, count);
  if (reader->file.encoding == GPCL_ENCODING_BINARY)
    return io_read_bytes(&reader->input, points, count * reader->file.cloud.stride);
  interleave(reader, points, count);
  return true;
}

static bool finish_pcd(io_reader *reader) {
  if (!((pcd_reader *)reader->state)->planes)
    io_warn_of_surplus(&reader->input, reader->file.cloud.count,
                       reader->file.encoding == GPCL_ENCODING_ASCII);
  return true;
}

static void close_pcd(io_reader *reader) {
  free(((pcd_reader *)reader->state)->planes);
}

const io_read_steps io_pcd_reader = {.state_size = sizeof(pcd_reader),
                                     .open = open_pcd,
                                     .read = read_points,
                                     .finish = finish_pcd,
                                     .close = close_pcd};
