/* Decoding a .gpc frame. */
#ifndef GPCL_CODEC_DECODE_H
#define GPCL_CODEC_DECODE_H

#include "codec/format.h"
#include "context/call.h"

typedef struct gpcl_decode_job {
  const uint8_t *frame;
  gpcl_gpc_format format;
  gpcl_layout layout;                      /* of the points to give */
  uint32_t offsets[GPCL_MAX_FRAME_FIELDS]; /* where each of the frame's fields goes, or GPCL_NONE */
  bool has_gaps;                           /* a point has bytes that no field fills */
  const void *blank;                       /* a point to fill those from; NULL for zeros */
  gpcl_array *points;
} gpcl_decode_job;

gpcl_status gpcl_run_decode(gpcl_call *call, const void *job);

/* Everything that the kernels read besides the frame, laid out in one block so that one copy
 * uploads it. */
typedef struct gpcl_decoder_input {
  void *tables; /* see the plan's `table_bytes` */
  void *levels; /* see its `frequency_bytes` */
  uint32_t *first_bad;
  uint32_t *offsets;
  uint8_t *blank;
  size_t bytes;
} gpcl_decoder_input;

gpcl_status gpcl_gpc_upload_input(gpcl_call *call, const gpcl_decode_job *job,
                                  const gpcl_gpc_plan *plan, gpcl_decoder_input *input);

/* Queues the kernels for a layout that is a sequence. They put the count in the call's summary. */
gpcl_status gpcl_gpc_decode_sequence(gpcl_call *call, const gpcl_decode_job *job, uint8_t *points);

#endif
