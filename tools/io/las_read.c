/* LAS, LAZ and COPC, which is LAZ with an index. LASzip reads the header, its records and the
 * points; this turns them into fields and comments. */
#include "builder.h"
#include "formats.h"
#include "las_comments.h"
#include "las_fields.h"
#include "view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct las_reader {
  io_laszip laszip;
  unsigned parts;
  size_t dimensions_size;
  io_las_attribute *attributes; /* they cover the extra bytes, in order */
  size_t attribute_count;
  size_t described_size;
} las_reader;

/* ---- Records ---- */

static bool add_attribute(las_reader *las, const io_las_attribute *added, gpcl_io_report *report) {
  io_las_attribute *list = io_grow(las->attributes, las->attribute_count, sizeof *list, report);
  IO_TRY(list);
  las->attributes = list;
  list[las->attribute_count++] = *added;
  las->described_size += added->count * io_type_size(added->stored);
  return true;
}

/* Stops at an entry that makes no sense, or that the points have no bytes for. */
static bool read_extras(las_reader *las, const io_las_record *record, gpcl_io_report *report) {
  for (size_t at = 0; at + sizeof(io_las_extra) <= record->size; at += sizeof(io_las_extra)) {
    io_las_extra extra;
    io_las_attribute attribute;
    memcpy(&extra, record->data + at, sizeof extra);
    if (!io_read_las_extra(&extra, &attribute) ||
        las->described_size + attribute.count * io_type_size(attribute.stored) >
            (size_t)las->laszip.point->extra_size)
      break;
    IO_TRY(add_attribute(las, &attribute, report));
  }
  return true;
}

/* These say where points lie in this one file, so they would be wrong in any other. */
static bool is_index(const io_las_record *record) {
  enum { LASTOOLS_INDEX = 30 };
  return io_is_las_record(record, "copc", record->number) ||
         io_is_las_record(record, "entwine", record->number) ||
         io_is_las_record(record, "LAStools", LASTOOLS_INDEX);
}

/* Only the first description of the extra bytes counts. */
static bool keep_record(io_reader *reader, const io_las_record *record) {
  las_reader *las = reader->state;
  const bool has_extras = io_is_las_record(record, IO_LAS_STANDARD_USER, IO_LAS_EXTRAS_RECORD);
  if (is_index(record) || (has_extras && las->attribute_count > 0))
    return true;
  io_describe_las_record(record, reader->input.comments);
  return !has_extras || read_extras(las, record, reader->input.report);
}

static bool read_at(const io_input *input, uint64_t at, void *bytes, size_t size) {
  return at <= input->bytes_left &&
         pread(fileno(input->stream), bytes, size, (off_t)at) == (ssize_t)size;
}

/* LASzip tells only where the records after the points start, and the coordinate system may be
 * among them, where it would be lost. They differ from the others in having a size of 64 bits.
 * Moves `at` past the record. */
static bool keep_extended_record(io_reader *reader, uint64_t *at) {
  io_input *input = &reader->input;
  struct __attribute__((packed)) {
    char up_to_size[offsetof(io_las_record, size)];
    uint64_t size;
    char description[IO_LAS_TEXT_SIZE];
  } start;
  if (!read_at(input, *at, &start, sizeof start) ||
      start.size > input->bytes_left - *at - sizeof start)
    return IO_FAIL(input->report, "the file is cut short in the records after its points");
  io_las_record record = {.size = (uint16_t)start.size};
  memcpy(&record, start.up_to_size, sizeof start.up_to_size);
  memcpy(record.description, start.description, sizeof record.description);
  const uint64_t data_at = *at + sizeof start;
  *at = data_at + start.size;
  if (is_index(&record))
    return true;
  if (start.size > UINT16_MAX) {
    io_warn_of_part(input->report, "left out the record %.16s %u, of %" PRIu64 " bytes",
                    record.user, record.number, (uint64_t)start.size);
    return true;
  }
  record.data = malloc(record.size + 1u);
  const bool done = (record.data || IO_FAIL(input->report, "out of memory")) &&
                    (read_at(input, data_at, record.data, record.size) ||
                     IO_FAIL(input->report, "the file is cut short")) &&
                    keep_record(reader, &record);
  free(record.data);
  return done;
}

static bool keep_header(io_reader *reader) {
  const io_las_header *header = ((las_reader *)reader->state)->laszip.header;
  io_describe_las_header(header, reader->input.comments);
  for (size_t i = 0; i < header->record_count; i++)
    IO_TRY(keep_record(reader, &header->records[i]));
  uint64_t at = header->extended_records_start;
  for (size_t i = 0; i < header->extended_record_count; i++)
    IO_TRY(keep_extended_record(reader, &at));
  if (header->waveforms_start != 0 && header->extended_record_count == 0)
    io_warn_of_part(reader->input.report, "left out the waveforms");
  return true;
}

/* ---- Fields ---- */

static bool add_fields(las_reader *las, gpcl_cloud *cloud, gpcl_io_report *report) {
  const size_t undescribed = (size_t)las->laszip.point->extra_size - las->described_size;
  const io_las_attribute rest = {
      .name = "extra_bytes", .stored = GPCL_UINT8, .type = GPCL_UINT8, .count = undescribed};
  IO_TRY(undescribed == 0 || add_attribute(las, &rest, report));
  for (int axis = 0; axis < 3; axis++)
    IO_TRY(io_add_field(cloud, (const char[]){(char)('x' + axis), '\0'}, GPCL_FLOAT64, 1, report));
  for (const io_las_dimension *each = io_las_dimensions; each->name; each++) {
    if (!(each->parts & las->parts))
      continue;
    IO_TRY(io_add_field(cloud, each->name, each->type, 1, report));
    las->dimensions_size += io_type_size(each->type);
  }
  for (size_t i = 0; i < las->attribute_count; i++) {
    const io_las_attribute *each = &las->attributes[i];
    IO_TRY(io_add_field(cloud, each->name, each->type, each->count, report));
  }
  return true;
}

/* Returns the end of what it wrote. */
static unsigned char *put_scaled(double stored, double scale, double offset, unsigned char *to) {
  const double value = stored * scale + offset;
  memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

/* One dimension at a time, which is twice as quick as one point at a time. */
static void unpack_dimensions(unsigned parts, const io_las_point *points, size_t count,
                              unsigned char *first, size_t stride) {
  for (const io_las_dimension *each = io_las_dimensions; each->name; each++) {
    if (!(each->parts & parts))
      continue;
    const unsigned char *from = (const unsigned char *)points + each->offset;
    const size_t size = io_type_size(each->type);
    const int shift = each->first_bit, mask = each->bits ? (1 << each->bits) - 1 : UINT8_MAX;
    for (size_t i = 0; size == 1 && i < count; i++)
      first[i * stride] = (unsigned char)(from[i * sizeof *points] >> shift & mask);
    for (size_t i = 0; size > 1 && i < count; i++)
      io_copy_value(first + i * stride, from + i * sizeof *points, size);
    first += size;
  }
}

/* Of the point that LASzip has just read. Its dimensions lie between the two. */
static void unpack_position_and_extras(const las_reader *las, unsigned char *to) {
  const io_las_header *header = las->laszip.header;
  const io_las_point *point = las->laszip.point;
  for (int axis = 0; axis < 3; axis++)
    to = put_scaled(point->position[axis], header->scale[axis], header->offset[axis], to);
  to += las->dimensions_size;
  const unsigned char *from = point->extra_bytes;
  for (size_t i = 0; i < las->attribute_count; i++) {
    const io_las_attribute *each = &las->attributes[i];
    const size_t size = io_type_size(each->stored);
    for (size_t j = 0; j < each->count; j++, from += size)
      to = each->is_scaled ? put_scaled(io_value_as_double(from, each->stored), each->scale[j],
                                        each->offset[j], to)
                           : mempcpy(to, from, size);
  }
}

/* ---- The file ---- */

static bool check_header(const io_las_header *header, gpcl_io_report *report) {
  if (header->point_format >= IO_LAS_FORMATS)
    return IO_FAIL(report, "has the unknown point format %u", header->point_format);
  for (int axis = 0; axis < 3; axis++)
    if (!isnormal(header->scale[axis]) || !isfinite(header->offset[axis]))
      return IO_FAIL(report, "has the scale %g and the offset %g, which give no positions",
                     header->scale[axis], header->offset[axis]);
  return true;
}

/* A writer that was stopped leaves a count of 0, or a stale one. */
static bool check_count(io_reader *reader) {
  const io_las_header *header = ((las_reader *)reader->state)->laszip.header;
  io_input *input = &reader->input;
  uint64_t end = input->bytes_left;
  if (header->extended_record_count > 0 && header->extended_records_start < end)
    end = header->extended_records_start;
  if (header->waveforms_start > 0 && header->waveforms_start < end)
    end = header->waveforms_start;
  const size_t count = reader->file.cloud.count;
  const uint64_t held = end > header->points_start && header->point_size > 0
                            ? (end - header->points_start) / header->point_size
                            : 0;
  if (held > count)
    io_warn_of_part(input->report, "header says %zu points; left out %" PRIu64 " after them", count,
                    held - count);
  return held >= count || IO_FAIL_SHORT(input, count, held);
}

static bool open_las(io_reader *reader) {
  las_reader *las = reader->state;
  io_laszip *laszip = &las->laszip;
  gpcl_io_report *report = reader->input.report;
  int is_compressed;
  IO_TRY(io_start_laszip(laszip, report));
  io_las_header *header = laszip->header;
  if (laszip->call->open_reader(laszip->handle, reader->path, &is_compressed) != 0) {
    /* LASzip would free the data of records that it had not come to. */
    header->record_count = 0;
    return io_fail_in_laszip(laszip, "is no LAS file, or a damaged one", report);
  }
  IO_TRY(check_header(header, report));
  las->parts = io_las_formats[header->point_format].parts;
  reader->file.encoding = is_compressed ? GPCL_ENCODING_COMPRESSED : GPCL_ENCODING_BINARY;
  reader->file.cloud.count = header->count > 0 ? header->count : header->legacy_count;
  return (is_compressed || check_count(reader)) && keep_header(reader) &&
         add_fields(las, &reader->file.cloud, report);
}

#define DAMAGED_POINTS "the points are cut short or damaged"

static bool read_points(io_reader *reader, unsigned char *points, size_t count) {
  enum { RUN = 64 }; /* points, which stay in the first-level cache */
  const las_reader *las = reader->state;
  const size_t stride = reader->file.cloud.stride;
  io_las_point run[RUN];
  for (size_t first = 0; first < count; first += RUN) {
    const size_t size = count - first < RUN ? count - first : RUN;
    for (size_t i = 0; i < size; i++) {
      if (las->laszip.call->read_point(las->laszip.handle) != 0)
        return io_fail_in_laszip(&las->laszip, DAMAGED_POINTS, reader->input.report);
      run[i] = *las->laszip.point;
      unpack_position_and_extras(las, points + (first + i) * stride);
    }
    unpack_dimensions(las->parts, run, size, points + first * stride + 3 * sizeof(double), stride);
  }
  return true;
}

static bool skip_points(io_reader *reader, size_t count) {
  const io_laszip *laszip = &((las_reader *)reader->state)->laszip;
  const size_t index = reader->points_read + count;
  if (index > UINT32_MAX)
    return IO_FAIL(reader->input.report, "LASzip cannot skip past point %" PRIu32, UINT32_MAX);
  return index == reader->file.cloud.count ||
         laszip->call->seek_point(laszip->handle, (int64_t)index) == 0 ||
         io_fail_in_laszip(laszip, DAMAGED_POINTS, reader->input.report);
}

static void close_las(io_reader *reader) {
  las_reader *las = reader->state;
  io_stop_laszip(&las->laszip);
  free(las->attributes);
}

const io_read_steps io_las_reader = {.state_size = sizeof(las_reader),
                                     .open = open_las,
                                     .read = read_points,
                                     .skip = skip_points,
                                     .close = close_las};
