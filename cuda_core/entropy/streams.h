/* All the streams that are coded together, with one set of frequency tables. */
#ifndef GPCL_ENTROPY_STREAMS_H
#define GPCL_ENTROPY_STREAMS_H

#include "entropy/table.h"

/* The most streams in a call. */
#define GPCL_MOST_STREAMS ((uint32_t)1 << 24)

/* Pointers are to engine memory. */
typedef struct gpcl_streams {
  uint32_t count;
  uint32_t contexts;
  gpcl_alphabets alphabets;
  bool has_only_symbols; /* and no tokens of plain bits */
  uint16_t *tokens;
  gpcl_stream_range *ranges; /* no stream is empty */
} gpcl_streams;

#endif
