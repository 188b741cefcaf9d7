#include "map_file.h"

#include "key.h"
#include "scan_comments.h"

#include <stdlib.h>

/* A coordinate system no longer holds once the points are moved. */
static bool take_comments(map_file *file, const char *comments) {
  map_job *job = file->job;
  file->header.comments = comments;
  if (!comments || !(job->poses || file->origin[0] || file->origin[1] || file->origin[2]))
    return true;
  file->comments = map_allocate(job, strlen(comments) + sizeof "\n", 1);
  IO_TRY(file->comments);
  if (map_copy_without_coordinate_system(comments, file->comments))
    map_warn(job, "%s: left out the coordinate system, since %s the points", job->options.out,
             job->poses ? "the poses move" : "the tiles' origin moves");
  file->header.comments = *file->comments ? file->comments : NULL;
  return true;
}

bool map_prepare_file(map_file *file, map_job *job, uint64_t all_points, bool is_double,
                      const double origin[3]) {
  const gpcl_cloud_file *first = &job->first;
  *file = (map_file){.job = job,
                     .header = {.cloud = is_double ? job->layout.posed : job->layout.narrowed},
                     .is_double = is_double,
                     .done_per_point = all_points ? 1 / (double)all_points : 0};
  job->stage = "writing";
  job->done = 0;
  memcpy(file->origin, origin, sizeof file->origin);
  /* Only a single scan that stays where it is has one place from which it was seen. */
  if (job->scans.count == 1 && !job->poses && !job->options.tile)
    memcpy(file->header.viewpoint, first->viewpoint, sizeof first->viewpoint);
  file->capacity = map_batch_capacity(job, file->header.cloud.stride);
  file->batch = map_allocate(job, file->capacity, file->header.cloud.stride);
  return file->batch && take_comments(file, first->comments);
}

void map_close_file(map_file *file) {
  gpcl_close_writer(file->writer);
  free(file->batch);
  free(file->comments);
}

bool map_begin_file(map_file *file, const char *path, uint64_t count,
                    const gpcl_io_bounds *bounds) {
  gpcl_io_report report;
  file->header.cloud.count = count;
  file->writer =
      gpcl_open_writer(path, &file->header, file->job->options.encoding, bounds, &report);
  return map_take_report(file->job, file->writer != NULL, &report);
}

static bool flush(map_file *file) {
  map_job *job = file->job;
  gpcl_io_report report;
  const bool done = gpcl_write_points(file->writer, file->batch, file->filled, &report);
  job->done += (double)file->filled * file->done_per_point;
  file->filled = 0;
  return map_take_report(job, done, &report) && map_goes_on(job);
}

bool map_add_to_file(void *state, const unsigned char *records, size_t count) {
  map_file *file = state;
  const map_layout *layout = &file->job->layout;
  const size_t rest = layout->rest_size, from_size = layout->posed.stride,
               to_size = file->header.cloud.stride;
  for (size_t i = 0; i < count; i++) {
    IO_TRY(file->filled < file->capacity || flush(file));
    const unsigned char *from = records + i * (sizeof(map_key) + from_size) + sizeof(map_key);
    unsigned char *to = file->batch + file->filled++ * to_size;
    double position[3];
    map_load_position(from, layout->is_double, position);
    for (int axis = 0; axis < 3; axis++)
      position[axis] -= file->origin[axis];
    map_store_position(to, file->is_double, position);
    map_copy_point(to + to_size - rest, from + from_size - rest, rest);
  }
  return true;
}

bool map_commit_file(map_file *file) {
  gpcl_io_report report;
  IO_TRY(flush(file));
  const bool done = gpcl_commit_writer(file->writer, &report);
  gpcl_close_writer(file->writer);
  file->writer = NULL;
  return map_take_report(file->job, done, &report);
}
