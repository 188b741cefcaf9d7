/* .gpc files: one frame, or several back to back as gpcl's C++ stream classes write them. */
#ifndef GPCL_COMMAND_FRAME_FILE_H
#define GPCL_COMMAND_FRAME_FILE_H

#include "io/input.h"

#include <gpcl/gpcl.h>

typedef struct frame_file {
  gpcl_context *context;
  io_input input;
  size_t number;  /* of the current frame, from 1 */
  uint64_t start; /* of that frame in the file */
  unsigned char *bytes;
  gpcl_frame_header header;
} frame_file;

/* Whether the path ends in .gpc, in either case. */
bool names_frame_file(const char *path);

/* Reads the first frame's header, and checks that the file is long enough for the frame. Close the
 * file even if this fails. Errors of later calls also go to `report`; none starts with the path. */
bool open_frame_file(frame_file *file, gpcl_context *context, const char *path,
                     gpcl_io_report *report);
void close_frame_file(frame_file *file);

bool has_next_frame(const frame_file *file);
bool move_to_next_frame(frame_file *file);

/* Puts the whole of the current frame in `bytes`. */
bool load_frame(frame_file *file);

/* The file appears whole or not at all. The report's texts start with the path. */
bool write_frame_file(const char *path, const gpcl_array *frame, gpcl_io_report *report);

#endif
