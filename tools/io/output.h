/* Writes a file atomically: it appears under its name only once it is complete. A stream, such as a
 * pipe or /dev/stdout, gets the bytes as they come. */
#ifndef GPCL_IO_OUTPUT_H
#define GPCL_IO_OUTPUT_H

#include "destination.h"
#include "report.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>

typedef struct io_output {
  io_destination to;
  FILE *stream;
  int write_error;          /* errno of the first write that failed; later ones are skipped */
  bool line_has_values;     /* the next value needs a blank before it */
  char temporary[PATH_MAX]; /* "" while the unfinished file has no name */
  bool holds_signals;
  sigset_t callers_signals;
  gpcl_io_report *report;
} io_output;

/* Close the output even if opening fails. Closing without a commit leaves no trace of a file. */
bool io_open_output(io_output *output, const char *path, gpcl_io_report *report);
bool io_commit_output(io_output *output);
void io_close_output(io_output *output);

/* A path by which a library can open the unfinished file. Fails for a stream. */
bool io_name_output(io_output *output, char path[PATH_MAX]);

/* Fails if a write has. */
bool io_check_output(io_output *output);

/* These report no error themselves: io_check_output() and io_commit_output() do. */
void io_write_bytes(io_output *output, const void *bytes, size_t size);
void io_write_text(io_output *output, const char *format, ...) IO_PRINTF(2, 3);

/* A record is values back to back or, as text, a line of them. */
void io_write_value(io_output *output, const void *value, gpcl_type type, bool as_text);
void io_end_record(io_output *output, bool as_text);

#endif
