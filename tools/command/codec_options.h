/* The options of `gpcl encode` and `gpcl decode`. */
#ifndef GPCL_COMMAND_CODEC_OPTIONS_H
#define GPCL_COMMAND_CODEC_OPTIONS_H

#include "batch.h"
#include "io/merge_choices.h"
#include "task_options.h"

#include <gpcl/gpcl.h>

/* Points into itself, so it cannot be copied. */
typedef struct codec_settings {
  batch_settings batch;
  io_merge_choices merges; /* for the voxel grid of --leaf */
  gpcl_encode_options encode;
  gpcl_field_choice choices[GPCL_MAX_FRAME_FIELDS];
  char names[GPCL_MAX_FRAME_FIELDS][GPCL_MAX_FIELD_NAME + 1];
  bool keeps_all_fields;
  int frame; /* to decode, from 1; 0 if the file must hold only one */
} codec_settings;

/* The target of each is a codec_settings. */
extern const option encode_options[];
extern const option decode_options[];

/* Once all options are read: adds those that came from the table of operations. Returns NULL, or
 * what is missing or contradictory. */
const char *finish_encode_settings(codec_settings *settings, const task_reader *reader);

#endif
