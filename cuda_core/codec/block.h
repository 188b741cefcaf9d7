/* The sorted points are cut into blocks, and each channel of each block is a stream. */
#ifndef GPCL_CODEC_BLOCK_H
#define GPCL_CODEC_BLOCK_H

#include "codec/channel.h"
#include "codec/tree.h"

/* What the kernels look up. The channels follow it in memory. */
typedef struct gpcl_gpc_tables {
  gpcl_gpc_depth depths[GPCL_GPC_MOST_DEPTH + 1];
  int32_t slopes[GPCL_GPC_MOST_RINGS];
} gpcl_gpc_tables;

GPCL_RULE GPCL_GLOBAL const gpcl_gpc_channel *
gpcl_gpc_channels(GPCL_GLOBAL const gpcl_gpc_tables *tables) {
  return (GPCL_GLOBAL const gpcl_gpc_channel *)(tables + 1);
}

/* Streams are numbered by channel, and then by block. */
typedef struct gpcl_gpc_blocks {
  uint32_t points;
  uint32_t size;
  uint32_t count;
  uint32_t spacing;
} gpcl_gpc_blocks;

typedef struct gpcl_gpc_share {
  uint32_t stream;
  uint32_t channel;
  uint32_t block;
  uint32_t first; /* point */
  uint32_t count;
} gpcl_gpc_share;

GPCL_RULE gpcl_gpc_share gpcl_gpc_share_of(uint32_t i, gpcl_gpc_blocks blocks) {
  const uint32_t stream = i >> blocks.spacing, block = stream % blocks.count;
  const uint32_t first = block * blocks.size;
  gpcl_gpc_share share = {stream, stream / blocks.count, block, first,
                          GPCL_MIN(blocks.size, blocks.points - first)};
  return share;
}

#endif
