/* LAS and LAZ. LASzip writes the file; this chooses its scale and offset, and fills each point. */
#include "formats.h"
#include "las_comments.h"
#include "las_layout.h"
#include "losses.h"
#include "positions.h"
#include "view.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

typedef struct las_writer {
  io_laszip laszip;
  io_las_layout layout;
  const gpcl_field *axes[3];
  bool keeps_scale; /* that of an earlier LAS file */
  bool was_rounded; /* a position moved by more than a hundredth of a step */
  size_t non_finite;
  bool is_open; /* LASzip has the file, and has not closed it */
} las_writer;

/* ---- Scale and offset ---- */

static double to_steps(const io_las_header *header, int axis, double coordinate) {
  return (coordinate - header->offset[axis]) / header->scale[axis];
}

static bool fits_32_bits(double steps) {
  return steps > INT32_MIN - 0.5 && steps < INT32_MAX + 0.5;
}

static bool holds(const io_las_header *header, int axis, const gpcl_io_bounds *bounds) {
  return fits_32_bits(to_steps(header, axis, bounds->min[axis])) &&
         fits_32_bits(to_steps(header, axis, bounds->max[axis]));
}

/* A round number near the middle. */
static void centre_offset(io_las_header *header, int axis, const gpcl_io_bounds *bounds) {
  const double unit = fmax(1, pow(10, round(log10(fabs(header->scale[axis]) * 1e8))));
  header->offset[axis] = round((bounds->min[axis] / 2 + bounds->max[axis] / 2) / unit) * unit + 0.0;
}

/* The power of ten that divides the longest side into at least ten million steps, which is as fine
 * as float32 would be. It is a millimetre at most. */
static double choose_scale(const gpcl_io_bounds *bounds) {
  enum { DIGITS = 7, FINEST = -9, COARSEST = -3 };
  double side = 0;
  for (int axis = 0; axis < 3; axis++)
    side = fmax(side, bounds->max[axis] - bounds->min[axis]);
  return pow(10, side > 0 ? fmin(fmax(floor(log10(side)) - DIGITS, FINEST), COARSEST) : FINEST);
}

/* An earlier scale and offset stay wherever the points fit them, so that so do their integers. */
static bool fit_scale(las_writer *las, const gpcl_io_bounds *bounds, gpcl_io_report *report) {
  io_las_header *header = las->laszip.header;
  if (!bounds)
    return las->keeps_scale || IO_FAIL(report, "a LAS file needs the bounds of its points");
  const bool had_scale = las->keeps_scale;
  for (int axis = 0; axis < 3; axis++) {
    if (!had_scale || !isnormal(header->scale[axis]))
      header->scale[axis] = choose_scale(bounds);
    if (bounds->min[axis] > bounds->max[axis] || (had_scale && holds(header, axis, bounds)))
      continue;
    for (centre_offset(header, axis, bounds); !holds(header, axis, bounds);
         centre_offset(header, axis, bounds)) {
      header->scale[axis] *= 10;
      las->keeps_scale = false;
      if (!isfinite(header->scale[axis]))
        return IO_FAIL(report, "the points lie too far apart for a LAS file");
    }
  }
  return true;
}

/* ---- Points ---- */

static void transfer_value(io_las_transfer *way, const unsigned char *point, io_las_point *packed) {
  unsigned char *to = (way->is_extra ? packed->extra_bytes : (unsigned char *)packed) + way->to;
  unsigned char value[sizeof(double)];
  if (way->type == way->stored && way->scale == 1 && way->offset == 0) {
    io_copy_value(value, point + way->from, io_type_size(way->type));
  } else {
    const double scaled =
        (io_value_as_double(point + way->from, way->type) - way->offset) / way->scale;
    if (!io_store_double(scaled, way->stored, value))
      way->was_changed |=
          !way->may_round || fabs(io_value_as_double(value, way->stored) - scaled) > 1;
  }
  if (!way->bits) {
    io_copy_value(to, value, io_type_size(way->stored));
    return;
  }
  const unsigned most = (1u << way->bits) - 1;
  way->was_changed |= *value > most;
  const unsigned bits = *value > most ? most : *value;
  *to = (unsigned char)((*to & ~(most << way->first_bit)) | bits << way->first_bit);
}

static bool pack_position(las_writer *las, const double position[3], gpcl_io_report *report) {
  for (int axis = 0; axis < 3; axis++) {
    const double steps = to_steps(las->laszip.header, axis, position[axis]);
    if (!fits_32_bits(steps))
      return IO_FAIL(report, "%c is %g, which the file's scale and offset cannot hold", 'x' + axis,
                     position[axis]);
    const long whole = lrint(steps);
    las->laszip.point->position[axis] = (int32_t)whole;
    las->was_rounded |= fabs(steps - (double)whole) > 0.01;
  }
  return true;
}

/* LASzip wants the three flags that all formats have in both of its places for them. */
static void copy_flags_to_legacy(io_las_point *point) {
  point->class_and_flags = (uint8_t)((point->channel_and_flags >> 4 & 7) << 5);
}

/* LASzip does not check every write, but errno shows that one has failed. */
static bool check_laszip(io_writer *writer, bool done) {
  const las_writer *las = writer->state;
  if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT || errno == EIO)
    writer->output.write_error = errno;
  return io_check_output(&writer->output) &&
         (done || io_fail_in_laszip(&las->laszip, "cannot write", writer->output.report));
}

static bool write_points(io_writer *writer, const gpcl_cloud *batch) {
  las_writer *las = writer->state;
  const io_laszip *laszip = &las->laszip;
  const bool is_extended = io_las_formats[laszip->header->point_format].parts & IO_LAS_EXTENDED;
  for (size_t index = 0; index < io_point_count(batch); index++) {
    const unsigned char *point = io_point(batch, index);
    double position[3];
    if (!io_get_position(point, las->axes, position)) {
      las->non_finite++;
      continue;
    }
    IO_TRY(pack_position(las, position, writer->output.report));
    for (size_t i = 0; i < las->layout.transfer_count; i++)
      transfer_value(&las->layout.transfers[i], point, laszip->point);
    if (is_extended)
      copy_flags_to_legacy(laszip->point);
    errno = 0;
    IO_TRY(check_laszip(writer, laszip->call->write_point(laszip->handle) == 0 &&
                                    laszip->call->update_inventory(laszip->handle) == 0));
  }
  return true;
}

/* ---- The file ---- */

static bool start_file(io_writer *writer) {
  enum { FIRST_OF_ONE = 1 | 1 << 3, EXTENDED_FIRST_OF_ONE = 1 | 1 << 4 };
  las_writer *las = writer->state;
  const io_laszip *laszip = &las->laszip;
  char path[PATH_MAX];
  IO_TRY(io_name_output(&writer->output, path));
  las->is_open = true;
  strcpy(laszip->header->software, "gpcl");
  errno = 0;
  IO_TRY(
      check_laszip(writer, laszip->call->preserve_generating_software(laszip->handle, 1) == 0 &&
                               laszip->call->request_native_extension(laszip->handle, 1) == 0 &&
                               laszip->call->open_writer(laszip->handle, path,
                                                         io_has_ending(writer->path, "laz")) == 0));
  if (!las->layout.has_returns) {
    laszip->point->returns = FIRST_OF_ONE;
    laszip->point->extended_returns = EXTENDED_FIRST_OF_ONE;
  }
  return true;
}

static bool open_las(io_writer *writer) {
  las_writer *las = writer->state;
  const gpcl_cloud_file *file = &writer->file;
  gpcl_io_report *report = writer->output.report;
  if (!io_find_axes(&file->cloud, las->axes))
    return IO_FAIL(report, "a LAS file needs the fields x, y and z");
  if (file->cloud.count > UINT32_MAX)
    return IO_FAIL(report, "%zu points are more than LASzip can count", file->cloud.count);
  IO_TRY(io_start_laszip(&las->laszip, report));
  io_las_header *header = las->laszip.header;
  header->scale[0] = 0;
  IO_TRY(io_restore_las_header(file->comments, &las->laszip, report));
  const bool is_restored = las->keeps_scale = header->scale[0] != 0;
  return fit_scale(las, writer->bounds, report) &&
         io_plan_las_layout(&file->cloud, is_restored, &las->laszip, &las->layout, report) &&
         start_file(writer);
}

static void warn_of_losses(const io_writer *writer) {
  const las_writer *las = writer->state;
  const double *scale = las->laszip.header->scale;
  gpcl_io_report *report = writer->output.report;
  if (las->was_rounded && !las->keeps_scale)
    io_warn(report, "rounded positions to steps of %g", fmax(fmax(scale[0], scale[1]), scale[2]));
  if (las->non_finite > 0)
    io_warn(report, "left out %zu points whose position is not finite", las->non_finite);
  for (size_t i = 0; i < las->layout.transfer_count; i++)
    if (las->layout.transfers[i].was_changed)
      io_warn(report, "changed values of field '%.40s' that point format %u cannot hold",
              las->layout.transfers[i].field->name, las->laszip.header->point_format);
  io_warn_of_rows_and_viewpoint(&writer->file, report);
  if (io_has_ending(writer->path, "copc.laz"))
    io_warn(report, "is plain LAZ, without the index of COPC");
}

static bool finish_las(io_writer *writer) {
  las_writer *las = writer->state;
  warn_of_losses(writer);
  errno = 0;
  las->is_open = las->laszip.call->close_writer(las->laszip.handle) != 0;
  return check_laszip(writer, !las->is_open);
}

/* LASzip lets go of a file only once it has written the end, which on a full disk it cannot. So an
 * abandoned file gives its space back first. */
static void close_las(io_writer *writer) {
  las_writer *las = writer->state;
  if (las->is_open && ftruncate(fileno(writer->output.stream), 0) != 0)
    writer->output.write_error = errno;
  io_stop_laszip(&las->laszip);
  io_free_las_layout(&las->layout);
}

const io_write_steps io_las_writer = {.state_size = sizeof(las_writer),
                                      .needs_bounds = true,
                                      .open = open_las,
                                      .write = write_points,
                                      .finish = finish_las,
                                      .close = close_las};
