/* What each format provides to reader.c and writer.c. */
#ifndef GPCL_IO_FORMATS_H
#define GPCL_IO_FORMATS_H

#include "columns.h"
#include "input.h"
#include "output.h"

/* nuScenes names its scans so. Their points have a fifth float, the ring. */
#define IO_NUSCENES_ENDING "pcd.bin"

typedef struct io_reader {
  const char *path;
  gpcl_read_options options; /* only while opening */
  io_input input;
  gpcl_cloud_file file; /* with the total count, and no points */
  size_t points_read;   /* before the batch at hand */
  size_t record_size;   /* in the input, if every point has one size there; else 0 */
  void *state;          /* the format's own; it starts as zeros */
} io_reader;

/* `finish`, `close` and `skip` may be NULL. `close` is called even if `open` failed. */
typedef struct io_read_steps {
  size_t state_size;
  /* Fills in `file`, and checks that the input is long enough for the count that it claims. */
  bool (*open)(io_reader *reader);
  /* Sets every byte of the next `count` points, which the file claims to have. */
  bool (*read)(io_reader *reader, unsigned char *points, size_t count);
  /* Reads what follows the last point. */
  bool (*finish)(io_reader *reader);
  void (*close)(io_reader *reader);
  /* For a format that has no record size, but a quicker way than reading. */
  bool (*skip)(io_reader *reader, size_t count);
} io_read_steps;

typedef struct io_writer {
  const char *path;
  io_output output;
  /* With checked fields, the total count, a height that divides it, and a complete viewpoint. */
  gpcl_cloud_file file;
  const gpcl_io_bounds *bounds; /* only while opening; may be NULL */
  io_columns columns;           /* for a format that stores one record for each point */
  size_t points_written;        /* before the batch at hand */
  void *state;
} io_writer;

/* As for reading. A `write` of NULL writes the columns as `file.encoding` says. */
typedef struct io_write_steps {
  size_t state_size;
  bool needs_bounds;
  bool (*open)(io_writer *writer);
  bool (*write)(io_writer *writer, const gpcl_cloud *batch);
  bool (*finish)(io_writer *writer);
  void (*close)(io_writer *writer);
} io_write_steps;

extern const io_read_steps io_pcd_reader, io_ply_reader, io_bin_reader, io_text_reader,
    io_las_reader;
extern const io_write_steps io_pcd_writer, io_ply_writer, io_bin_writer, io_text_writer,
    io_las_writer;

#endif
