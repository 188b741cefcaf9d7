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

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
