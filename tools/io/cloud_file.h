/* Reads and writes PCD, PLY and KITTI .bin files. The format follows the name's ending.
 *
 *   gpcl_io_report report;
 *   gpcl_cloud_file scan;
 *   if (!gpcl_read_cloud("scan.pcd", &scan, &report) ||
 *       !gpcl_write_cloud("scan.ply", &scan, GPCL_ENCODING_BINARY, &report))
 *     puts(report.error);
 *   gpcl_free_cloud(&scan);
 *
 * Needs gpcl.h's types but not libgpcl. Any number of threads may call at once. */
#ifndef GPCL_IO_CLOUD_FILE_H
#define GPCL_IO_CLOUD_FILE_H

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpcl_encoding {
  GPCL_ENCODING_BINARY = 0,
  GPCL_ENCODING_ASCII,     /* PCD and PLY; numbers read back with the same bits, in any locale */
  GPCL_ENCODING_COMPRESSED /* PCD only */
} gpcl_encoding;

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

/* Allocates no more than the file's size can justify. On failure `file` is all zero. */
bool gpcl_read_cloud(const char *path, gpcl_cloud_file *file, gpcl_io_report *report);

/* Frees what gpcl_read_cloud() gave, and zeroes it. */
void gpcl_free_cloud(gpcl_cloud_file *file);

/* Writes the fields of any view of host memory; gaps, padded rows and indices are resolved.
 * The file appears whole or not at all, and a failure leaves an older one as it was. */
bool gpcl_write_cloud(const char *path, const gpcl_cloud_file *file, gpcl_encoding encoding,
                      gpcl_io_report *report);

/* Whether the path names a format that has this encoding. Touches no file. */
bool gpcl_check_output(const char *path, gpcl_encoding encoding, gpcl_io_report *report);

/* Whether the path ends in a dot and `ending`, in either case. */
bool gpcl_has_ending(const char *path, const char *ending);

/* "pcd", "ply" or "bin", if the path ends so in either case; otherwise NULL. */
const char *gpcl_cloud_format(const char *path);

/* "binary", "ascii" or "binary_compressed", and back. */
const char *gpcl_encoding_name(gpcl_encoding encoding);
bool gpcl_parse_encoding(const char *name, gpcl_encoding *encoding);

#ifdef __cplusplus
}
#endif

#endif
