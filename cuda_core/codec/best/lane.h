/* A lane is one of the context tree's streams. Every level reads a piece of it, so its reader is
 * kept in engine memory between launches. */
#ifndef GPCL_CODEC_BEST_LANE_H
#define GPCL_CODEC_BEST_LANE_H

#include "entropy/stream.h"

/* A tile is the piece of one level that a lane holds. A node sees the symbols of its own tile
 * alone, so small tiles cost bytes. There is a lane for each block, so no tile is larger than a
 * block. */
#define GPCL_GPC_SMALLEST_TILE 128u
#define GPCL_GPC_LARGEST_TILE 1024u

GPCL_RULE uint32_t gpcl_gpc_tile_size(uint32_t nodes, uint32_t lanes) {
  return GPCL_MAX(GPCL_DIVIDE_UP(nodes, lanes), GPCL_GPC_SMALLEST_TILE);
}

typedef struct gpcl_gpc_lane {
  uint32_t next; /* in the frame, as is its end */
  uint32_t end;
  uint32_t state;
} gpcl_gpc_lane;

GPCL_RULE gpcl_stream_reader gpcl_gpc_resume_lane(GPCL_GLOBAL const gpcl_gpc_lane *lane,
                                                  GPCL_GLOBAL const uint8_t *frame,
                                                  GPCL_GLOBAL const uint32_t *cdf) {
  gpcl_stream_reader reader = {frame, cdf, lane->next, lane->end, lane->state};
  return reader;
}

GPCL_RULE void gpcl_gpc_pause_lane(GPCL_GLOBAL gpcl_gpc_lane *lane,
                                   const gpcl_stream_reader *reader) {
  lane->next = reader->next;
  lane->state = reader->state;
}

#endif
