/* What an output's path leads to: a file, which is replaced, or a stream, which is written to. */
#ifndef GPCL_IO_DESTINATION_H
#define GPCL_IO_DESTINATION_H

#include "report.h"

#include <limits.h>

typedef struct io_destination {
  int stream;          /* a descriptor for the caller to close; -1 for a file */
  char file[PATH_MAX]; /* with links followed; it need not exist */
} io_destination;

/* A stream is a pipe, a character device, a descriptor by a name such as /dev/stdout or /dev/fd/3,
 * or the file that standard output or standard error goes to. */
bool io_find_destination(const char *path, io_destination *found, gpcl_io_report *report);

/* Whether writing to `path` would write to standard output. */
bool io_is_standard_output(const char *path);

/* Whether the path ends in a dot and `ending`, in either case. */
bool io_has_ending(const char *path, const char *ending);

/* The length of the path's folder, with its last slash. */
int io_folder_length(const char *path);

#endif
