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

#endif
