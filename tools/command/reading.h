/* How every command reads a cloud. */
#ifndef GPCL_COMMAND_READING_H
#define GPCL_COMMAND_READING_H

#include "io/cloud_file.h"
#include "options.h"

/* The target is a gpcl_read_options. */
extern const option read_options[];

/* The options for a cloud that the library will work on, whose positions must be real numbers. */
gpcl_read_options for_library(gpcl_read_options options);

/* Prints its own errors and warnings. Fails if `output`, which may be NULL, is the same file and
 * the reader or the writer leaves out a part of it, which would destroy that part's only copy. */
bool read_input(const char *path, const gpcl_read_options *options, const char *output,
                gpcl_cloud_file *file);

#endif
