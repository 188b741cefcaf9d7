/* Writes a file of any format in batches. A whole file is one batch. */
#include "builder.h"
#include "call.h"
#include "cloud_file.h"
#include "format_table.h"
#include "pose.h"
#include "positions.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

struct gpcl_cloud_writer {
  io_writer stored;
  const io_write_steps *steps;
};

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

static bool check_fields(const gpcl_cloud *cloud, gpcl_io_report *report) {
  bool has_data = false;
  for (size_t i = 0; i < cloud->field_count; i++) {
    IO_TRY(check_field(&cloud->fields[i], cloud->stride, report));
    has_data |= !io_is_padding(&cloud->fields[i]);
  }
  return has_data || IO_FAIL(report, "the cloud has no fields");
}

static bool check_view(const gpcl_cloud *cloud, gpcl_io_report *report) {
  if (cloud->memory == GPCL_MEMORY_DEVICE || (cloud->count > 0 && !cloud->data))
    return IO_FAIL(report, "the points are not in host memory");
  IO_TRY(io_check_point_count(io_point_count(cloud), report) && check_fields(cloud, report));
  for (size_t i = 0; cloud->indices && i < cloud->index_count; i++)
    if (cloud->indices[i] < 0 || (size_t)cloud->indices[i] >= cloud->count)
      return IO_FAIL(report, "index %d is not among the %zu points", cloud->indices[i],
                     cloud->count);
  return true;
}

static gpcl_cloud_file complete_header(const gpcl_cloud_file *given, gpcl_encoding encoding) {
  gpcl_cloud_file header = *given;
  header.cloud = (gpcl_cloud){.count = io_point_count(&given->cloud),
                              .stride = given->cloud.stride,
                              .fields = given->cloud.fields,
                              .field_count = given->cloud.field_count};
  header.encoding = encoding;
  if (given->height == 0 || given->cloud.indices)
    header.height = 1;
  io_complete_viewpoint(header.viewpoint);
  return header;
}

static bool open_writer(const char *path, const gpcl_cloud_file *header, gpcl_encoding encoding,
                        const gpcl_io_bounds *bounds, gpcl_cloud_writer **opened,
                        gpcl_io_report *report) {
  gpcl_cloud_writer *writer = *opened = calloc(1, sizeof *writer);
  if (!writer || !(writer->stored.path = strdup(path)))
    return IO_FAIL(report, "out of memory");
  io_writer *stored = &writer->stored;
  stored->file = complete_header(header, encoding);
  stored->bounds = bounds;
  IO_TRY(io_find_writer(path, encoding, &writer->steps, report));
  IO_TRY(check_fields(&stored->file.cloud, report));
  if (stored->file.cloud.count % stored->file.height != 0)
    return IO_FAIL(report, "%zu points do not fill %zu rows", stored->file.cloud.count,
                   stored->file.height);
  IO_TRY(io_open_output(&stored->output, path, report));
  if (!(stored->state = calloc(1, writer->steps->state_size + 1)))
    return IO_FAIL(report, "out of memory");
  return writer->steps->open(stored);
}

static bool write_batch(gpcl_cloud_writer *writer, const gpcl_cloud *batch) {
  io_writer *stored = &writer->stored;
  const size_t count = io_point_count(batch);
  if (count > stored->file.cloud.count - stored->points_written)
    return IO_FAIL(stored->output.report, "got more than the header's %zu points",
                   stored->file.cloud.count);
  if (count == 0)
    return true;
  IO_TRY(writer->steps->write
             ? writer->steps->write(stored, batch)
             : io_write_records(&stored->output, &stored->columns, batch, stored->file.encoding));
  stored->points_written += count;
  return io_check_output(&stored->output);
}

static bool commit(gpcl_cloud_writer *writer) {
  io_writer *stored = &writer->stored;
  if (stored->points_written != stored->file.cloud.count)
    return IO_FAIL(stored->output.report, "got only %zu of the header's %zu points",
                   stored->points_written, stored->file.cloud.count);
  return (!writer->steps->finish || writer->steps->finish(stored)) &&
         io_commit_output(&stored->output);
}

gpcl_cloud_writer *gpcl_open_writer(const char *path, const gpcl_cloud_file *header,
                                    gpcl_encoding encoding, const gpcl_io_bounds *bounds,
                                    gpcl_io_report *report) {
  gpcl_cloud_writer *writer = NULL;
  locale_t callers = io_begin_call(report);
  if (callers && !open_writer(path, header, encoding, bounds, &writer, report)) {
    gpcl_close_writer(writer);
    writer = NULL;
  }
  io_end_call(callers, path, report);
  return writer;
}

bool gpcl_write_points(gpcl_cloud_writer *writer, const void *points, size_t count,
                       gpcl_io_report *report) {
  gpcl_cloud batch = writer->stored.file.cloud;
  batch.data = points;
  batch.count = count;
  locale_t callers = io_begin_call(report);
  writer->stored.output.report = report;
  const bool done = callers && write_batch(writer, &batch);
  io_end_call(callers, writer->stored.path, report);
  return done;
}

bool gpcl_commit_writer(gpcl_cloud_writer *writer, gpcl_io_report *report) {
  locale_t callers = io_begin_call(report);
  writer->stored.output.report = report;
  const bool done = callers && commit(writer);
  io_end_call(callers, writer->stored.path, report);
  return done;
}

void gpcl_close_writer(gpcl_cloud_writer *writer) {
  if (!writer)
    return;
  if (writer->stored.state && writer->steps->close)
    writer->steps->close(&writer->stored);
  free(writer->stored.state);
  io_free_columns(&writer->stored.columns);
  io_close_output(&writer->stored.output);
  free((void *)writer->stored.path);
  free(writer);
}

static bool write_as_one_batch(const char *path, const gpcl_cloud_file *file,
                               gpcl_encoding encoding, gpcl_io_report *report) {
  const io_write_steps *steps;
  IO_TRY(io_find_writer(path, encoding, &steps, report) && check_view(&file->cloud, report));
  gpcl_io_bounds bounds = io_empty_bounds();
  if (steps->needs_bounds)
    io_extend_bounds(&bounds, &file->cloud);
  gpcl_cloud_writer *writer;
  const bool done = open_writer(path, file, encoding, &bounds, &writer, report) &&
                    write_batch(writer, &file->cloud) && commit(writer);
  gpcl_close_writer(writer);
  return done;
}

bool gpcl_write_cloud(const char *path, const gpcl_cloud_file *file, gpcl_encoding encoding,
                      gpcl_io_report *report) {
  locale_t callers = io_begin_call(report);
  const bool done = callers && write_as_one_batch(path, file, encoding, report);
  io_end_call(callers, path, report);
  return done;
}
