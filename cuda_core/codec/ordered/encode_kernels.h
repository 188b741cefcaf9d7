/* Kernels that find the beams of a cloud's points, and turn its channels into tokens. */
#ifndef GPCL_CODEC_ORDERED_ENCODE_KERNELS_H
#define GPCL_CODEC_ORDERED_ENCODE_KERNELS_H

#include "backend/kernel.h"
#include "codec/ordered/beam.h"
#include "codec/ordered/colors.h"
#include "codec/ordered/numbers.h"
#include "codec/ordered/positions.h"

#define GPCL_CODEC_ORDERED_ENCODE_KERNELS(X)                                                       \
  X(ordered_find_beam, 3)                                                                          \
  X(ordered_model_stream, 7)
GPCL_CODEC_ORDERED_ENCODE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ordered_find_beam_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *beam_of_clue;
  GPCL_GLOBAL uint8_t *beams;
  gpcl_ordered_clue clue;
  gpcl_layout layout;
} gpcl_ordered_find_beam_args;

GPCL_RULE void gpcl_ordered_find_beam(uint32_t i, const gpcl_ordered_find_beam_args *args) {
  GPCL_GLOBAL const uint8_t *point = args->points + (uint64_t)i * args->layout.stride;
  args->beams[i] = args->beam_of_clue[gpcl_ordered_find_clue(&args->clue, &args->layout, point, i)];
}

/* Beams are numbered in firing order, so each is coded as how many firings it follows the last. */
GPCL_RULE uint32_t gpcl_ordered_firings(uint32_t last, uint32_t beam, uint32_t beam_count) {
  return GPCL_MIN(beam - last, beam - last + beam_count);
}

GPCL_RULE void gpcl_ordered_put_beams(gpcl_tans_writer *writer, GPCL_GLOBAL const uint8_t *beams,
                                      uint32_t count, uint32_t beam_count) {
  uint32_t context = GPCL_TANS_FRESH_CONTEXT, last = 0;
  for (uint32_t i = 0; i < count; last = beams[i++])
    gpcl_tans_put(writer, 0, &context, GPCL_TANS_NO_MARK,
                  gpcl_ordered_firings(last, beams[i], beam_count));
}

typedef struct gpcl_ordered_model_stream_args {
  GPCL_GLOBAL const gpcl_ordered_channel *channels;
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *sorted; /* the points by beam */
  GPCL_GLOBAL const uint8_t *beams;
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  GPCL_GLOBAL gpcl_tans_plain *plain;
  gpcl_ordered_view view;
  gpcl_ordered_shape shape;
} gpcl_ordered_model_stream_args;

/* The points that the channel's walk visits. */
GPCL_RULE GPCL_GLOBAL const uint8_t *
gpcl_ordered_points_of(const gpcl_ordered_channel *channel,
                       const gpcl_ordered_model_stream_args *args) {
  return channel->walk == GPCL_ORDERED_BY_BEAM ? args->sorted : args->points;
}

GPCL_RULE void gpcl_ordered_put_block(gpcl_tans_writer *writer, gpcl_ordered_channel channel,
                                      gpcl_gpc_stream stream,
                                      const gpcl_ordered_model_stream_args *args) {
  const gpcl_ordered_shape *shape = &args->shape;
  GPCL_GLOBAL const uint8_t *points = gpcl_ordered_points_of(&channel, args);
  if (channel.kind == GPCL_ORDERED_BEAMS)
    gpcl_ordered_put_beams(writer, args->beams + stream.first, stream.count, shape->beams);
  else if (channel.kind == GPCL_ORDERED_RAYS)
    gpcl_ordered_put_rays(writer, &args->view, points + (uint64_t)stream.first * shape->stride,
                          stream.count);
  else if (channel.kind == GPCL_ORDERED_COLORS)
    gpcl_ordered_put_colors(writer, channel, shape, stream, points);
  else
    gpcl_ordered_put_numbers(writer, channel, shape, stream, points);
}

/* A block's room among the tokens holds its bits first, and then its tokens. */
GPCL_RULE gpcl_tans_writer gpcl_ordered_begin_block(const gpcl_ordered_channel *channel,
                                                    gpcl_gpc_stream stream,
                                                    GPCL_GLOBAL uint16_t *tokens) {
  GPCL_GLOBAL uint16_t *room = tokens + channel->element.first_token +
                               (uint64_t)stream.block * channel->element.token_capacity;
  const gpcl_tans_writer writer = {room + 2 * channel->word_capacity,
                                   {(GPCL_GLOBAL uint32_t *)room, 0, 0}};
  return writer;
}

GPCL_RULE void gpcl_ordered_end_block(const gpcl_tans_writer *writer,
                                      const gpcl_ordered_channel *channel, gpcl_gpc_stream stream,
                                      const gpcl_ordered_model_stream_args *args) {
  const gpcl_tans_writer start = gpcl_ordered_begin_block(channel, stream, args->tokens);
  /* The symbols are counted as entropy/stream.h's are, so a context spans several of those. */
  const uint32_t span = GPCL_TANS_ROW / GPCL_RANS_SYMBOLS;
  const gpcl_stream_range range = {(uint64_t)(start.token - args->tokens),
                                   (uint32_t)(writer->token - start.token),
                                   (uint16_t)(channel->element.first_context * span),
                                   (uint16_t)(channel->element.contexts * span)};
  const gpcl_tans_plain plain = {range.begin / 2 - channel->word_capacity,
                                 gpcl_flush_bits(&writer->plain, start.plain.word)};
  args->ranges[stream.number] = range;
  args->plain[stream.number] = plain;
}

GPCL_RULE void gpcl_ordered_model_stream(uint32_t i, const gpcl_ordered_model_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->shape.blocks.spacing))
    return;
  const gpcl_gpc_stream stream = gpcl_ordered_stream_of(i, &args->shape);
  const gpcl_ordered_channel channel = args->channels[stream.channel];
  gpcl_tans_writer writer = gpcl_ordered_begin_block(&channel, stream, args->tokens);
  gpcl_ordered_put_block(&writer, channel, stream, args);
  gpcl_ordered_end_block(&writer, &channel, stream, args);
}

#endif
