/* Reads and writes point cloud files, whole or in batches. The format follows the name's ending.
 *
 *   gpcl_io_report report;
 *   gpcl_cloud_file scan;
 *   if (!gpcl_read_cloud("scan.pcd", &scan, &report) ||
 *       !gpcl_write_cloud("scan.ply", &scan, GPCL_ENCODING_BINARY, &report))
 *     puts(report.error);
 *   gpcl_free_cloud(&scan);
 *
 * Each call starts its report afresh. Needs gpcl.h's types but not libgpcl. Any number of threads
 * may call at once, each with its own reader or writer. */
#ifndef GPCL_IO_CLOUD_FILE_H
#define GPCL_IO_CLOUD_FILE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The endings, for messages and help. */
#define GPCL_CLOUD_ENDINGS ".pcd, .ply, .bin, .las, .laz, .xyz, .csv, .txt or .pts"

/* ---- Whole files ---- */

/* Allocates no more than the file's size can justify. On failure `file` is all zero. */
bool gpcl_read_cloud(const char *path, gpcl_cloud_file *file, gpcl_io_report *report);
bool gpcl_read_cloud_with(const char *path, const gpcl_read_options *options, gpcl_cloud_file *file,
                          gpcl_io_report *report);

/* Frees what gpcl_read_cloud() gave, and zeroes it. */
void gpcl_free_cloud(gpcl_cloud_file *file);

/* Writes the fields of any view of host memory; gaps, padded rows and indices are resolved.
 * The file appears whole or not at all, and a failure leaves an older one as it was. */
bool gpcl_write_cloud(const char *path, const gpcl_cloud_file *file, gpcl_encoding encoding,
                      gpcl_io_report *report);

/* ---- Batches ----
 * Memory does not grow with the file, and the count may pass GPCL_MAX_POINTS. The one exception is
 * binary_compressed PCD, which is held whole. The bytes do not depend on the batches' sizes. After
 * a failure, a reader or writer can only be closed. */

typedef struct gpcl_cloud_reader gpcl_cloud_reader;

/* NULL on failure. `options` may be NULL. A text file is read through once here, to count it. */
gpcl_cloud_reader *gpcl_open_reader(const char *path, const gpcl_read_options *options,
                                    gpcl_io_report *report);

/* All but the points: `cloud.count` is the file's total, and `cloud.data` is NULL. The reader owns
 * it. A PLY file's height and viewpoint may follow its points, and are final only after those. */
const gpcl_cloud_file *gpcl_reader_header(const gpcl_cloud_reader *reader);

/* Reads the next `most` points, or all that are left, and sets `count`, which is 0 at the end.
 * `points` needs room for `most` times the header's stride. The call that reads the last point also
 * checks the rest of the file. */
bool gpcl_read_points(gpcl_cloud_reader *reader, void *points, size_t most, size_t *count,
                      gpcl_io_report *report);

/* Passes over `count` points, or all that are left. Binary PCD and PLY, .bin, LAS and LAZ seek; the
 * others must be read. */
bool gpcl_skip_points(gpcl_cloud_reader *reader, size_t count, gpcl_io_report *report);

/* Takes NULL too. */
void gpcl_close_reader(gpcl_cloud_reader *reader);

typedef struct gpcl_cloud_writer gpcl_cloud_writer;

/* NULL on failure. `header` is as a reader's, and what it points to must outlive the writer. LAS
 * fits its scale and offset to `bounds`. Those may be NULL for other formats, or if the
 * comments have a scale and an offset. */
gpcl_cloud_writer *gpcl_open_writer(const char *path, const gpcl_cloud_file *header,
                                    gpcl_encoding encoding, const gpcl_io_bounds *bounds,
                                    gpcl_io_report *report);

/* Adds `count` points that have the header's fields and stride. */
bool gpcl_write_points(gpcl_cloud_writer *writer, const void *points, size_t count,
                       gpcl_io_report *report);

/* Gives the file its name. Fails unless it has had exactly the header's count of points. */
bool gpcl_commit_writer(gpcl_cloud_writer *writer, gpcl_io_report *report);

/* Takes NULL too. Without a commit, it leaves no trace, and an older file as it was. */
void gpcl_close_writer(gpcl_cloud_writer *writer);

/* ---- Names ---- */

/* Whether the path names a format that has this encoding. Touches no file. */
bool gpcl_check_output(const char *path, gpcl_encoding encoding, gpcl_io_report *report);

/* Whether the path ends in a dot and `ending`, in either case. */
bool gpcl_has_ending(const char *path, const char *ending);

/* One of GPCL_CLOUD_ENDINGS without its dot, if the path ends so in either case; otherwise NULL. */
const char *gpcl_cloud_format(const char *path);

/* Whether it names a cloud format, and not one such as .txt that other files have too. A folder
 * that holds such a file keeps its poses and notes in its .txt and .csv files. */
bool gpcl_is_surely_cloud(const char *path);

#ifdef __cplusplus
}
#endif

#endif
