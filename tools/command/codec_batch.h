/* Encodes or decodes one file, or a folder of them through one context. */
#ifndef GPCL_COMMAND_CODEC_BATCH_H
#define GPCL_COMMAND_CODEC_BATCH_H

#include "codec_options.h"
#include "jobs.h"

#include <stdio.h>

/* What a file came to, or the sum of several. */
typedef struct codec_tally {
  size_t points; /* in the frame */
  size_t non_finite;
  size_t merged;
  size_t plain_bytes; /* of the points as packed binary; to encode, of all that were read */
  size_t frame_bytes;
  size_t geometry_bytes;
  double step;    /* of several, the largest */
  double seconds; /* in the codec */
} codec_tally;

typedef struct codec_direction {
  bool encodes;
  /* Prints its own errors and warnings. */
  bool (*run)(gpcl_context *context, const codec_settings *settings, const job *files,
              codec_tally *tally);
} codec_direction;

exit_code run_codec_batch(const command *self, const codec_direction *direction,
                          const codec_settings *settings, const char *input, const char *output);

codec_tally tally_of_frame(const gpcl_frame_header *header);

/* Prints the sizes of frames that have at least one point, with no line end. */
void print_frame_sizes(FILE *stream, const codec_tally *tally);

#endif
