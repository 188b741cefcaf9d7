/* What the encoder and the decoder of an ordered frame both derive from its header. */
#include "codec/ordered/beam.h"
#include "codec/ordered/frame.h"

gpcl_ordered_channel gpcl_ordered_describe(const gpcl_gpc_format *format, size_t field) {
  const uint8_t role = format->roles[field];
  gpcl_ordered_channel channel = {
      .element = gpcl_gpc_describe_field(format, &(gpcl_gpc_section){.field = field}),
      .kind = role == GPCL_GPC_COLOR_FIELD ? GPCL_ORDERED_COLORS : GPCL_ORDERED_NUMBERS,
      .walk = format->ordered.walks[field],
      .predictor = format->ordered.predictors[field],
      .is_exact = format->header.field_steps[field] == 0};
  /* Errors wrap, so the sign matters only to a division. */
  if (channel.element.coding == GPCL_GPC_SIGNED && channel.element.divisor == 1)
    channel.element.coding = GPCL_GPC_UNSIGNED;
  channel.wanted_size = channel.element.size;
  return channel;
}

static uint32_t count_sets(const gpcl_ordered_channel *channel) {
  return channel->kind == GPCL_ORDERED_COLORS ? 4 : channel->kind == GPCL_ORDERED_RAYS ? 3 : 1;
}

/* The most bits that one point takes in a channel. A symbol takes at most GPCL_TANS_BITS. Its
 * plain bits are at most those of its element. */
static uint32_t most_bits(const gpcl_ordered_channel *channel) {
  const uint32_t plain = channel->kind == GPCL_ORDERED_NUMBERS ? 8u * channel->element.size
                         : channel->kind == GPCL_ORDERED_RAYS  ? 64
                                                               : 8;
  return count_sets(channel) * (GPCL_TANS_BITS + plain);
}

static void list_geometry(const gpcl_gpc_format *format, const gpcl_layout *layout,
                          gpcl_ordered_channel *channels) {
  const gpcl_ordered_settings *settings = &format->ordered;
  const bool has_beams = settings->beams > 1;
  if (has_beams)
    *channels++ = (gpcl_ordered_channel){.kind = GPCL_ORDERED_BEAMS};
  if (settings->sensor != GPCL_ORDERED_NO_SENSOR) {
    *channels =
        (gpcl_ordered_channel){.element.first_context = has_beams * GPCL_TANS_CONTEXTS,
                               .kind = GPCL_ORDERED_RAYS,
                               .walk = has_beams ? GPCL_ORDERED_BY_BEAM : GPCL_ORDERED_AS_GIVEN};
    return;
  }
  for (size_t field = 0; field < format->header.field_count; field++) {
    if (!gpcl_gpc_is_axis(format, field))
      continue;
    const int axis = format->roles[field];
    channels[axis] = gpcl_ordered_describe(format, field);
    channels[axis].element.first_context = (uint16_t)((has_beams + axis) * GPCL_TANS_CONTEXTS);
    channels[axis].element.offset = layout->offset[axis];
    channels[axis].wanted_size = layout->size[axis];
  }
}

/* A block's room holds its bits, and then its tokens. Besides the points' bits there are the last
 * state, and one bit at each end. */
static uint64_t give_room(gpcl_ordered_channel *channel, const gpcl_gpc_blocks *blocks,
                          uint64_t first_token) {
  const uint32_t token_words = GPCL_DIVIDE_UP(blocks->size * count_sets(channel), 2);
  channel->word_capacity = (blocks->size * most_bits(channel) + GPCL_TANS_BITS + 2) / 32 + 1;
  channel->element.contexts = (uint16_t)(count_sets(channel) * GPCL_TANS_CONTEXTS);
  channel->element.token_capacity = 2 * (channel->word_capacity + token_words);
  channel->element.first_token = first_token;
  return first_token + (uint64_t)channel->element.token_capacity * blocks->count;
}

uint64_t gpcl_ordered_list_channels(const gpcl_gpc_format *format, const gpcl_gpc_plan *plan,
                                    const uint32_t *offsets, const gpcl_layout *layout,
                                    gpcl_ordered_channel *channels) {
  list_geometry(format, layout, channels);
  for (size_t number = 1; number < plan->section_count; number++) {
    const gpcl_gpc_section *section = &plan->sections[number];
    const uint32_t offset = offsets[section->field];
    gpcl_ordered_channel channel = gpcl_ordered_describe(format, section->field);
    channel.element.first_context = (uint16_t)section->first_context;
    for (uint32_t element = 0; element < section->channels; element++) {
      channel.element.offset =
          offset == GPCL_NONE ? GPCL_NONE : offset + element * channel.element.size;
      channels[section->first_channel + element] = channel;
    }
  }
  uint64_t tokens = 0;
  for (uint32_t channel = 0; channel < plan->channels; channel++)
    tokens = give_room(&channels[channel], &plan->blocks, tokens);
  return tokens;
}

gpcl_ordered_view gpcl_ordered_make_view(const gpcl_gpc_format *format, const gpcl_layout *layout) {
  gpcl_ordered_view view = {.layout = *layout, .sensor = format->ordered.sensor};
  if (format->header.step > 0)
    view.step = gpcl_gpc_make_step(format->header.step);
  memcpy(view.origin, format->ordered.origin, sizeof view.origin);
  memcpy(view.size, format->layout.size, sizeof view.size);
  return view;
}

gpcl_ordered_shape gpcl_ordered_make_shape(const gpcl_engine *engine, const gpcl_gpc_format *format,
                                           const gpcl_gpc_plan *plan, uint32_t stride,
                                           gpcl_extent *items) {
  gpcl_ordered_shape shape = {plan->blocks, plan->channels, format->ordered.beams,
                              (uint32_t)format->header.height, stride};
  *items = gpcl_stream_items(engine, &plan->streams, &shape.blocks.spacing);
  return shape;
}

size_t gpcl_ordered_bound(const gpcl_gpc_format *fields, size_t points) {
  enum {
    /* The last state, the bits that fill up the last byte, and the size in the index. */
    STREAM_BYTES = 5,
    CHANNEL_INDEX_BYTES = 4,
    /* A symbol's two gaps take at most 15 and 19 bits. */
    TABLE_SYMBOL_BYTES = 5
  };
  gpcl_gpc_format format = *fields;
  format.header.points = points;
  format.block_size = GPCL_ORDERED_BLOCK;
  format.ordered.beams = GPCL_ORDERED_MOST_BEAMS;
  format.ordered.sensor = GPCL_ORDERED_NO_SENSOR; /* rays take no more bits, in fewer streams */
  gpcl_gpc_plan plan;
  (void)gpcl_gpc_make_plan(&format, &plan);
  size_t point_bits = most_bits(&(gpcl_ordered_channel){.kind = GPCL_ORDERED_BEAMS});
  for (size_t field = 0; field < format.header.field_count; field++) {
    const gpcl_ordered_channel channel = gpcl_ordered_describe(&format, field);
    point_bits += format.header.fields[field].count * most_bits(&channel);
  }
  const size_t bytes =
      gpcl_gpc_write_header(&format, NULL) +
      (size_t)plan.streams.contexts * GPCL_TANS_SYMBOLS * TABLE_SYMBOL_BYTES +
      plan.channels * (CHANNEL_INDEX_BYTES + (size_t)plan.blocks.count * STREAM_BYTES) +
      gpcl_whole_bytes(points * point_bits) + GPCL_GPC_CHECKSUM_BYTES;
  return GPCL_MIN(bytes, GPCL_GPC_MOST_BYTES);
}
