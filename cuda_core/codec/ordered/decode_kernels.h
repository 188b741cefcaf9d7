/* Kernels that turn the streams of an ordered frame into points. */
#ifndef GPCL_CODEC_ORDERED_DECODE_KERNELS_H
#define GPCL_CODEC_ORDERED_DECODE_KERNELS_H

#include "backend/kernel.h"
#include "codec/ordered/colors.h"
#include "codec/ordered/numbers.h"
#include "codec/ordered/positions.h"

#define GPCL_CODEC_ORDERED_DECODE_KERNELS(X)                                                       \
  X(ordered_decode_beams, 5)                                                                       \
  X(ordered_decode_stream, 6)                                                                      \
  X(ordered_count_decoded, 2)
GPCL_CODEC_ORDERED_DECODE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ordered_decode_beams_args {
  GPCL_GLOBAL const uint8_t *frame;    /* with its margins */
  GPCL_GLOBAL const uint32_t *offsets; /* of each stream, and of the end of the last */
  GPCL_GLOBAL const uint32_t *tables;
  GPCL_GLOBAL uint8_t *beams;
  GPCL_GLOBAL uint32_t *first_bad; /* the lowest bad stream, or GPCL_NONE */
  gpcl_ordered_shape shape;
} gpcl_ordered_decode_beams_args;

/* The beams are the first channel. */
GPCL_RULE void gpcl_ordered_decode_beams(uint32_t i, const gpcl_ordered_decode_beams_args *args) {
  if (!gpcl_item_has_stream(i, args->shape.blocks.spacing))
    return;
  const gpcl_gpc_stream stream = gpcl_gpc_stream_of(i, args->shape.blocks);
  gpcl_tans_reader reader = gpcl_tans_open(args->frame, args->offsets[stream.number],
                                           args->offsets[stream.number + 1], args->tables);
  uint32_t table = gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT), beam = 0;
  for (uint32_t entry = stream.first; entry < stream.first + stream.count; entry++) {
    beam += (uint8_t)gpcl_tans_get(&reader, 0, &table).number;
    beam = GPCL_MIN(GPCL_MIN(beam, beam - args->shape.beams), args->shape.beams - 1);
    args->beams[entry] = (uint8_t)beam;
  }
  if (!gpcl_tans_is_exhausted(&reader))
    gpcl_atomic_min(args->first_bad, stream.number);
}

typedef struct gpcl_ordered_decode_stream_args {
  GPCL_GLOBAL const gpcl_ordered_channel *channels;
  GPCL_GLOBAL const uint8_t *frame;
  GPCL_GLOBAL const uint32_t *offsets;
  GPCL_GLOBAL const uint32_t *tables;
  GPCL_GLOBAL uint8_t *points;
  GPCL_GLOBAL uint32_t *first_bad;
  gpcl_ordered_view view;
  gpcl_ordered_shape shape;
  uint32_t by_beam; /* decode the channels that walk by beam, or else the others */
  uint32_t unused;
} gpcl_ordered_decode_stream_args;

GPCL_RULE bool gpcl_ordered_is_due(const gpcl_ordered_channel *channel,
                                   const gpcl_ordered_decode_stream_args *args) {
  return channel->element.offset != GPCL_NONE && channel->kind != GPCL_ORDERED_BEAMS &&
         (channel->walk == GPCL_ORDERED_BY_BEAM) == (args->by_beam != 0);
}

GPCL_RULE gpcl_tans_reader gpcl_ordered_open_block(const gpcl_ordered_channel *channel,
                                                   gpcl_gpc_stream stream,
                                                   const gpcl_ordered_decode_stream_args *args) {
  return gpcl_tans_open(args->frame, args->offsets[stream.number], args->offsets[stream.number + 1],
                        args->tables + gpcl_tans_table_of(channel->element.first_context));
}

GPCL_RULE void gpcl_ordered_get_block(gpcl_tans_reader *reader, gpcl_ordered_channel channel,
                                      gpcl_gpc_stream stream,
                                      const gpcl_ordered_decode_stream_args *args) {
  const gpcl_ordered_shape *shape = &args->shape;
  if (channel.kind == GPCL_ORDERED_RAYS)
    gpcl_ordered_get_rays(reader, &args->view,
                          args->points + (uint64_t)stream.first * shape->stride, stream.count);
  else if (channel.kind == GPCL_ORDERED_COLORS)
    gpcl_ordered_get_colors(reader, channel, shape, stream, args->points);
  else
    gpcl_ordered_get_numbers(reader, channel, shape, stream, args->points);
}

GPCL_RULE void gpcl_ordered_decode_stream(uint32_t i, const gpcl_ordered_decode_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->shape.blocks.spacing))
    return;
  const gpcl_gpc_stream stream = gpcl_ordered_stream_of(i, &args->shape);
  const gpcl_ordered_channel channel = args->channels[stream.channel];
  if (!gpcl_ordered_is_due(&channel, args))
    return;
  gpcl_tans_reader reader = gpcl_ordered_open_block(&channel, stream, args);
  gpcl_ordered_get_block(&reader, channel, stream, args);
  if (!gpcl_tans_is_exhausted(&reader))
    gpcl_atomic_min(args->first_bad, stream.number);
}

typedef struct gpcl_ordered_count_decoded_args {
  GPCL_GLOBAL const uint32_t *first_bad;
  GPCL_GLOBAL uint32_t *decoded; /* becomes `count`, or 0 if a stream was bad */
  uint32_t count;
} gpcl_ordered_count_decoded_args;

GPCL_RULE void gpcl_ordered_count_decoded(uint32_t i, const gpcl_ordered_count_decoded_args *args) {
  args->decoded[i] = *args->first_bad == GPCL_NONE ? args->count : 0;
}

#endif
