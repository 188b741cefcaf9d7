/* KITTI's Velodyne scans: no header, then float32 x, y, z and intensity for each point. */
#include "builder.h"
#include "formats.h"
#include "pose.h"
#include "view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { INTENSITY = 3, COLUMNS };
static const char *const names[COLUMNS] = {"x", "y", "z", "intensity"};

static bool starts_with(const gpcl_cloud *cloud, const char *text) {
  return cloud->count > 0 && memcmp(cloud->data, text, strlen(text)) == 0;
}

/* Recognises nuScenes, whose points have a ring number as a fifth float. The file's size does not
 * tell, as it is often a multiple of 16 bytes too. Read five at a time, its fifth column is all
 * whole numbers and its first mostly not. In a KITTI file both would be a mix of all four columns.
 */
static bool has_five_columns(const gpcl_cloud *cloud) {
  enum { RING = COLUMNS, WIDTH, FEWEST_POINTS = 32 };
  const float *values = cloud->data;
  size_t count = cloud->count * COLUMNS / WIDTH, fractional = 0;
  if (cloud->count % WIDTH != 0 || count < FEWEST_POINTS)
    return false;
  for (size_t i = 0; i < count; i++, values += WIDTH) {
    if (values[RING] != truncf(values[RING]))
      return false;
    fractional += values[0] != truncf(values[0]);
  }
  return fractional > count / 2;
}

bool io_read_kitti(io_input *input, gpcl_cloud_file *file) {
  gpcl_cloud *cloud = &file->cloud;
  for (int i = 0; i < COLUMNS; i++)
    IO_TRY(io_add_field(cloud, names[i], GPCL_FLOAT32, 1, input->report));
  if (input->bytes_left % cloud->stride != 0)
    return IO_FAIL(input->report,
                   "%" PRIu64 " bytes are not whole KITTI points of four floats: the file is cut "
                   "short or has another layout",
                   input->bytes_left);
  uint64_t count = input->bytes_left / cloud->stride;
  IO_TRY(io_check_point_count(count, input->report));
  unsigned char *points = io_allocate_points(cloud, count, input->report);
  IO_TRY(points && io_read_bytes(input, points, count * cloud->stride));
  if (starts_with(cloud, "# .PCD") || starts_with(cloud, "ply\nformat"))
    return IO_FAIL(input->report, "has a header, so is no KITTI scan; name it .pcd or .ply");
  if (has_five_columns(cloud))
    return IO_FAIL(input->report,
                   "has five floats for each point, as in nuScenes; a KITTI scan has four");
  return true;
}

static void warn_of_losses(const gpcl_cloud_file *file, const gpcl_field *const *kept,
                           gpcl_io_report *report) {
  for (size_t i = 0; i < file->cloud.field_count; i++) {
    const gpcl_field *field = &file->cloud.fields[i];
    bool is_kept = false;
    for (int column = 0; column < COLUMNS; column++)
      is_kept |= field == kept[column];
    if (!is_kept && !io_is_padding(field))
      io_warn(report, "left out field '%.40s'", field->name);
    else if (is_kept && io_element_count(field) > 1)
      io_warn(report, "left out all but the first value of field '%.40s'", field->name);
  }
  if (file->height > 1)
    io_warn(report, "left out the organisation in rows");
  if (!io_is_identity(file->viewpoint))
    io_warn(report, "left out the viewpoint");
}

/* Returns false if rounding to float changed the value. A missing field gives zeros. */
static bool write_column(io_output *output, const unsigned char *point, const gpcl_field *field) {
  double value = field ? io_value_as_double(point + field->offset, field->type) : 0;
  float narrow = (float)value;
  io_write_bytes(output, &narrow, sizeof narrow);
  return narrow == value || isnan(value);
}

bool io_write_kitti(io_output *output, const gpcl_cloud_file *file) {
  const gpcl_cloud *cloud = &file->cloud;
  const gpcl_field *kept[COLUMNS];
  for (int i = 0; i < COLUMNS; i++) {
    kept[i] = io_find_field(cloud, names[i]);
    if (!kept[i] && i != INTENSITY)
      return IO_FAIL(output->report, "a KITTI scan needs the field '%s'", names[i]);
  }
  if (!kept[INTENSITY])
    kept[INTENSITY] = io_find_field(cloud, "scalar_intensity"); /* CloudCompare's name */

  bool rounded[COLUMNS] = {false};
  for (size_t index = 0; index < io_point_count(cloud); index++)
    for (int i = 0; i < COLUMNS; i++)
      rounded[i] |= !write_column(output, io_point(cloud, index), kept[i]);
  for (int i = 0; i < COLUMNS; i++)
    if (rounded[i])
      io_warn(output->report, "rounded field '%s' to float32", names[i]);
  warn_of_losses(file, kept, output->report);
  if (output->report->warning[0])
    io_warn(output->report, "a KITTI scan holds only float32 x, y, z and intensity");
  return true;
}
