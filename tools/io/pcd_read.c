#include "builder.h"
#include "formats.h"
#include "lzf.h"
#include "pcd_header.h"
#include "view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static bool read_text(io_input *input, gpcl_cloud *cloud, size_t count) {
  IO_TRY(io_check_file_holds(input, count, values_per_point(cloud) * strlen("0 "), true));
  unsigned char *points = io_allocate_points(cloud, count, input->report);
  IO_TRY(points);
  for (size_t i = 0; i < count; i++) {
    IO_TRY(io_next_line(input));
    if (io_at_end(input))
      return IO_FAIL_SHORT(input, count, i);
    IO_TRY(read_text_point(input, cloud, points + i * cloud->stride));
  }
  io_warn_of_surplus(input, count, true);
  return true;
}

static bool read_binary(io_input *input, gpcl_cloud *cloud, size_t count) {
  IO_TRY(io_check_file_holds(input, count, cloud->stride, false));
  unsigned char *points = io_allocate_points(cloud, count, input->report);
  IO_TRY(points && io_read_bytes(input, points, count * cloud->stride));
  io_warn_of_surplus(input, count, false);
  return true;
}

/* Compressed data holds one field of every point, then the next field. */
static void interleave(const unsigned char *planes, bool with_padding, const gpcl_cloud *cloud,
                       unsigned char *points) {
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    size_t size = io_field_size(field);
    if (with_padding || !io_is_padding(field))
      for (size_t point = 0; point < cloud->count; point++, planes += size)
        memcpy(points + point * cloud->stride + field->offset, planes, size);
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

static bool read_compressed(io_input *input, gpcl_cloud *cloud, size_t count) {
  uint32_t packed_size, size;
  IO_TRY(io_read_bytes(input, &packed_size, sizeof packed_size));
  IO_TRY(io_read_bytes(input, &size, sizeof size));
  IO_TRY(check_sizes(input, cloud, count, packed_size, size));
  unsigned char *planes = malloc((size_t)size + 1);
  if (!planes)
    return IO_FAIL(input->report, "out of memory");
  unsigned char *points = unpack(input, packed_size, planes, size)
                              ? io_allocate_points(cloud, count, input->report)
                              : NULL;
  if (points)
    interleave(planes, size == count * cloud->stride, cloud, points);
  free(planes);
  return points != NULL;
}

bool io_read_pcd(io_input *input, gpcl_cloud_file *file) {
  size_t count;
  IO_TRY(io_read_pcd_header(input, file, &count));
  if (file->encoding == GPCL_ENCODING_ASCII)
    return read_text(input, &file->cloud, count);
  /* Some writers give an empty compressed cloud no sizes. */
  if (file->encoding == GPCL_ENCODING_BINARY || count == 0)
    return read_binary(input, &file->cloud, count);
  return read_compressed(input, &file->cloud, count);
}
