/* Kernels that survey a cloud, put it in the tree's order, and turn it into tokens. */
#ifndef GPCL_CODEC_ENCODE_KERNELS_H
#define GPCL_CODEC_ENCODE_KERNELS_H

#include "backend/kernel.h"
#include "codec/block.h"

#define GPCL_CODEC_ENCODE_KERNELS(X)                                                               \
  X(gpc_take_sample, 2)                                                                            \
  X(gpc_survey_point, 4)                                                                           \
  X(gpc_find_cell, 5)                                                                              \
  X(gpc_make_key, 5)                                                                               \
  X(gpc_mark_distinct, 4)                                                                          \
  X(gpc_model_stream, 7)
GPCL_CODEC_ENCODE_KERNELS(GPCL_DECLARE_KERNEL)

typedef struct gpcl_gpc_take_sample_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL uint8_t *sample;
  uint32_t stride;
  uint32_t gap; /* one point in this many is taken */
} gpcl_gpc_take_sample_args;

/* A fixed stride could keep hitting the same few beams, so each pick is offset by a hash. */
GPCL_RULE void gpcl_gpc_take_sample(uint32_t i, const gpcl_gpc_take_sample_args *args) {
  const uint32_t hash = i * i * GPCL_GOLDEN_WORD;
  const uint64_t entry = (uint64_t)i * args->gap + ((uint64_t)hash * args->gap >> 32);
  gpcl_copy_record(args->sample + (uint64_t)i * args->stride, args->points + entry * args->stride,
                   args->stride);
}

/* A step of which every value of a real field may be an exact multiple. If so, the field is coded
 * as ticks with no loss. */
typedef struct gpcl_gpc_step_candidate {
  gpcl_gpc_step step;
  gpcl_element element;
  uint32_t count; /* of elements */
  uint32_t field;
} gpcl_gpc_step_candidate;

GPCL_RULE bool gpcl_gpc_lies_on_step(const gpcl_gpc_step_candidate *candidate,
                                     GPCL_GLOBAL const uint8_t *point) {
  const uint32_t size = candidate->element.size == 8 ? 8 : 4;
  bool holds = true;
  for (uint32_t i = 0; i < candidate->count; i++) {
    const uint64_t bits = gpcl_load(point + candidate->element.offset + i * size, size);
    holds &=
        gpcl_gpc_value(gpcl_gpc_tick(bits, size, &candidate->step), size, &candidate->step) == bits;
  }
  return holds;
}

typedef struct gpcl_gpc_survey_point_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers; /* may be NULL */
  GPCL_GLOBAL const gpcl_gpc_step_candidate *candidates;
  /* All start as GPCL_NONE. The first is decremented for each point that is left out. Then comes
   * one for each candidate, which becomes 0 if a value does not lie on its step. */
  GPCL_GLOBAL uint32_t *findings;
  gpcl_layout layout;
  uint32_t count;
  uint32_t candidate_count;
} gpcl_gpc_survey_point_args;

/* The points of one item. Adding their count at once keeps a depth image full of NaNs from
 * contending for the counter. */
#define GPCL_GPC_SURVEY_RUN 8u

GPCL_RULE void gpcl_gpc_survey_point(uint32_t i, const gpcl_gpc_survey_point_args *args) {
  const uint32_t first = i * GPCL_GPC_SURVEY_RUN;
  const uint32_t end = GPCL_MIN(first + GPCL_GPC_SURVEY_RUN, args->count);
  uint32_t left_out = 0;
  for (uint32_t entry = first; entry < end; entry++) {
    gpcl_position position;
    if (!gpcl_read_kept_position(args->points, args->markers, &args->layout, entry, &position)) {
      left_out++;
      continue;
    }
    for (uint32_t number = 0; number < args->candidate_count; number++) {
      const gpcl_gpc_step_candidate candidate = args->candidates[number];
      if (!gpcl_gpc_lies_on_step(&candidate, args->points + (uint64_t)entry * args->layout.stride))
        gpcl_atomic_min(&args->findings[1 + number], 0u);
    }
  }
  if (left_out > 0)
    gpcl_atomic_add(args->findings, 0 - left_out);
}

#define GPCL_GPC_NO_CELL (~(uint64_t)0)

typedef struct gpcl_gpc_find_cell_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers; /* may be NULL */
  GPCL_GLOBAL const int32_t *slopes;
  GPCL_GLOBAL uint64_t *cells;
  GPCL_GLOBAL uint64_t *rests;
  gpcl_gpc_space space;
  gpcl_layout layout;
} gpcl_gpc_find_cell_args;

GPCL_RULE void gpcl_gpc_find_cell(uint32_t i, const gpcl_gpc_find_cell_args *args) {
  gpcl_position position;
  args->cells[i] = gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position)
                       ? gpcl_gpc_to_cell(&args->space, args->slopes, &position, &args->layout,
                                          args->rests + (uint64_t)i * args->space.rests)
                       : GPCL_GPC_NO_CELL;
}

typedef struct gpcl_gpc_make_key_args {
  GPCL_GLOBAL const uint64_t *cells;
  GPCL_GLOBAL const uint64_t *rests;
  GPCL_GLOBAL const uint32_t *order; /* NULL before the first sort */
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *values;
  gpcl_gpc_space space;
  uint32_t rest; /* GPCL_NONE: the key is part of the Morton code */
  uint32_t shift;
} gpcl_gpc_make_key_args;

/* A point that is left out has every bit set, and sorts last. */
GPCL_RULE void gpcl_gpc_make_key(uint32_t i, const gpcl_gpc_make_key_args *args) {
  const uint32_t entry = args->order ? args->order[i] : i;
  uint64_t key = args->cells[entry];
  if (key != GPCL_GPC_NO_CELL)
    key = args->rest == GPCL_NONE ? gpcl_gpc_morton_code(&args->space, key)
                                  : args->rests[(uint64_t)entry * args->space.rests + args->rest];
  args->keys[i] = (uint32_t)(key >> args->shift);
  args->values[i] = entry;
}

typedef struct gpcl_gpc_mark_distinct_args {
  GPCL_GLOBAL const uint64_t *cells;
  GPCL_GLOBAL const uint64_t *rests;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL uint8_t *markers;
  uint32_t rest_count;
} gpcl_gpc_mark_distinct_args;

GPCL_RULE void gpcl_gpc_mark_distinct(uint32_t i, const gpcl_gpc_mark_distinct_args *args) {
  const uint64_t entry = args->order[i], before = args->order[GPCL_MAX(i, 1u) - 1];
  bool distinct = i == 0 || args->cells[entry] != args->cells[before];
  for (uint32_t rest = 0; !distinct && rest < args->rest_count; rest++)
    distinct = args->rests[entry * args->rest_count + rest] !=
               args->rests[before * args->rest_count + rest];
  args->markers[i] = distinct;
}

typedef struct gpcl_gpc_model_stream_args {
  GPCL_GLOBAL const gpcl_gpc_tables *tables;
  GPCL_GLOBAL const uint64_t *sorted_cells;
  GPCL_GLOBAL const uint32_t *order;
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *rests;
  GPCL_GLOBAL uint16_t *tokens;
  GPCL_GLOBAL gpcl_stream_range *ranges;
  gpcl_gpc_space space;
  gpcl_gpc_blocks blocks;
  uint32_t stride;
} gpcl_gpc_model_stream_args;

GPCL_RULE void gpcl_gpc_model_channel(gpcl_token_writer *writer, const gpcl_gpc_channel *channel,
                                      gpcl_gpc_stream stream,
                                      const gpcl_gpc_model_stream_args *args) {
  const bool is_rest = gpcl_gpc_is_rest(channel);
  GPCL_GLOBAL const uint8_t *values = (is_rest ? args->rests : args->points) + channel->offset;
  GPCL_GLOBAL const uint32_t *order = args->order + stream.first;
  const uint64_t stride = is_rest ? args->space.rests * sizeof(uint64_t) : args->stride;
  gpcl_gpc_previous previous = {0, 0};
  /* The values are scattered, so each is loaded an iteration early. */
  uint64_t next = gpcl_load(values + order[0] * stride, channel->size);
  for (uint32_t i = 1; i <= stream.count; i++) {
    const uint64_t bits = next;
    next = gpcl_load(values + order[GPCL_MIN(i, stream.count - 1)] * stride, channel->size);
    gpcl_gpc_put_element(writer, channel, &previous, bits);
  }
}

GPCL_RULE void gpcl_gpc_model_stream(uint32_t i, const gpcl_gpc_model_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->blocks.spacing))
    return;
  const gpcl_gpc_stream stream = gpcl_gpc_stream_of(i, args->blocks);
  const gpcl_gpc_channel channel = gpcl_gpc_channels(args->tables)[stream.channel];
  gpcl_stream_range range = {channel.first_token + (uint64_t)stream.block * channel.token_capacity,
                             0, channel.first_context, channel.contexts};
  gpcl_token_writer writer = {args->tokens + range.begin};
  if (channel.coding == GPCL_GPC_TREE)
    gpcl_gpc_put_tree(&writer, &args->space, args->tables->depths,
                      args->sorted_cells + stream.first, stream.count);
  else if (channel.coding == GPCL_GPC_LANES)
    *writer.next++ = GPCL_TOKEN_EMPTY; /* a lane may get no tile, and no stream may be empty */
  else
    gpcl_gpc_model_channel(&writer, &channel, stream, args);
  range.size = (uint32_t)(writer.next - (args->tokens + range.begin));
  args->ranges[stream.number] = range;
}

#endif
