/* Kernels that turn streams into points. */
#ifndef GPCL_CODEC_DECODE_KERNELS_H
#define GPCL_CODEC_DECODE_KERNELS_H

#include "backend/kernel.h"
#include "codec/block.h"

#define GPCL_CODEC_DECODE_KERNELS(X)                                                               \
  X(gpc_blank_point, 2)                                                                            \
  X(gpc_decode_stream, 8)                                                                          \
  X(gpc_write_position, 6)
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
  GPCL_GLOBAL const uint32_t *cdf;
  GPCL_GLOBAL uint64_t *cells;
  GPCL_GLOBAL uint8_t *rests;
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint32_t *first_bad; /* the lowest bad stream, or GPCL_NONE */
  gpcl_gpc_space space;
  gpcl_gpc_blocks blocks;
  uint32_t stride;
} gpcl_gpc_decode_stream_args;

GPCL_RULE void gpcl_gpc_decode_channel(gpcl_stream_reader *reader, const gpcl_gpc_channel *channel,
                                       gpcl_gpc_stream stream,
                                       const gpcl_gpc_decode_stream_args *args) {
  const bool is_rest = gpcl_gpc_is_rest(channel);
  const uint64_t stride = is_rest ? args->space.rests * sizeof(uint64_t) : args->stride;
  GPCL_GLOBAL uint8_t *to =
      (is_rest ? args->rests : args->points) + stream.first * stride + channel->offset;
  gpcl_gpc_previous previous = {0, 0};
  for (uint32_t i = 0; i < stream.count; i++)
    gpcl_store(to + i * stride, channel->size, gpcl_gpc_get_element(reader, channel, &previous));
}

/* All channels are decoded in one launch, so more fields take no longer until the device is
 * full. */
GPCL_RULE void gpcl_gpc_decode_stream(uint32_t i, const gpcl_gpc_decode_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->blocks.spacing))
    return;
  const gpcl_gpc_stream stream = gpcl_gpc_stream_of(i, args->blocks);
  const gpcl_gpc_channel channel = gpcl_gpc_channels(args->tables)[stream.channel];
  if (channel.offset == GPCL_NONE || channel.coding == GPCL_GPC_LANES)
    return;
  const uint32_t begin = args->offsets[stream.number];
  gpcl_stream_reader reader =
      gpcl_open_stream(args->frame + begin, args->offsets[stream.number + 1] - begin,
                       args->cdf + channel.first_context * GPCL_RANS_SYMBOLS);
  bool valid = true;
  if (channel.coding == GPCL_GPC_TREE)
    valid = gpcl_gpc_get_tree(&reader, &args->space, args->tables->depths,
                              args->cells + stream.first, stream.count);
  else
    gpcl_gpc_decode_channel(&reader, &channel, stream, args);
  if (!valid || !gpcl_stream_is_exhausted(&reader))
    gpcl_atomic_min(args->first_bad, stream.number);
}

typedef struct gpcl_gpc_write_position_args {
  GPCL_GLOBAL const gpcl_gpc_tables *tables;
  GPCL_GLOBAL const uint64_t *cells;
  GPCL_GLOBAL const uint64_t *rests;
  GPCL_GLOBAL const uint32_t *first_bad;
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint32_t *decoded; /* becomes `count`, or 0 if a stream was bad */
  gpcl_gpc_space space;
  gpcl_layout layout;
  uint32_t count;
} gpcl_gpc_write_position_args;

GPCL_RULE void gpcl_gpc_write_position(uint32_t i, const gpcl_gpc_write_position_args *args) {
  const bool valid = *args->first_bad == GPCL_NONE;
  if (i == 0)
    *args->decoded = valid ? args->count : 0;
  if (valid)
    gpcl_gpc_from_cell(&args->space, args->tables->slopes, args->cells[i],
                       args->rests + (uint64_t)i * args->space.rests, &args->layout,
                       args->points + (uint64_t)i * args->layout.stride);
}

#endif
