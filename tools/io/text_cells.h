/* The cells of a line of a table, and the numbers in them, as people and spreadsheets write them.
 */
#ifndef GPCL_IO_TEXT_CELLS_H
#define GPCL_IO_TEXT_CELLS_H

#include <stdbool.h>
#include <stddef.h>

/* Takes the first cell off `*line`, which it changes, without its quotes and outer blanks. Returns
 * NULL after the last. A separator of ' ' stands for any run of blanks. */
char *io_next_cell(char **line, char separator);

typedef enum io_cell_kind {
  IO_CELL_EMPTY, /* or a word for a missing value, such as NA */
  IO_CELL_TEXT,
  IO_CELL_NUMBER
} io_cell_kind;

typedef enum io_decimal_mark {
  IO_MARK_NONE,
  IO_MARK_POINT,
  IO_MARK_COMMA,
  IO_MARK_UNCLEAR /* as in 1,234, where the comma may also group thousands. It is read as 1.234 */
} io_decimal_mark;

enum { IO_LONGEST_NUMBER = 400 }; /* printf()'s %f gives the largest double 316 characters */

typedef struct io_cell {
  io_cell_kind kind;
  io_decimal_mark mark;
  double value;
  const char *text; /* as C writes the number; the cell itself, or `rewritten` */
  char rewritten[IO_LONGEST_NUMBER];
} io_cell;

void io_read_cell(const char *text, io_cell *cell);

#endif
