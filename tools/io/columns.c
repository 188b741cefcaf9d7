#include "columns.h"

#include "builder.h"
#include "text_precision.h"
#include "view.h"

#include <stdlib.h>

bool io_add_column(io_columns *columns, size_t offset, gpcl_type type, gpcl_type stored,
                   gpcl_io_report *report) {
  io_column *list = io_grow(columns->list, columns->count, sizeof *list, report);
  IO_TRY(list);
  columns->list = list;
  list[columns->count++] = (io_column){.offset = offset, .type = type, .stored = stored};
  return true;
}

void io_free_columns(io_columns *columns) {
  free(columns->list);
}

size_t io_records_in_chunk(size_t record_size) {
  enum { CHUNK_BYTES = 128 << 10 }; /* fits an L2 cache, and makes a system call's cost small */
  return record_size > 0 && record_size < CHUNK_BYTES ? CHUNK_BYTES / record_size : 1;
}

static void store_column(io_column *column, const unsigned char *point, void *stored) {
  if (column->type == column->stored) {
    io_copy_value(stored, point + column->offset, io_type_size(column->type));
    return;
  }
  const double value = column->type ? io_value_as_double(point + column->offset, column->type) : 0;
  column->was_rounded |= !io_store_double(value, column->stored, stored);
}

/* Each returns the record's end. */
typedef char *record_maker(io_columns *columns, const unsigned char *point, char *record);

static char *make_binary_record(io_columns *columns, const unsigned char *point, char *record) {
  for (size_t i = 0; i < columns->count; i++) {
    store_column(&columns->list[i], point, record);
    record += io_type_size(columns->list[i].stored);
  }
  return record;
}

static char *make_text_record(io_columns *columns, const unsigned char *point, char *record) {
  for (size_t i = 0; i < columns->count; i++) {
    io_column *column = &columns->list[i];
    unsigned char value[sizeof(double)];
    store_column(column, point, value);
    record += columns->states_no_types
                  ? io_format_without_type(value, column->stored, &column->shows_double, record)
                  : io_format_value(value, column->stored, record);
    *record++ = (char)(i + 1 == columns->count ? '\n'
                       : columns->separator    ? columns->separator
                                               : ' ');
  }
  return record;
}

static bool write_records(io_output *output, io_columns *columns, const gpcl_cloud *points,
                          record_maker *make_record, size_t longest_value) {
  const size_t longest = columns->count * longest_value, most = io_records_in_chunk(longest);
  const size_t count = io_point_count(points);
  char *chunk = malloc(most * longest + 1);
  if (!chunk)
    return IO_FAIL(output->report, "out of memory");
  for (size_t first = 0; first < count && !output->write_error; first += most) {
    char *end = chunk;
    for (size_t index = first; index < count && index < first + most; index++)
      end = make_record(columns, io_point(points, index), end);
    io_write_bytes(output, chunk, end - chunk);
  }
  free(chunk);
  return true;
}

/* Whether the points already lie in memory as the file has them. */
static bool are_records(const io_columns *columns, const gpcl_cloud *points) {
  size_t offset = 0;
  for (size_t i = 0; i < columns->count; offset += io_type_size(columns->list[i++].stored))
    if (columns->list[i].offset != offset || columns->list[i].type != columns->list[i].stored)
      return false;
  return offset == points->stride && !points->indices && points->row_stride == 0;
}

bool io_write_records(io_output *output, io_columns *columns, const gpcl_cloud *points,
                      gpcl_encoding encoding) {
  if (encoding == GPCL_ENCODING_ASCII)
    return write_records(output, columns, points, make_text_record, IO_VALUE_TEXT_SIZE);
  if (!are_records(columns, points))
    return write_records(output, columns, points, make_binary_record, sizeof(double));
  io_write_bytes(output, points->data, points->count * points->stride);
  return true;
}
