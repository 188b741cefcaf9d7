/* What every step knows: the options, the scans, the layouts of a point, and the memory's shares.
 */
#ifndef GPCL_MAP_JOB_H
#define GPCL_MAP_JOB_H

#include "io/cloud_file.h"
#include "layout.h"
#include "scan_list.h"
#include "types.h"

#include <limits.h>

typedef struct map_job {
  gpcl_map_options options;
  gpcl_context *context;
  gpcl_map_observer observer;
  gpcl_io_report *report; /* an error here starts with the path that it concerns, if any */

  map_scan_list scans;
  map_pose *poses;       /* one for each scan; or NULL */
  size_t first_number;   /* of the first scan that has points, or else of the last scan */
  gpcl_cloud_file first; /* its header, as its reader gave it on opening */
  /* That stays open to be read, since opening a text file costs a pass over it. */
  gpcl_cloud_reader *first_reader;
  gpcl_io_report first_opening;
  map_layout layout;
  char spill_folder[PATH_MAX];

  size_t bins;
  size_t buffer_bytes; /* for the buffers of one spill being written, or of one merge */
  size_t work_bytes;   /* for one call of a filter: its input, scratch and output */
  size_t spare_bytes;  /* in which spills may still keep their records */
  void *work_area;
  size_t work_area_size;

  const char *stage;
  double done; /* the part of the stage that is finished */
} map_job;

/* Close the job even if opening fails. */
bool map_open_job(map_job *job, gpcl_context *context, const gpcl_map_options *options,
                  const gpcl_map_observer *observer, gpcl_io_report *report);
void map_close_job(map_job *job);

/* NULL on failure. */
gpcl_cloud_reader *map_open_scan(const map_job *job, size_t number, gpcl_io_report *report);

/* The folder that holds a file or folder. */
void map_find_parent(const char *path, char parent[PATH_MAX]);

/* How many bins to deal so many points into, if a bin should hold at most `most_in_bin`. */
size_t map_count_bins(const map_job *job, uint64_t points, size_t most_in_bin);

/* How many points of `size` bytes one call of a filter can take. */
size_t map_work_capacity(const map_job *job, size_t size);

/* How many records of `size` bytes to pass from one loop to the next, so that they stay in cache.
 */
size_t map_batch_capacity(const map_job *job, size_t size);

/* Memory for a filter's input, valid until the next call; NULL on failure. One area serves every
 * bin, which saves the page faults of a new one. */
void *map_take_work_area(map_job *job, size_t size);

/* Frees that, and the context's scratch. */
void map_free_work_area(map_job *job);

/* Shows the stage's progress, and fails if the caller wants to stop. */
bool map_goes_on(map_job *job);

/* Passes on the error or the warning of a call of tools/io, and its outcome. */
bool map_take_report(map_job *job, bool done, const gpcl_io_report *report);

/* Puts the path in front of the error, and gives false. */
bool map_blame(map_job *job, const char *path);

void map_warn(map_job *job, const char *format, ...) IO_PRINTF(2, 3);

/* Passes on the outcome of a call of the library. */
bool map_check(map_job *job, gpcl_status status);

/* Zeroed memory; NULL on failure. */
void *map_allocate(map_job *job, size_t count, size_t size);

#endif
