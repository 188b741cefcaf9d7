/* A file's record as a list of columns: single values, each with its place in a point. */
#ifndef GPCL_IO_COLUMNS_H
#define GPCL_IO_COLUMNS_H

#include "output.h"

typedef struct io_column {
  size_t offset;     /* in the point */
  gpcl_type type;    /* in the point; 0 for a column of zeros */
  gpcl_type stored;  /* in the file */
  bool was_rounded;  /* storing it has changed a value */
  bool shows_double; /* see io_format_without_type() */
} io_column;

typedef struct io_columns {
  io_column *list;
  size_t count;
  char separator;       /* in text; a blank if it is 0 */
  bool states_no_types; /* the reader of the text will infer them */
} io_columns;

bool io_add_column(io_columns *columns, size_t offset, gpcl_type type, gpcl_type stored,
                   gpcl_io_report *report);
void io_free_columns(io_columns *columns);

/* How many records of this size to work on at once, so that they stay in the cache. At least 1. */
size_t io_records_in_chunk(size_t record_size);

/* Writes a record for every point: the values back to back or, as ascii, a line of them. */
bool io_write_records(io_output *output, io_columns *columns, const gpcl_cloud *points,
                      gpcl_encoding encoding);

#endif
