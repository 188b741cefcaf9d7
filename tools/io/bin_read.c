/* A .bin file is records with no header. Unless the caller names the columns, they are KITTI's. */
#include "column_names.h"
#include "formats.h"

#include <inttypes.h>

static bool open_bin(io_reader *reader) {
  io_input *input = &reader->input;
  gpcl_cloud *cloud = &reader->file.cloud;
  const char *columns = reader->options.columns ? reader->options.columns : "x,y,z,intensity";
  IO_TRY(io_parse_column_names(columns, GPCL_FLOAT32, cloud, input->report));
  cloud->count = input->bytes_left / cloud->stride;
  return input->bytes_left % cloud->stride == 0 ||
         IO_FAIL(input->report, "%" PRIu64 " bytes are not whole points", input->bytes_left);
}

static bool read_records(io_reader *reader, unsigned char *points, size_t count) {
  return io_read_bytes(&reader->input, points, count * reader->file.cloud.stride);
}

const io_read_steps io_bin_reader = {.open = open_bin, .read = read_records};
