/* A .bin file is records with no header. Unless the caller names the columns, they are KITTI's four
 * floats, or the five of nuScenes if the name ends as its files' do. */
#include "bin_layout.h"
#include "column_names.h"
#include "formats.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define NAME_THEM "name its columns, as in --columns "

static bool refuse_header(io_input *input) {
  static const char *const starts[] = {"# .PCD", "ply\n", "ply\r", "LASF"};
  char start[sizeof "# .PCD"] = "";
  if (pread(fileno(input->stream), start, sizeof start - 1, 0) > 0)
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
      if (strncmp(start, starts[i], strlen(starts[i])) == 0)
        return IO_FAIL(input->report, "has a header, so is no KITTI scan; name it .pcd, .ply or "
                                      ".las");
  return true;
}

static bool refuse_width(size_t width, gpcl_io_report *report) {
  static const char letters[] = ",a,b,c,d,e,f,g,h,i,j,k,l,m";
  return IO_FAIL(report,
                 "seems to have %zu floats for each point, and not KITTI's four; " NAME_THEM
                 "x,y,z%.*s",
                 width, 2 * ((int)width - 3), letters);
}

static bool assume_columns(io_reader *reader, const char **columns) {
  enum { NUSCENES_WIDTH = 5 };
  io_input *input = &reader->input;
  const uint64_t size = input->bytes_left;
  const bool is_nuscenes = io_has_ending(reader->path, IO_NUSCENES_ENDING) &&
                           size % (NUSCENES_WIDTH * sizeof(float)) == 0;
  const size_t assumed = is_nuscenes ? NUSCENES_WIDTH : IO_KITTI_WIDTH;
  io_bin_layout layout;
  IO_TRY(refuse_header(input) && io_find_bin_layout(input, assumed, &layout));
  if (!layout.holds_floats)
    return IO_FAIL(input->report, "does not hold KITTI's float32 numbers; " NAME_THEM
                                  "x:float64,y:float64,z:float64,intensity:float64");
  if (layout.width != assumed && layout.width != IO_KITTI_WIDTH)
    return refuse_width(layout.width, input->report);
  *columns = layout.width == IO_KITTI_WIDTH ? "x,y,z,intensity" : "x,y,z,intensity,ring";
  return size % (layout.width * sizeof(float)) == 0 ||
         IO_FAIL(input->report,
                 "%" PRIu64 " bytes are not whole KITTI points of four floats: the file is cut "
                 "short, or has another layout; if so, " NAME_THEM "x,y,z",
                 size);
}

static bool open_bin(io_reader *reader) {
  io_input *input = &reader->input;
  gpcl_cloud *cloud = &reader->file.cloud;
  const char *columns = reader->options.columns;
  IO_TRY(columns || assume_columns(reader, &columns));
  IO_TRY(io_parse_column_names(columns, GPCL_FLOAT32, cloud, input->report));
  cloud->count = input->bytes_left / cloud->stride;
  reader->record_size = cloud->stride;
  return input->bytes_left % cloud->stride == 0 ||
         IO_FAIL(input->report,
                 "%" PRIu64 " bytes are not whole points of the %zu bytes that --columns lists",
                 input->bytes_left, cloud->stride);
}

static bool read_records(io_reader *reader, unsigned char *points, size_t count) {
  return io_read_bytes(&reader->input, points, count * reader->file.cloud.stride);
}

const io_read_steps io_bin_reader = {.open = open_bin, .read = read_records};
