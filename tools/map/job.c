#include "job.h"

#include "free_memory.h"
#include "io/format_table.h"

#include <libgen.h>
#include <linux/magic.h>
#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The shares of the memory, in sixteenths. Two spills are written at once while a bin is split
 * again, and what is left is for reading and for the tables. */
enum { WORK_SHARE = 6, BUFFER_SHARE = 2, SPARE_SHARE = 5, ALL_SHARES = 16 };

/* A filter needs this much scratch for each point, besides the copies of it going in and out. */
enum { SCRATCH_PER_POINT = 112, COPIES_OF_POINT = 3 };

/* Smaller writes cost a disk more in calls and seeks than a second level of splitting does. */
enum { SMALLEST_BLOCK = 32 << 10, FEWEST_BINS_ALLOWED = 16 };

/* Bins of 2^16 to 2^20 points took the CPU about as long. This size is also worth a GPU's launch.
 */
enum { BEST_BIN = 1 << 18 };

enum { BATCH_BYTES = 256 << 10 };

bool map_take_report(map_job *job, bool done, const gpcl_io_report *report) {
  if (!done)
    return IO_FAIL(job->report, "%s", report->error);
  if (report->warning[0])
    map_warn(job, "%s", report->warning);
  return true;
}

bool map_blame(map_job *job, const char *path) {
  io_finish_report(job->report, path);
  return false;
}

void map_warn(map_job *job, const char *format, ...) {
  char text[sizeof job->report->warning];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  job->observer.warn(job->observer.owner, text);
}

bool map_goes_on(map_job *job) {
  return job->observer.goes_on(job->observer.owner, job->stage, job->done) ||
         IO_FAIL(job->report, "%s: stopped, and not written", job->options.out);
}

bool map_check(map_job *job, gpcl_status status) {
  return status == GPCL_OK || IO_FAIL(job->report, "%s", gpcl_last_error(job->context));
}

static void *check_memory(map_job *job, void *memory) {
  if (!memory)
    io_set_error(job->report, "%s: out of memory; give a smaller --memory", job->options.out);
  return memory;
}

void *map_allocate(map_job *job, size_t count, size_t size) {
  return check_memory(job, calloc(MAX(count, 1), size));
}

void *map_take_work_area(map_job *job, size_t size) {
  if (size > job->work_area_size) {
    free(job->work_area);
    job->work_area =
        check_memory(job, malloc(2 * size)); /* a page costs nothing until it is used */
    job->work_area_size = job->work_area ? 2 * size : 0;
  }
  return job->work_area;
}

void map_free_work_area(map_job *job) {
  free(job->work_area);
  job->work_area = NULL;
  job->work_area_size = 0;
  gpcl_trim(job->context);
  malloc_trim(0); /* or blocks of up to 32 MB would stay resident */
}

size_t map_work_capacity(const map_job *job, size_t size) {
  const size_t count = job->work_bytes / (COPIES_OF_POINT * size + SCRATCH_PER_POINT);
  return MIN(MAX(count, 2), GPCL_MAX_POINTS);
}

size_t map_batch_capacity(const map_job *job, size_t size) {
  return MAX(MIN(BATCH_BYTES, job->buffer_bytes / 4) / size, 1);
}

size_t map_count_bins(const map_job *job, uint64_t points, size_t most_in_bin) {
  /* Bins differ in size, so they are planned to be half full. */
  const uint64_t wanted = points / MIN(most_in_bin / 2, BEST_BIN) + 1;
  return MIN(wanted, MAX(job->buffer_bytes / SMALLEST_BLOCK, FEWEST_BINS_ALLOWED));
}

static bool check_options(map_job *job) {
  const gpcl_map_options *options = &job->options;
  gpcl_voxel_options voxel = {0};
  memcpy(voxel.grid.leaf, options->leaf, sizeof options->leaf);
  IO_TRY(
      map_check(job, gpcl_check_task(job->context, &(gpcl_task){gpcl_find_operation("voxel_grid"),
                                                                &voxel, sizeof voxel})));
  for (size_t i = 0; i < options->crop_count; i++)
    IO_TRY(map_check(job, gpcl_check_task(job->context, &options->crops[i])));
  const char *complaint = gpcl_find_map_misuse(options);
  return !complaint || IO_FAIL(job->report, "%s", complaint);
}

const char *gpcl_find_map_misuse(const gpcl_map_options *options) {
  if (!isfinite(options->leaf[0] + options->leaf[1] + options->leaf[2]))
    return "a leaf must be finite and positive";
  if (!(options->radius >= 0 && isfinite(options->radius)))
    return "--radius must be a positive number";
  if (options->memory > 0 && options->memory < GPCL_MAP_LEAST_MEMORY)
    return "--memory must be at least 1M";
  if (options->calibration && !options->poses)
    return "--calibration needs --poses";
  if (options->tile_origin && !options->tile)
    return "--tile-origin needs --tile";
  for (int axis = 0; options->tile_origin && axis < 3; axis++)
    if (!isfinite(options->tile_origin[axis]))
      return "--tile-origin must be finite";
  if (options->tile > INT32_MAX)
    return "--tile is too large for Autoware's metadata";
  return NULL;
}

static bool read_poses(map_job *job) {
  const gpcl_map_options *options = &job->options;
  size_t count;
  IO_TRY(map_read_poses(options->poses, options->calibration, &job->poses, &count, job->report));
  return count == job->scans.count ||
         IO_FAIL(job->report, "%s: has %zu pose%s, but %s has %zu scan%s; each scan needs one",
                 options->poses, count, count == 1 ? "" : "s", options->scans, job->scans.count,
                 job->scans.count == 1 ? "" : "s");
}

gpcl_cloud_reader *map_open_scan(const map_job *job, size_t number, gpcl_io_report *report) {
  /* Text would be read as float32 or float64 by its digits, which differ from scan to scan. */
  const bool in_doubles =
      job->options.doubles || (job->scans.count > 1 && io_is_text_table(job->scans.list->path));
  const gpcl_read_options options = {job->options.columns,
                                     in_doubles ? GPCL_POSITIONS_DOUBLES : GPCL_POSITIONS_REAL};
  return gpcl_open_reader(job->scans.list[number].path, &options, report);
}

static bool read_first_header(map_job *job) {
  for (;; job->first_number++) {
    job->first_reader = map_open_scan(job, job->first_number, &job->first_opening);
    if (!job->first_reader)
      return map_take_report(job, false, &job->first_opening);
    job->first = *gpcl_reader_header(job->first_reader);
    if (job->first.cloud.count > 0 || job->first_number + 1 == job->scans.count)
      break;
    gpcl_close_reader(job->first_reader);
  }
  return map_make_layout(&job->layout, &job->first.cloud, &job->scans, &job->options,
                         job->report) ||
         map_blame(job, job->scans.list[job->first_number].path);
}

static bool is_in_memory(const char *folder) {
  struct statfs system;
  return statfs(folder, &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || (uint32_t)system.f_type == RAMFS_MAGIC);
}

/* The map's own disk is the likeliest to have room. Spilling to a tmpfs would take memory after
 * all, and /var/tmp, unlike /tmp, is a disk by convention. */
static void choose_spill_folder(map_job *job) {
  char *folder = job->spill_folder;
  if (job->options.spill_folder) {
    snprintf(folder, PATH_MAX, "%s", job->options.spill_folder);
    return;
  }
  map_find_parent(job->options.out, folder);
  if ((is_in_memory(folder) || access(folder, W_OK) != 0) && !is_in_memory("/var/tmp") &&
      access("/var/tmp", W_OK) == 0)
    snprintf(folder, PATH_MAX, "/var/tmp");
}

void map_find_parent(const char *path, char parent[PATH_MAX]) {
  char copy[PATH_MAX];
  snprintf(copy, sizeof copy, "%s", path);
  snprintf(parent, PATH_MAX, "%s", dirname(copy));
}

/* The estimate of the points is rough, since only speed depends on it. */
static void share_out_memory(map_job *job) {
  if (job->options.memory == 0)
    job->options.memory = MAX(map_free_memory() / 2, GPCL_MAP_LEAST_MEMORY);
  const uint64_t share = job->options.memory / ALL_SHARES;
  job->work_bytes = WORK_SHARE * share;
  job->buffer_bytes = BUFFER_SHARE * share;
  job->spare_bytes = SPARE_SHARE * share;
  const gpcl_cloud *first = &job->first.cloud;
  const double per_byte =
      (double)first->count / (double)MAX(job->scans.list[job->first_number].bytes, 1);
  job->bins = map_count_bins(job, (uint64_t)(per_byte * (double)job->scans.bytes),
                             map_work_capacity(job, job->layout.posed.stride));
  job->bins = MAX(job->bins, job->options.least_bins);
}

bool map_open_job(map_job *job, gpcl_context *context, const gpcl_map_options *options,
                  const gpcl_map_observer *observer, gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  *job =
      (map_job){.options = *options, .context = context, .observer = *observer, .report = report};
  IO_TRY(check_options(job) && map_list_scans(options, &job->scans, report));
  IO_TRY((!options->poses || read_poses(job)) && read_first_header(job));
  choose_spill_folder(job);
  share_out_memory(job);
  return true;
}

void map_close_job(map_job *job) {
  map_free_layout(&job->layout);
  gpcl_close_reader(job->first_reader);
  map_free_scans(&job->scans);
  free(job->poses);
  free(job->work_area);
}
