#include "frame_file.h"

#include "io/cloud_file.h"
#include "io/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A header takes some 200 bytes, and 35 KiB with the most fields and the longest names. */
enum { USUAL_HEADER_BYTES = 1 << 12, MOST_HEADER_BYTES = 1 << 20 };

bool names_frame_file(const char *path) {
  return gpcl_has_ending(path, "gpc");
}

static bool fail(const frame_file *file, const char *cause) {
  if (file->number == 1)
    return IO_FAIL(file->input.report, "%s", cause);
  return IO_FAIL(file->input.report, "frame %zu, at byte %" PRIu64 ": %s", file->number,
                 file->start, cause);
}

/* Reads up to `most` bytes of the current frame. It seeks and reads the stream directly, so the
 * input's `bytes_left` remains the size of the whole file. */
static bool read_start_of_frame(frame_file *file, size_t most, size_t *size) {
  const uint64_t left = file->input.bytes_left - file->start;
  *size = left < most ? left : most;
  free(file->bytes);
  file->bytes = malloc(*size + 1);
  if (!file->bytes)
    return fail(file, "out of memory");
  FILE *stream = file->input.stream;
  if (fseeko(stream, (off_t)file->start, SEEK_SET) == 0 &&
      fread(file->bytes, 1, *size, stream) == *size)
    return true;
  return fail(file, feof(stream) ? "the file shrank while it was read" : strerror(errno));
}

static bool parse_header(frame_file *file, size_t size) {
  return gpcl_read_frame_header(file->context, file->bytes, size, &file->header) == GPCL_OK;
}

static bool read_header(frame_file *file) {
  size_t size;
  IO_TRY(read_start_of_frame(file, USUAL_HEADER_BYTES, &size));
  if (!parse_header(file, size)) {
    IO_TRY(read_start_of_frame(file, MOST_HEADER_BYTES, &size));
    IO_TRY(parse_header(file, size) || fail(file, gpcl_last_error(file->context)));
  }
  const uint64_t left = file->input.bytes_left - file->start;
  if (file->header.bytes <= left)
    return true;
  char cause[sizeof file->input.report->error];
  snprintf(cause, sizeof cause,
           "the frame is cut short: its header says %zu bytes, and there are %" PRIu64,
           file->header.bytes, left);
  return fail(file, cause);
}

bool open_frame_file(frame_file *file, gpcl_context *context, const char *path,
                     gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  *file = (frame_file){.context = context, .number = 1};
  return io_open_input(&file->input, path, report) && read_header(file);
}

void close_frame_file(frame_file *file) {
  io_close_input(&file->input);
  free(file->bytes);
}

bool has_next_frame(const frame_file *file) {
  return file->start + file->header.bytes < file->input.bytes_left;
}

bool move_to_next_frame(frame_file *file) {
  file->start += file->header.bytes;
  file->number++;
  return read_header(file);
}

bool load_frame(frame_file *file) {
  size_t size;
  IO_TRY(read_start_of_frame(file, file->header.bytes, &size));
  /* Parse the header again: its field names pointed into the buffer that was just replaced. */
  IO_TRY(parse_header(file, size) || fail(file, gpcl_last_error(file->context)));
  return file->header.bytes == size || fail(file, "the file changed while it was read");
}

bool write_frame_file(const char *path, const gpcl_array *frame, gpcl_io_report *report) {
  *report = (gpcl_io_report){0};
  io_output output;
  bool done = io_open_output(&output, path, report);
  if (done) {
    io_write_bytes(&output, frame->data, frame->count);
    done = io_commit_output(&output);
  }
  io_close_output(&output);
  io_finish_report(report, path);
  return done;
}
