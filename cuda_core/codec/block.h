/* The sorted points are cut into blocks. Each channel of each block is one stream, which one thread
 * encodes or decodes. */
#ifndef GPCL_CODEC_BLOCK_H
#define GPCL_CODEC_BLOCK_H

#include "codec/channel.h"
#include "codec/tree.h"

/* The frame's constants, for the kernels. An array of its channels follows in memory. */
typedef struct gpcl_gpc_tables {
  gpcl_gpc_depth depths[GPCL_GPC_MOST_DEPTH + 1];
  int32_t slopes[GPCL_GPC_MOST_RINGS];
} gpcl_gpc_tables;

GPCL_RULE GPCL_GLOBAL const gpcl_gpc_channel *
gpcl_gpc_channels(GPCL_GLOBAL const gpcl_gpc_tables *tables) {
  return (GPCL_GLOBAL const gpcl_gpc_channel *)(tables + 1);
}

/* Streams are numbered by channel, and within a channel by block. */
typedef struct gpcl_gpc_blocks {
  uint32_t points;
  uint32_t size; /* the points in every block but the last */
  uint32_t count;
  uint32_t spacing; /* see gpcl_item_has_stream() */
} gpcl_gpc_blocks;

/* What one stream holds: `count` sorted points of one channel, from `first` on. */
typedef struct gpcl_gpc_stream {
  uint32_t number;
  uint32_t channel;
  uint32_t block;
  uint32_t first;
  uint32_t count;
} gpcl_gpc_stream;

GPCL_RULE gpcl_gpc_stream gpcl_gpc_stream_of(uint32_t i, gpcl_gpc_blocks blocks) {
  const uint32_t number = i >> blocks.spacing, block = number % blocks.count;
  const uint32_t first = block * blocks.size;
  gpcl_gpc_stream stream = {number, number / blocks.count, block, first,
                            GPCL_MIN(blocks.size, blocks.points - first)};
  return stream;
}

#endif
