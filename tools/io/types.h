/* The types that cloud_file.h shares with the readers and writers below it. */
#ifndef GPCL_IO_TYPES_H
#define GPCL_IO_TYPES_H

#include "encoding.h"

#include <gpcl/gpcl.h>

typedef struct gpcl_cloud_file {
  gpcl_cloud cloud; /* as read: packed points, with the fields in the file's order */
  size_t height;    /* rows of an organised cloud; 0 or 1 if it is not organised */
  /* The sensor's x, y, z, then its quaternion w, x, y, z. All zero is written as the identity. */
  double viewpoint[7];
  gpcl_encoding encoding; /* how the file was stored; not used for writing */
} gpcl_cloud_file;

/* Each text is "" or starts with the file's path. */
typedef struct gpcl_io_report {
  char error[1024];   /* why the call failed */
  char warning[1024]; /* what a call that succeeded had to leave out: show it to the user */
} gpcl_io_report;

#endif
