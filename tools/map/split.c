#include "split.h"

#include "cells.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct splitting {
  map_job *job;
  map_spill *points;
  uint64_t bytes; /* of all the scans in this share */
  uint64_t bytes_done;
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

static bool split_batches(splitting *split, gpcl_cloud_reader *reader, size_t number) {
  map_job *job = split->job;
  const gpcl_cloud header = gpcl_reader_header(reader)->cloud;
  const size_t both_sizes = header.stride + job->layout.stored.stride,
               most = map_batch_capacity(job, both_sizes);
  unsigned char *read = map_take_work_area(job, most * both_sizes);
  IO_TRY(read);
  unsigned char *stored = read + most * header.stride;
  for (uint64_t done = 0; done < header.count;) {
    gpcl_cloud batch = header;
    gpcl_io_report report;
    batch.data = read;
    IO_TRY(
        map_take_report(job, gpcl_read_points(reader, read, most, &batch.count, &report), &report));
    done += batch.count;
    split->points->totals.points_in += batch.count;
    IO_TRY(crop(job, &batch));
    IO_TRY(map_store_points(&job->layout, &batch, (uint32_t)number, stored, job->report) ||
           map_blame(job, job->scans.list[number].path));
    IO_TRY(deal_points(job, stored, batch.count, split->points));
    job->done = ((double)split->bytes_done +
                 (double)job->scans.list[number].bytes * (double)done / (double)header.count) /
                (double)split->bytes;
    IO_TRY(map_goes_on(job));
  }
  return true;
}

static bool split_scan(splitting *split, size_t number) {
  map_job *job = split->job;
  const char *path = job->scans.list[number].path;
  gpcl_io_report report;
  gpcl_cloud_reader *reader =
      gpcl_open_reader(path, &(gpcl_read_options){.columns = job->options.columns}, &report);
  IO_TRY(map_take_report(job, reader != NULL, &report));
  const gpcl_cloud *header = &gpcl_reader_header(reader)->cloud;
  const bool done = (map_check_fields(&job->layout, header, &job->options, job->report) ||
                     map_blame(job, path)) &&
                    split_batches(split, reader, number);
  gpcl_close_reader(reader);
  split->bytes_done += job->scans.list[number].bytes;
  return done;
}

bool map_split_scans(map_job *job, uint32_t share, uint32_t shares, map_spill *points) {
  const map_scan_list *scans = &job->scans;
  /* A scan belongs to the share in which its first byte lies. */
  const uint64_t share_bytes = scans->bytes / shares + 1;
  splitting split = {.job = job, .points = points, .bytes = share_bytes};
  job->stage = "reading";
  uint64_t start = 0;
  for (size_t i = 0; i < scans->count; start += scans->list[i++].bytes)
    if (start / share_bytes == share)
      IO_TRY(split_scan(&split, i));
  return true;
}
