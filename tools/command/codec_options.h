/* The options of `gpcl encode` and `gpcl decode`. */
#ifndef GPCL_COMMAND_CODEC_OPTIONS_H
#define GPCL_COMMAND_CODEC_OPTIONS_H

#include "batch.h"
#include "plan.h"

#include <gpcl/gpcl.h>

/* Points into itself, so it cannot be copied. */
typedef struct codec_settings {
  batch_settings batch;
  filter_plan merges; /* to encode, begun with VOXEL: it says how a leaf merges the fields */
  gpcl_encode_options encode;
  gpcl_field_choice choices[GPCL_MAX_FRAME_FIELDS];
  char names[GPCL_MAX_FRAME_FIELDS][GPCL_MAX_FIELD_NAME + 1];
  bool keeps_all_fields;
  bool has_voxel_detail;
  int frame; /* to decode, from 1; 0 if the file must hold only one */
} codec_settings;

/* The target of each is a codec_settings. */
extern const option encode_options[];
extern const option decode_options[];

/* Returns NULL, or what is missing or at odds once all options are read. */
const char *check_encode_settings(const codec_settings *settings);

#endif
