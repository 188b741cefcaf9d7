/* Kernels that turn streams into points. */
#ifndef GPCL_CODEC_DECODE_KERNELS_H
#define GPCL_CODEC_DECODE_KERNELS_H

#include "backend/kernel.h"
#include "codec/block.h"

#define GPCL_CODEC_DECODE_KERNELS(X)                                                               \
  X(gpc_blank_point, 2)                                                                            \
  X(gpc_decode_stream, 8)                                                                          \
  X(gpc_place_point, 6)
GPCL_CODEC_DECODE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_gpc_blank_point_args {
  GPCL_GLOBAL const uint8_t *blank;
  GPCL_GLOBAL uint8_t *points;
  uint32_t stride;
} gpcl_gpc_blank_point_args;

GPCL_RULE void gpcl_gpc_blank_point(uint32_t i, const gpcl_gpc_blank_point_args *args) {
  gpcl_copy_record(args->points + (uint64_t)i * args->stride, args->blank, args->stride);
}

typedef struct gpcl_gpc_decode_stream_args {
  GPCL_GLOBAL const gpcl_gpc_tables *tables;
  GPCL_GLOBAL const uint8_t *frame;
  GPCL_GLOBAL const uint32_t *offsets; /* of each stream, and of the end of the last */
  GPCL_GLOBAL const uint32_t *entries;
  GPCL_GLOBAL uint64_t *cells;
  GPCL_GLOBAL uint8_t *rests;
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint32_t *first_bad; /* stream */
  gpcl_gpc_space space;
  gpcl_gpc_blocks blocks;
  uint32_t stride;
} gpcl_gpc_decode_stream_args;

GPCL_RULE void gpcl_gpc_decode_channel(gpcl_stream_reader *reader, const gpcl_gpc_channel *channel,
                                       gpcl_gpc_share share,
                                       const gpcl_gpc_decode_stream_args *args) {
  const bool is_rest = gpcl_gpc_is_rest(channel);
  const uint64_t stride = is_rest ? args->space.rests * sizeof(uint64_t) : args->stride;
  GPCL_GLOBAL uint8_t *to =
      (is_rest ? args->rests : args->points) + share.first * stride + channel->offset;
  gpcl_gpc_trail trail = {0, 0};
  for (uint32_t i = 0; i < share.count; i++)
    gpcl_store(to + i * stride, channel->size, gpcl_gpc_get_element(reader, channel, &trail));
}

/* One launch takes every channel, so fields add work but not time while the device has room. */
GPCL_RULE void gpcl_gpc_decode_stream(uint32_t i, const gpcl_gpc_decode_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->blocks.spacing))
    return;
  const gpcl_gpc_share share = gpcl_gpc_share_of(i, args->blocks);
  const gpcl_gpc_channel channel = gpcl_gpc_channels(args->tables)[share.channel];
  if (channel.offset == GPCL_NONE)
    return;
  const uint32_t begin = args->offsets[share.stream];
  gpcl_stream_reader reader =
      gpcl_open_stream(args->frame + begin, args->offsets[share.stream + 1] - begin,
                       args->entries + channel.model * GPCL_RANS_SYMBOLS);
  bool sound = true;
  if (channel.coding == GPCL_GPC_TREE)
    sound = gpcl_gpc_get_tree(&reader, &args->space, args->tables->depths,
                              args->cells + share.first, share.count);
  else
    gpcl_gpc_decode_channel(&reader, &channel, share, args);
  if (!sound || !gpcl_stream_is_spent(&reader))
    gpcl_atomic_min(args->first_bad, share.stream);
}

typedef struct gpcl_gpc_place_point_args {
  GPCL_GLOBAL const gpcl_gpc_tables *tables;
  GPCL_GLOBAL const uint64_t *cells;
  GPCL_GLOBAL const uint64_t *rests;
  GPCL_GLOBAL const uint32_t *first_bad;
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint32_t *placed; /* becomes `count`, or 0 if a stream was bad */
  gpcl_gpc_space space;
  gpcl_layout layout;
  uint32_t count;
} gpcl_gpc_place_point_args;

GPCL_RULE void gpcl_gpc_place_point(uint32_t i, const gpcl_gpc_place_point_args *args) {
  const bool sound = *args->first_bad == GPCL_NONE;
  if (i == 0)
    *args->placed = sound ? args->count : 0;
  if (sound)
    gpcl_gpc_from_cell(&args->space, args->tables->slopes, args->cells[i],
                       args->rests + (uint64_t)i * args->space.rests, &args->layout,
                       args->points + (uint64_t)i * args->layout.stride);
}

#endif
