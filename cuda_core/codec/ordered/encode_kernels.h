/* Kernels that find the beams of a cloud's points, and turn its channels into tokens. */
#ifndef GPCL_CODEC_ORDERED_ENCODE_KERNELS_H
#define GPCL_CODEC_ORDERED_ENCODE_KERNELS_H

#include "backend/kernel.h"
#include "codec/ordered/beam.h"
#include "codec/ordered/colors.h"
#include "codec/ordered/numbers.h"
#include "codec/ordered/positions.h"

#define GPCL_CODEC_ORDERED_ENCODE_KERNELS(X)                                                       \
  X(ordered_find_beam, 5)                                                                          \
  X(ordered_model_stream, 7)
GPCL_CODEC_ORDERED_ENCODE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_ordered_find_beam_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *beam_of_clue;
  GPCL_GLOBAL uint8_t *beams;
  GPCL_GLOBAL uint32_t *keys; /* the beams again, for the sort */
  GPCL_GLOBAL uint32_t *values;
  gpcl_ordered_clue clue;
  gpcl_layout layout;
} gpcl_ordered_find_beam_args;

GPCL_RULE void gpcl_ordered_find_beam(uint32_t i, const gpcl_ordered_find_beam_args *args) {
  GPCL_GLOBAL const uint8_t *point = args->points + (uint64_t)i * args->layout.stride;
  const uint8_t beam =
      args->beam_of_clue[gpcl_ordered_find_clue(&args->clue, &args->layout, point, i)];
  args->beams[i] = beam;
  args->keys[i] = beam;
  args->values[i] = i;
}

/* Beams are numbered in firing order, so each is coded as how many firings it follows the last. */
GPCL_RULE void gpcl_ordered_put_beams(gpcl_tans_writer *writer, GPCL_GLOBAL const uint8_t *beams,
                                      uint32_t count, uint32_t beam_count) {
  uint32_t context = GPCL_TANS_FRESH_CONTEXT, last = 0;
  for (uint32_t i = 0; i < count; last = beams[i++])
    gpcl_tans_put(writer, 0, &context, GPCL_TANS_NO_MARK,
                  (uint8_t)(beams[i] - last + (beams[i] < last ? beam_count : 0)));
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

GPCL_RULE void gpcl_ordered_put_positions(gpcl_tans_writer *writer, const gpcl_ordered_view *view,
                                          GPCL_GLOBAL const uint8_t *first, uint32_t count) {
#ifdef GPCL_ON_HOST
  if (gpcl_ordered_has_floats(view) && view->sensor == GPCL_ORDERED_LIDAR)
    gpcl_ordered_put_rays(writer, gpcl_ordered_float_view(*view, GPCL_ORDERED_LIDAR), first, count);
  else if (gpcl_ordered_has_floats(view))
    gpcl_ordered_put_rays(writer, gpcl_ordered_float_view(*view, GPCL_ORDERED_CAMERA), first,
                          count);
  else
#endif
    gpcl_ordered_put_rays(writer, *view, first, count);
}

#define GPCL_ORDERED_PUT_TYPE(coding, size)                                                        \
  if (gpcl_ordered_has_type(&channel, coding, size)) {                                             \
    gpcl_ordered_put_numbers(writer, gpcl_ordered_typed(channel, coding, size), shape, stream,     \
                             points);                                                              \
    return;                                                                                        \
  }

GPCL_RULE void gpcl_ordered_put_elements(gpcl_tans_writer *writer, gpcl_ordered_channel channel,
                                         const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                         GPCL_GLOBAL const uint8_t *points) {
  GPCL_ORDERED_USUAL_TYPES(GPCL_ORDERED_PUT_TYPE)
  gpcl_ordered_put_numbers(writer, channel, shape, stream, points);
}

GPCL_RULE void gpcl_ordered_put_channel(gpcl_tans_writer *writer, gpcl_ordered_channel channel,
                                        gpcl_gpc_stream stream,
                                        const gpcl_ordered_model_stream_args *args) {
  const gpcl_ordered_shape *shape = &args->shape;
  GPCL_GLOBAL const uint8_t *points =
      channel.walk == GPCL_ORDERED_BY_BEAM ? args->sorted : args->points;
  if (channel.kind == GPCL_ORDERED_BEAMS)
    gpcl_ordered_put_beams(writer, args->beams + stream.first, stream.count, shape->beams);
  else if (channel.kind == GPCL_ORDERED_RAYS)
    gpcl_ordered_put_positions(writer, &args->view, points + (uint64_t)stream.first * shape->stride,
                               stream.count);
  else if (channel.kind == GPCL_ORDERED_COLORS)
    gpcl_ordered_put_colors(writer, channel, shape, stream, points);
  else
    gpcl_ordered_put_elements(writer, channel, shape, stream, points);
}

GPCL_RULE void gpcl_ordered_model_stream(uint32_t i, const gpcl_ordered_model_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->shape.blocks.spacing))
    return;
  const gpcl_gpc_stream stream = gpcl_ordered_stream_of(i, &args->shape);
  const gpcl_ordered_channel channel = args->channels[stream.channel];
  const uint64_t room =
      channel.element.first_token + (uint64_t)stream.block * channel.element.token_capacity;
  const uint64_t first_word = room / 2, first_token = room + 2 * channel.word_capacity;
  GPCL_GLOBAL uint32_t *words = (GPCL_GLOBAL uint32_t *)args->tokens + first_word;
  gpcl_tans_writer writer = {args->tokens + first_token, {words, 0, 0}};
  gpcl_ordered_put_channel(&writer, channel, stream, args);
  /* The symbols are counted as entropy/stream.h's are, so a context spans several of those. */
  const uint32_t span = GPCL_TANS_ROW / GPCL_RANS_SYMBOLS;
  const gpcl_stream_range range = {first_token,
                                   (uint32_t)(writer.token - (args->tokens + first_token)),
                                   (uint16_t)(channel.element.first_context * span),
                                   (uint16_t)(channel.element.contexts * span)};
  const gpcl_tans_plain plain = {first_word, gpcl_flush_bits(&writer.plain, words)};
  args->ranges[stream.number] = range;
  args->plain[stream.number] = plain;
}

#endif
