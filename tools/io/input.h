/* A file being read as lines of words, as bytes, or first one and then the other. */
#ifndef GPCL_IO_INPUT_H
#define GPCL_IO_INPUT_H

#include "report.h"

#include <stdio.h>

typedef struct io_input {
  FILE *stream;
  uint64_t bytes_left;
  char *line;
  char *rest_of_line; /* NULL at the end of the file */
  size_t line_number;
  bool has_started_text;  /* a byte order mark has been dealt with */
  bool ends_lines_in_cr;  /* the first line ended in a lone CR */
  bool splits_long_lines; /* at a blank, for a format in which lines do not matter */
  bool gives_comments;    /* io_next_line() stops at # lines too */
  FILE *comments;         /* collects the # lines that are skipped; may be NULL */
  char *decoded;          /* the UTF-8 that `stream` reads, if the file is UTF-16 */
  gpcl_io_report *report;
  bool has_rounded_position; /* and has warned of it */
} io_input;

/* Close the input even if opening fails. */
bool io_open_input(io_input *input, const char *path, gpcl_io_report *report);
void io_close_input(io_input *input);

/* Moves to the next line that is neither blank nor a # comment. Succeeds at the end of the file.
 * Lines end in LF, CRLF or CR, and are ASCII, UTF-8, or UTF-16 with its byte order mark. */
bool io_next_line(io_input *input);
bool io_at_end(const io_input *input);

/* The line's next word, valid until the next line; NULL after the last. */
char *io_next_word(io_input *input);
bool io_has_word(const io_input *input);
size_t io_words_left(const io_input *input);

/* Each reads one word. `what` names it in an error message. */
bool io_read_word(io_input *input, const char *what, const char **word);
bool io_read_value(io_input *input, const char *what, gpcl_type type, void *value);
bool io_read_count(io_input *input, const char *what, uint64_t *count);

bool io_read_bytes(io_input *input, void *bytes, size_t size);
bool io_skip_bytes(io_input *input, uint64_t size);

/* A place between two lines. */
typedef struct io_input_mark {
  uint64_t bytes_left;
  size_t line_number;
} io_input_mark;

bool io_mark_input(io_input *input, io_input_mark *mark);
bool io_return_to_mark(io_input *input, const io_input_mark *mark);

/* Adds a line to the comments, if they are being collected. */
void io_keep_comment(io_input *input, const char *text);

/* Fails unless the rest of the file could hold `count` points of `least_bytes` each. */
bool io_check_file_holds(io_input *input, uint64_t count, size_t least_bytes, bool is_text);

/* Whether nothing but blanks and the like is left. Takes nothing from the input. */
bool io_has_only_filler(io_input *input, bool is_text);

/* Warns if data follows all that the header declared. PCL ignores it, so it is no error. */
void io_warn_of_surplus(io_input *input, size_t count, bool is_text);

void io_set_line_error(io_input *input, const char *format, ...) IO_PRINTF(2, 3);
void io_set_short_data_error(io_input *input, uint64_t claimed, uint64_t found);
#define IO_FAIL_LINE(...) (io_set_line_error(__VA_ARGS__), false)
#define IO_FAIL_SHORT(...) (io_set_short_data_error(__VA_ARGS__), false)

#endif
