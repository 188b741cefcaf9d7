/* The channels of an ordered frame, and the streams that they are cut into. */
#ifndef GPCL_CODEC_ORDERED_CHANNEL_H
#define GPCL_CODEC_ORDERED_CHANNEL_H

#include "codec/block.h"
#include "common/point.h"
#include "entropy/tans.h"

/* What a channel holds for each point. */
enum {
  GPCL_ORDERED_BEAMS,   /* the number of its beam */
  GPCL_ORDERED_RAYS,    /* its position; see ray.h */
  GPCL_ORDERED_NUMBERS, /* one element of a field; see numbers.h */
  GPCL_ORDERED_COLORS
};

/* A walk is the order in which a channel visits the points. */
enum {
  GPCL_ORDERED_AS_GIVEN,
  GPCL_ORDERED_BY_BEAM,   /* all the points of beam 0, then those of beam 1, and so on */
  GPCL_ORDERED_BY_COLUMN, /* down each column of an organised cloud */
  GPCL_ORDERED_WALKS
};

typedef struct gpcl_ordered_channel {
  gpcl_gpc_channel element; /* its type, place, contexts and tokens */
  uint32_t word_capacity;   /* the words of bits that precede each block's tokens */
  uint8_t kind;
  uint8_t walk;
  uint8_t predictor;
  uint8_t is_exact;     /* a real that does not lie on the step is stored as it is */
  uint32_t wanted_size; /* of a decoded element; only an axis's may differ from the frame's */
  uint32_t unused;
} gpcl_ordered_channel;

/* The frame's constants, for the kernels. */
typedef struct gpcl_ordered_shape {
  gpcl_gpc_blocks blocks;
  uint32_t channels;
  uint32_t beams;
  uint32_t height;
  uint32_t stride; /* of the points that are read or written */
} gpcl_ordered_shape;

/* Consecutive items take this many blocks of one channel, and then the same blocks of the next.
 * So a CPU finds the channel's tables in its L1 cache and the points in L2, and the threads of a
 * warp take the same branches. */
#define GPCL_ORDERED_RUN_BLOCKS 16u

GPCL_RULE gpcl_gpc_stream gpcl_ordered_stream_of(uint32_t i, const gpcl_ordered_shape *shape) {
  const gpcl_gpc_blocks blocks = shape->blocks;
  const uint32_t item = i >> blocks.spacing, run_items = shape->channels * GPCL_ORDERED_RUN_BLOCKS;
  const uint32_t first = item / run_items * GPCL_ORDERED_RUN_BLOCKS, within = item % run_items;
  const uint32_t length = GPCL_MIN(blocks.count - first, GPCL_ORDERED_RUN_BLOCKS);
  const uint32_t number = within / length * blocks.count + first + within % length;
  return gpcl_gpc_stream_of(number << blocks.spacing, blocks);
}

/* As gpcl_zigzag() and gpcl_unzigzag(), in 32 bits. */
GPCL_RULE uint32_t gpcl_ordered_zigzag(int32_t error) {
  return (uint32_t)error << 1 ^ (uint32_t)(error >> 31);
}

GPCL_RULE int32_t gpcl_ordered_unzigzag(uint32_t number) {
  return (int32_t)(number >> 1 ^ (0 - (number & 1)));
}

/* Steps through the points of one block, as offsets in bytes. The points of a walk by beam are
 * sorted beforehand, so only a walk by column jumps. */
typedef struct gpcl_ordered_cursor {
  uint64_t at;
  uint64_t step;
  uint32_t left; /* points in this column */
} gpcl_ordered_cursor;

GPCL_RULE gpcl_ordered_cursor gpcl_ordered_start(const gpcl_ordered_channel *channel,
                                                 const gpcl_ordered_shape *shape, uint32_t first) {
  const uint32_t height =
      channel->walk == GPCL_ORDERED_BY_COLUMN ? shape->height : shape->blocks.points;
  const uint64_t width = shape->blocks.points / height, row = first % height;
  gpcl_ordered_cursor cursor = {(row * width + first / height) * shape->stride +
                                    channel->element.offset,
                                width * shape->stride, height - (uint32_t)row};
  return cursor;
}

GPCL_RULE void gpcl_ordered_advance(gpcl_ordered_cursor *cursor, const gpcl_ordered_shape *shape) {
  cursor->at += cursor->step;
  if (--cursor->left > 0)
    return;
  cursor->at -= (uint64_t)(shape->blocks.points - 1) * shape->stride;
  cursor->left = shape->height;
}

#endif
