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
  /* Lines that each end in '\n', without the format's comment mark; NULL if there are none. Those
   * that start with "las." hold a LAS file's scale, offset and records. */
  const char *comments;
} gpcl_cloud_file;

/* The type in which a reader gives x, y and z. */
typedef enum gpcl_positions {
  GPCL_POSITIONS_AS_STORED = 0,
  GPCL_POSITIONS_REAL,   /* for the library: integers become a real type that holds them exactly */
  GPCL_POSITIONS_FLOATS, /* with a warning if that costs a millimetre */
  GPCL_POSITIONS_DOUBLES
} gpcl_positions;

/* All zero gives the defaults. */
typedef struct gpcl_read_options {
  /* The fields of a .bin or text file, such as "x,y,z,intensity,ring:uint16"; or NULL. A format
   * that always names its fields ignores this. */
  const char *columns;
  gpcl_positions positions;
} gpcl_read_options;

/* The corners of a box around finite positions. It is empty if min is above max. */
typedef struct gpcl_io_bounds {
  double min[3];
  double max[3];
} gpcl_io_bounds;

/* Each text is "" or starts with the file's path. */
typedef struct gpcl_io_report {
  char error[1024];   /* why the call failed */
  char warning[1024]; /* what a call that succeeded had to change or leave out: show it */
  bool is_partial;    /* a reader left out a part of the file, which the warning names */
} gpcl_io_report;

#endif
