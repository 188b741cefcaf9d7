#include "split.h"

#include "cells.h"
#include "scan_comments.h"

#include <stdlib.h>
#include <sys/param.h>

/* The scans are shared out by their bytes, as if they lay end to end. */
typedef struct splitting {
  map_job *job;
  map_spill *points;
  uint64_t begin; /* of this share */
  uint64_t size;
  size_t scan; /* the one at hand */
  uint64_t scan_begin;
  const char *las_difference; /* the last that was warned of */
} splitting;

static bool deal_points(const map_job *job, const unsigned char *stored, size_t count,
                        map_spill *points) {
  const map_layout layout = job->layout; /* a copy, which the stores below cannot alias */
  const size_t size = layout.stored.stride, bin_count = points->bin_count;
  for (size_t i = 0; i < count; i++, stored += size) {
    double position[3];
    map_pose_position(&layout, job->poses, stored, position);
    if (!(isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2])))
      continue;
    unsigned char *record =
        map_add_record(points, map_bin_of_cell(map_cell_of(&layout, position), 0, bin_count));
    IO_TRY(record);
    map_copy_point(record, stored, size);
  }
  return true;
}

static bool crop(map_job *job, gpcl_cloud *batch) {
  if (job->options.crop_count == 0)
    return true;
  gpcl_array kept = {0};
  IO_TRY(
      map_check(job, gpcl_run_filters(job->context, batch, job->options.crops,
                                      job->options.crop_count, &(gpcl_outputs){.points = &kept})));
  batch->data = kept.data;
  batch->count = kept.count;
  return true;
}

static bool split_batches(splitting *split, gpcl_cloud_reader *reader, uint64_t first,
                          uint64_t end) {
  map_job *job = split->job;
  const map_scan *scan = &job->scans.list[split->scan];
  const gpcl_cloud header = gpcl_reader_header(reader)->cloud;
  const size_t both_sizes = header.stride + job->layout.stored.stride,
               most = map_batch_capacity(job, both_sizes);
  unsigned char *read = map_take_work_area(job, most * both_sizes);
  IO_TRY(read);
  unsigned char *stored = read + most * header.stride;
  gpcl_io_report report;
  IO_TRY(map_take_report(job, gpcl_skip_points(reader, first, &report), &report));
  while (first < end) {
    gpcl_cloud batch = header;
    batch.data = read;
    const bool is_read =
        gpcl_read_points(reader, read, MIN(most, end - first), &batch.count, &report);
    IO_TRY(map_take_report(job, is_read, &report));
    first += batch.count;
    split->points->totals.points_in += batch.count;
    IO_TRY(crop(job, &batch));
    IO_TRY(map_store_points(&job->layout, &batch, (uint32_t)split->scan, stored, job->report) ||
           map_blame(job, scan->path));
    IO_TRY(deal_points(job, stored, batch.count, split->points));
    const double place =
        (double)split->scan_begin + (double)scan->bytes * (double)first / (double)header.count;
    job->done = (place - (double)split->begin) / (double)split->size;
    IO_TRY(map_goes_on(job));
  }
  return true;
}

/* The first of the scan's points that lies at or after that place. */
static uint64_t point_at(const splitting *split, uint64_t count, uint64_t place) {
  const uint64_t bytes = split->job->scans.list[split->scan].bytes,
                 before = MIN(MAX(place, split->scan_begin) - split->scan_begin, bytes);
  return (uint64_t)((unsigned __int128)count * before / bytes);
}

static void warn_of_las_difference(splitting *split, const char *comments) {
  map_job *job = split->job;
  const char *difference = map_find_las_difference(job->first.comments, comments);
  if (!difference || difference == split->las_difference)
    return;
  split->las_difference = difference;
  map_warn(job, "%s: its LAS %s is not that of %s, which the map takes for all scans",
           job->scans.list[split->scan].path, difference, job->scans.list[job->first_number].path);
}

/* A scan belongs to the share in which it begins. But one that is larger than a share is divided,
 * if its reader can seek. */
static bool split_open_scan(splitting *split, gpcl_cloud_reader *reader,
                            const gpcl_io_report *opening) {
  map_job *job = split->job;
  const map_scan *scan = &job->scans.list[split->scan];
  const gpcl_cloud_file *header = gpcl_reader_header(reader);
  const bool can_seek =
      header->encoding == GPCL_ENCODING_BINARY || gpcl_has_ending(scan->path, "laz");
  const bool begins_here = split->scan_begin >= split->begin,
             is_divided = scan->bytes > split->size && can_seek;
  if (begins_here)
    map_take_report(job, true, opening);
  const uint64_t count = header->cloud.count;
  if (count == 0)
    return true;
  IO_TRY(map_check_fields(&job->layout, &header->cloud, &job->options, job->report) ||
         map_blame(job, scan->path));
  if (begins_here)
    warn_of_las_difference(split, header->comments);
  if (!is_divided)
    return !begins_here || split_batches(split, reader, 0, count);
  return split_batches(split, reader, point_at(split, count, split->begin),
                       point_at(split, count, split->begin + split->size));
}

static bool split_scan(splitting *split) {
  map_job *job = split->job;
  if (split->scan == job->first_number)
    return split_open_scan(split, job->first_reader, &job->first_opening);
  gpcl_io_report opening;
  gpcl_cloud_reader *reader = map_open_scan(job, split->scan, &opening);
  const bool done =
      reader ? split_open_scan(split, reader, &opening) : map_take_report(job, false, &opening);
  gpcl_close_reader(reader);
  return done;
}

bool map_split_scans(map_job *job, uint32_t share, uint32_t shares, map_spill *points) {
  const uint64_t size = job->scans.bytes / shares + 1;
  splitting split = {.job = job, .points = points, .begin = share * size, .size = size};
  job->stage = "reading";
  for (; split.scan < job->scans.count && split.scan_begin < split.begin + size; split.scan++) {
    const uint64_t bytes = job->scans.list[split.scan].bytes;
    if (split.scan_begin >= split.begin || (bytes > size && split.scan_begin + bytes > split.begin))
      IO_TRY(split_scan(&split));
    split.scan_begin += bytes;
  }
  return true;
}
