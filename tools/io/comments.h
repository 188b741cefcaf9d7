/* The lines of gpcl_cloud_file.comments. */
#ifndef GPCL_IO_COMMENTS_H
#define GPCL_IO_COMMENTS_H

#include <stdbool.h>

/* What starts the comments that hold a LAS file's header. */
#define IO_LAS_COMMENT "las."

typedef struct io_comment {
  const char *text; /* not terminated */
  int length;
} io_comment;

/* Takes the first line off `*comments`, which may be NULL. False if there is none. */
bool io_next_comment(const char **comments, io_comment *comment);

/* Takes `prefix` off the comment if it starts so. */
bool io_take_prefix(io_comment *comment, const char *prefix);

#endif
