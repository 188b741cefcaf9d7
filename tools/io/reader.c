/* Reads a file of any format in batches. A whole file is one batch. */
#include "builder.h"
#include "call.h"
#include "cloud_file.h"
#include "format_table.h"
#include "pose.h"
#include "positions.h"

#include <stdlib.h>
#include <string.h>

struct gpcl_cloud_reader {
  io_reader stored;
  const io_read_steps *steps;
  /* What the caller sees. It borrows from `stored.file`, but for the fields of `retyped`. */
  gpcl_cloud_file header;
  gpcl_cloud_file retyped; /* has fields only if positions are given in another type */
  bool lost_millimetre;
};

/* While the header is read, the input collects its comments. */
static bool read_header(gpcl_cloud_reader *reader) {
  io_input *input = &reader->stored.input;
  char *comments = NULL;
  size_t size = 0;
  FILE *collected = open_memstream(&comments, &size);
  if (!collected)
    return IO_FAIL(input->report, "out of memory");
  input->comments = collected;
  const bool is_open = reader->steps->open(&reader->stored);
  input->comments = NULL;
  const bool has_all = fclose(collected) == 0;
  if (size > 0)
    reader->stored.file.comments = comments;
  else
    free(comments);
  return is_open && (has_all || IO_FAIL(input->report, "out of memory"));
}

static void update_header(gpcl_cloud_reader *reader) {
  reader->header = reader->stored.file;
  if (reader->retyped.cloud.fields) {
    reader->header.cloud = reader->retyped.cloud;
    reader->header.cloud.count = reader->stored.file.cloud.count;
  }
}

static bool finish_if_at_end(gpcl_cloud_reader *reader) {
  io_reader *stored = &reader->stored;
  if (stored->points_read == stored->file.cloud.count) {
    IO_TRY(!reader->steps->finish || reader->steps->finish(stored));
    if (reader->lost_millimetre)
      io_warn(stored->input.report,
              "float32 moved positions by a millimetre or more, as they are far from 0");
  }
  update_header(reader);
  return true;
}

static bool open_reader(const char *path, const gpcl_read_options *options,
                        gpcl_cloud_reader **opened, gpcl_io_report *report) {
  gpcl_cloud_reader *reader = *opened = calloc(1, sizeof *reader);
  if (!reader || !(reader->stored.path = strdup(path)))
    return IO_FAIL(report, "out of memory");
  io_reader *stored = &reader->stored;
  stored->options = options ? *options : (gpcl_read_options){0};
  stored->file.height = 1;
  io_complete_viewpoint(stored->file.viewpoint);
  IO_TRY(io_open_input(&stored->input, path, report));
  IO_TRY(io_find_reader(path, &reader->steps, report));
  if (!(stored->state = calloc(1, reader->steps->state_size + 1)))
    return IO_FAIL(report, "out of memory");
  IO_TRY(read_header(reader));
  const gpcl_type type = io_choose_position_type(&stored->file.cloud, stored->options.positions);
  IO_TRY(!type || io_retype_positions(&stored->file.cloud, type, &reader->retyped.cloud, report));
  return finish_if_at_end(reader);
}

static bool read_stored(gpcl_cloud_reader *reader, unsigned char *points, size_t count) {
  IO_TRY(reader->steps->read(&reader->stored, points, count));
  reader->stored.points_read += count;
  return true;
}

/* Reads the points a chunk at a time, and retypes them into `points` unless that is NULL. */
static bool read_in_chunks(gpcl_cloud_reader *reader, unsigned char *points, size_t count) {
  gpcl_cloud chunk = reader->stored.file.cloud;
  const size_t most = io_records_in_chunk(chunk.stride);
  unsigned char *stored = malloc(most * chunk.stride);
  bool done = stored || IO_FAIL(reader->stored.input.report, "out of memory");
  chunk.data = stored;
  for (size_t first = 0; done && first < count; first += chunk.count) {
    chunk.count = count - first < most ? count - first : most;
    done = read_stored(reader, stored, chunk.count);
    if (done && points &&
        !io_convert_points(&chunk, &reader->retyped.cloud,
                           points + first * reader->retyped.cloud.stride))
      reader->lost_millimetre = true;
  }
  free(stored);
  return done;
}

static bool skip_stored(gpcl_cloud_reader *reader, size_t count) {
  io_reader *stored = &reader->stored;
  if (!stored->record_size && !reader->steps->skip)
    return read_in_chunks(reader, NULL, count);
  IO_TRY(stored->record_size ? io_skip_bytes(&stored->input, count * stored->record_size)
                             : reader->steps->skip(stored, count));
  stored->points_read += count;
  return true;
}

/* Skips the points if `points` is NULL. */
static bool read_batch(gpcl_cloud_reader *reader, unsigned char *points, size_t count) {
  if (count == 0)
    return true;
  IO_TRY(!points                        ? skip_stored(reader, count)
         : reader->retyped.cloud.fields ? read_in_chunks(reader, points, count)
                                        : read_stored(reader, points, count));
  return finish_if_at_end(reader);
}

gpcl_cloud_reader *gpcl_open_reader(const char *path, const gpcl_read_options *options,
                                    gpcl_io_report *report) {
  gpcl_cloud_reader *reader = NULL;
  locale_t callers = io_begin_call(report);
  if (callers && !open_reader(path, options, &reader, report)) {
    gpcl_close_reader(reader);
    reader = NULL;
  }
  io_end_call(callers, path, report);
  return reader;
}

const gpcl_cloud_file *gpcl_reader_header(const gpcl_cloud_reader *reader) {
  return &reader->header;
}

bool gpcl_read_points(gpcl_cloud_reader *reader, void *points, size_t most, size_t *count,
                      gpcl_io_report *report) {
  const size_t left = reader->header.cloud.count - reader->stored.points_read;
  const size_t wanted = left < most ? left : most;
  locale_t callers = io_begin_call(report);
  reader->stored.input.report = report;
  const bool done = callers && read_batch(reader, points, wanted);
  io_end_call(callers, reader->stored.path, report);
  *count = done ? wanted : 0;
  return done;
}

bool gpcl_skip_points(gpcl_cloud_reader *reader, size_t count, gpcl_io_report *report) {
  return gpcl_read_points(reader, NULL, count, &count, report);
}

void gpcl_close_reader(gpcl_cloud_reader *reader) {
  if (!reader)
    return;
  if (reader->stored.state && reader->steps->close)
    reader->steps->close(&reader->stored);
  free(reader->stored.state);
  io_close_input(&reader->stored.input);
  io_free_file(&reader->stored.file);
  io_free_file(&reader->retyped);
  free((void *)reader->stored.path);
  free(reader);
}

/* `file` takes over the reader's fields and comments. */
static bool read_as_one_batch(gpcl_cloud_reader *reader, gpcl_cloud_file *file,
                              gpcl_io_report *report) {
  gpcl_cloud cloud = reader->header.cloud;
  IO_TRY(io_check_point_count(cloud.count, report));
  unsigned char *points = io_allocate_points(&cloud, cloud.count, report);
  if (!points || !read_batch(reader, points, cloud.count)) {
    free(points);
    return false;
  }
  *file = reader->header;
  file->cloud.data = points;
  (reader->retyped.cloud.fields ? &reader->retyped : &reader->stored.file)->cloud = (gpcl_cloud){0};
  reader->stored.file.comments = NULL;
  return true;
}

bool gpcl_read_cloud_with(const char *path, const gpcl_read_options *options, gpcl_cloud_file *file,
                          gpcl_io_report *report) {
  *file = (gpcl_cloud_file){0};
  gpcl_cloud_reader *reader = NULL;
  locale_t callers = io_begin_call(report);
  const bool done = callers && open_reader(path, options, &reader, report) &&
                    read_as_one_batch(reader, file, report);
  gpcl_close_reader(reader);
  io_end_call(callers, path, report);
  return done;
}

bool gpcl_read_cloud(const char *path, gpcl_cloud_file *file, gpcl_io_report *report) {
  return gpcl_read_cloud_with(path, NULL, file, report);
}

void gpcl_free_cloud(gpcl_cloud_file *file) {
  io_free_file(file);
}
