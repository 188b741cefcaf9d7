#include "cloud_file.h"

#include "builder.h"
#include "formats.h"
#include "pose.h"
#include "view.h"

#include <locale.h>
#include <string.h>
#include <strings.h>

typedef struct file_format {
  const char *ending;
  bool (*read)(io_input *input, gpcl_cloud_file *file);
  bool (*write)(io_output *output, const gpcl_cloud_file *file);
  gpcl_encoding last_encoding;
} file_format;

static const file_format formats[] = {{"pcd", io_read_pcd, io_write_pcd, GPCL_ENCODING_COMPRESSED},
                                      {"ply", io_read_ply, io_write_ply, GPCL_ENCODING_ASCII},
                                      {"bin", io_read_kitti, io_write_kitti, GPCL_ENCODING_BINARY}};

bool gpcl_has_ending(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot + 1, ending) == 0;
}

static const file_format *find_format(const char *path) {
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
    if (gpcl_has_ending(path, formats[i].ending))
      return &formats[i];
  return NULL;
}

const char *gpcl_cloud_format(const char *path) {
  const file_format *format = find_format(path);
  return format ? format->ending : NULL;
}

static bool require_format(const char *path, const file_format **format, gpcl_io_report *report) {
  *format = find_format(path);
  if (gpcl_has_ending(path, "gpc"))
    return IO_FAIL(report, "only 'gpcl decode' reads a .gpc file, and only 'gpcl encode' writes "
                           "one; here the name must end in .pcd, .ply or .bin");
  return *format || IO_FAIL(report, "unknown format: the name must end in .pcd, .ply or .bin");
}

/* Numbers have a decimal point whatever the program's locale. Only this thread is affected. */
static locale_t begin_call(gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    io_set_error(report, "out of memory");
  return plain ? uselocale(plain) : plain;
}

static void end_call(locale_t callers, const char *path, gpcl_io_report *report) {
  if (callers)
    freelocale(uselocale(callers));
  io_finish_report(report, path);
}

static bool read_file(const char *path, gpcl_cloud_file *file, gpcl_io_report *report) {
  const file_format *format;
  io_input input;
  bool done = io_open_input(&input, path, report) && require_format(path, &format, report) &&
              format->read(&input, file);
  io_close_input(&input);
  return done;
}

bool gpcl_read_cloud(const char *path, gpcl_cloud_file *file, gpcl_io_report *report) {
  *file = (gpcl_cloud_file){.height = 1};
  io_complete_viewpoint(file->viewpoint);
  locale_t callers = begin_call(report);
  bool done = callers && read_file(path, file, report);
  end_call(callers, path, report);
  if (!done)
    gpcl_free_cloud(file);
  return done;
}

static bool check_field(const gpcl_field *field, size_t stride, gpcl_io_report *report) {
  if (!field->name || !field->name[0] || strpbrk(field->name, " \t\r\n"))
    return IO_FAIL(report, "the field name '%.40s' is not one word",
                   field->name ? field->name : "");
  if (!io_describe_type(field->type))
    return IO_FAIL(report, "field '%.40s' has the unknown type %d", field->name, (int)field->type);
  if (field->offset > stride ||
      io_element_count(field) > (stride - field->offset) / io_type_size(field->type))
    return IO_FAIL(report, "field '%.40s' ends beyond the point's %zu bytes", field->name, stride);
  return true;
}

static bool check_view(const gpcl_cloud *cloud, gpcl_io_report *report) {
  if (cloud->memory == GPCL_MEMORY_DEVICE || (cloud->count > 0 && !cloud->data))
    return IO_FAIL(report, "the points are not in host memory");
  IO_TRY(io_check_point_count(io_point_count(cloud), report));
  bool has_data = false;
  for (size_t i = 0; i < cloud->field_count; i++) {
    IO_TRY(check_field(&cloud->fields[i], cloud->stride, report));
    has_data |= !io_is_padding(&cloud->fields[i]);
  }
  for (size_t i = 0; cloud->indices && i < cloud->index_count; i++)
    if (cloud->indices[i] < 0 || (size_t)cloud->indices[i] >= cloud->count)
      return IO_FAIL(report, "index %d is not among the %zu points", cloud->indices[i],
                     cloud->count);
  return has_data || IO_FAIL(report, "the cloud has no fields");
}

static bool require_writer(const char *path, gpcl_encoding encoding, const file_format **format,
                           gpcl_io_report *report) {
  IO_TRY(require_format(path, format, report));
  return (unsigned)encoding <= (*format)->last_encoding ||
         IO_FAIL(report, "a .%s file cannot be %s; use binary, or a .pcd file", (*format)->ending,
                 gpcl_encoding_name(encoding));
}

bool gpcl_check_output(const char *path, gpcl_encoding encoding, gpcl_io_report *report) {
  const file_format *format;
  *report = (gpcl_io_report){0};
  bool possible = require_writer(path, encoding, &format, report);
  io_finish_report(report, path);
  return possible;
}

static bool write_file(const char *path, const gpcl_cloud_file *file, gpcl_io_report *report) {
  const file_format *format;
  IO_TRY(require_writer(path, file->encoding, &format, report));
  IO_TRY(check_view(&file->cloud, report));
  if (io_point_count(&file->cloud) % file->height != 0)
    return IO_FAIL(report, "%zu points do not fill %zu rows", io_point_count(&file->cloud),
                   file->height);
  io_output output;
  bool done = io_open_output(&output, path, report) && format->write(&output, file) &&
              io_commit_output(&output);
  io_close_output(&output);
  return done;
}

bool gpcl_write_cloud(const char *path, const gpcl_cloud_file *file, gpcl_encoding encoding,
                      gpcl_io_report *report) {
  gpcl_cloud_file complete = *file;
  complete.encoding = encoding;
  if (file->height == 0 || file->cloud.indices)
    complete.height = 1;
  io_complete_viewpoint(complete.viewpoint);
  locale_t callers = begin_call(report);
  bool done = callers && write_file(path, &complete, report);
  end_call(callers, path, report);
  return done;
}
