/* The least and greatest value of each field of a file, and the bounds of its points. */
#ifndef GPCL_COMMAND_EXTENTS_H
#define GPCL_COMMAND_EXTENTS_H

#include "io/cloud_file.h"

/* Of a field's finite values, in the field's own type, so that they print exactly. */
typedef struct extent {
  bool has_values;
  unsigned char least[sizeof(double)];
  unsigned char greatest[sizeof(double)];
} extent;

typedef struct cloud_extents {
  extent *fields; /* colours and padding have no values */
  gpcl_io_bounds bounds;
  size_t finite; /* points */
} cloud_extents;

/* Reads all of the points, a batch at a time, and prints its own errors and warnings. Free
 * `fields`, even after a failure. */
bool measure_cloud(const char *path, gpcl_cloud_reader *reader, cloud_extents *extents);

#endif
