/* Kernels that look over a cloud, put it in the tree's order and turn it into tokens. */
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
  uint32_t gap; /* points for each one taken */
} gpcl_gpc_take_sample_args;

/* An even pace could keep meeting the same beams, so each pick is shifted by a hash. */
GPCL_RULE void gpcl_gpc_take_sample(uint32_t i, const gpcl_gpc_take_sample_args *args) {
  const uint32_t hash = i * i * GPCL_GOLDEN_WORD;
  const uint64_t entry = (uint64_t)i * args->gap + ((uint64_t)hash * args->gap >> 32);
  gpcl_copy_record(args->sample + (uint64_t)i * args->stride, args->points + entry * args->stride,
                   args->stride);
}

/* A guess that every value of a real field is a whole number of steps. */
typedef struct gpcl_gpc_hunch {
  gpcl_gpc_step step;
  gpcl_element element;
  uint32_t count; /* of elements */
  uint32_t field;
} gpcl_gpc_hunch;

GPCL_RULE bool gpcl_gpc_hunch_holds(const gpcl_gpc_hunch *hunch, GPCL_GLOBAL const uint8_t *point) {
  const uint32_t size = hunch->element.size == 8 ? 8 : 4;
  bool holds = true;
  for (uint32_t i = 0; i < hunch->count; i++) {
    const uint64_t bits = gpcl_load(point + hunch->element.offset + i * size, size);
    holds &= gpcl_gpc_value(gpcl_gpc_tick(bits, size, &hunch->step), size, &hunch->step) == bits;
  }
  return holds;
}

typedef struct gpcl_gpc_survey_point_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers; /* may be NULL */
  GPCL_GLOBAL const gpcl_gpc_hunch *hunches;
  /* All start as GPCL_NONE. The first goes down by one for each point left out; the others, one for
   * each hunch, become 0 if it fails. */
  GPCL_GLOBAL uint32_t *findings;
  gpcl_layout layout;
  uint32_t count;
  uint32_t hunch_count;
} gpcl_gpc_survey_point_args;

/* Points are taken in runs, so that an image full of holes does not queue up for one counter. */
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
    for (uint32_t number = 0; number < args->hunch_count; number++) {
      const gpcl_gpc_hunch hunch = args->hunches[number];
      if (!gpcl_gpc_hunch_holds(&hunch, args->points + (uint64_t)entry * args->layout.stride))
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
  GPCL_GLOBAL gpcl_stream_span *spans;
  gpcl_gpc_space space;
  gpcl_gpc_blocks blocks;
  uint32_t stride;
} gpcl_gpc_model_stream_args;

GPCL_RULE void gpcl_gpc_model_channel(gpcl_token_writer *writer, const gpcl_gpc_channel *channel,
                                      gpcl_gpc_share share,
                                      const gpcl_gpc_model_stream_args *args) {
  const bool is_rest = gpcl_gpc_is_rest(channel);
  GPCL_GLOBAL const uint8_t *values = (is_rest ? args->rests : args->points) + channel->offset;
  GPCL_GLOBAL const uint32_t *order = args->order + share.first;
  const uint64_t stride = is_rest ? args->space.rests * sizeof(uint64_t) : args->stride;
  gpcl_gpc_trail trail = {0, 0};
  /* The values lie scattered, so each is fetched a round early. */
  uint64_t next = gpcl_load(values + order[0] * stride, channel->size);
  for (uint32_t i = 1; i <= share.count; i++) {
    const uint64_t bits = next;
    next = gpcl_load(values + order[GPCL_MIN(i, share.count - 1)] * stride, channel->size);
    gpcl_gpc_put_element(writer, channel, &trail, bits);
  }
}

GPCL_RULE void gpcl_gpc_model_stream(uint32_t i, const gpcl_gpc_model_stream_args *args) {
  if (!gpcl_item_has_stream(i, args->blocks.spacing))
    return;
  const gpcl_gpc_share share = gpcl_gpc_share_of(i, args->blocks);
  const gpcl_gpc_channel channel = gpcl_gpc_channels(args->tables)[share.channel];
  gpcl_stream_span span = {channel.first_token + (uint64_t)share.block * channel.slot, 0,
                           channel.model, channel.contexts};
  gpcl_token_writer writer = {args->tokens + span.begin};
  if (channel.coding == GPCL_GPC_TREE)
    gpcl_gpc_put_tree(&writer, &args->space, args->tables->depths, args->sorted_cells + share.first,
                      share.count);
  else
    gpcl_gpc_model_channel(&writer, &channel, share, args);
  span.size = (uint32_t)(writer.next - (args->tokens + span.begin));
  args->spans[share.stream] = span;
}

#endif
