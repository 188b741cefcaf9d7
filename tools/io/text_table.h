/* The rows of a text file: where they start, what separates their cells, and what names those. */
#ifndef GPCL_IO_TEXT_TABLE_H
#define GPCL_IO_TEXT_TABLE_H

#include "input.h"

enum { IO_COLUMN_NAME_SIZE = 64 };

typedef struct io_text_table {
  io_input *input;
  char separator; /* as io_next_cell() takes it */
  size_t width;   /* the cells in a row; 0 if there is neither a header nor a row */
  /* The header's names, as fields may have them; NULL without a header. One may be "". */
  char (*names)[IO_COLUMN_NAME_SIZE];
  char *header;         /* the line itself */
  size_t unknown_names; /* the number of a line that may be a header, but names no x, y and z */
  uint64_t announced;   /* the sum of the lines that are only a count, as in .pts */
  bool has_counts;      /* such a line came before the first row */
  io_input_mark start;  /* of the first row */
  char **cells;         /* of the row at hand */
  char *scratch;
} io_text_table;

/* Reads what comes before the first row, and keeps titles as comments. `width` is the caller's if
 * it is not 0. Free the table, even if this fails. */
bool io_open_table(io_text_table *table, io_input *input, size_t width);
void io_free_table(io_text_table *table);

/* Splits the next row into `cells`, or comes to the input's end. */
bool io_next_row(io_text_table *table);

#endif
