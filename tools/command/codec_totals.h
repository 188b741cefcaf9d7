/* What encoding or decoding came to, for one file or the sum of several. */
#ifndef GPCL_COMMAND_CODEC_TOTALS_H
#define GPCL_COMMAND_CODEC_TOTALS_H

#include <gpcl/gpcl.h>

#include <stdio.h>

typedef struct codec_totals {
  size_t points; /* in the frame */
  size_t non_finite;
  size_t merged;
  /* Uncompressed size. When encoding it counts every input point, including dropped ones. */
  size_t plain_bytes;
  size_t frame_bytes;
  size_t geometry_bytes;
  double step;      /* of several, the largest */
  bool keeps_order; /* of several, whether all do */
  double seconds;   /* in the codec */
} codec_totals;

codec_totals totals_of_frame(const gpcl_frame_header *header);
void add_totals(codec_totals *sum, const codec_totals *part);

/* Prints the sizes of frames that have at least one point, with no line end. */
void print_frame_sizes(FILE *stream, const codec_totals *totals);

/* Prints a summary to standard error. `verb` is "encoded" or "decoded". */
void print_totals(const codec_totals *total, const char *verb, const char *backends);

#endif
