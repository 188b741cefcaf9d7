/* A channel of colours. Each component is predicted by the point before, and blue and red also by
 * the change in green; see codec/channel.h. */
#ifndef GPCL_CODEC_ORDERED_COLORS_H
#define GPCL_CODEC_ORDERED_COLORS_H

#include "codec/ordered/channel.h"

/* Divides each component by the step, or multiplies it. */
GPCL_RULE uint32_t gpcl_ordered_scale_color(uint32_t color, uint64_t step, bool is_decoding) {
  uint32_t scaled = 0;
  for (uint32_t shift = 0; step > 1 && shift < 32; shift += 8) {
    const uint32_t component = color >> shift & 0xFF;
    scaled |= (uint32_t)(is_decoding ? gpcl_gpc_multiply(component, step, 0xFF)
                                     : gpcl_gpc_divide(component, step))
              << shift;
  }
  return step > 1 ? scaled : color;
}

/* The number that is coded for a component. */
GPCL_RULE uint32_t gpcl_ordered_color_number(uint32_t color, uint32_t before, uint32_t component) {
  const uint32_t shift = gpcl_gpc_color_shift(component), green = gpcl_gpc_color_shift(0);
  const uint32_t change = (color >> shift) - (before >> shift);
  const uint32_t guess =
      gpcl_gpc_follows_green(component) ? (color >> green) - (before >> green) : 0;
  return gpcl_ordered_zigzag((int32_t)((change - guess) << 24) >> 24);
}

/* The colour that four such numbers stand for. */
GPCL_RULE uint32_t gpcl_ordered_next_color(uint32_t before, const uint32_t *numbers) {
  uint32_t color = 0;
  GPCL_UNROLL
  for (uint32_t component = 0; component < 4; component++) {
    const uint32_t shift = gpcl_gpc_color_shift(component);
    const uint32_t guess =
        gpcl_gpc_follows_green(component) ? (uint32_t)gpcl_ordered_unzigzag(numbers[0]) : 0;
    color |=
        (((before >> shift) + guess + (uint32_t)gpcl_ordered_unzigzag(numbers[component])) & 0xFF)
        << shift;
  }
  return color;
}

GPCL_RULE void gpcl_ordered_put_colors(gpcl_tans_writer *writer, gpcl_ordered_channel channel,
                                       const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                       GPCL_GLOBAL const uint8_t *points) {
  const uint32_t fresh = GPCL_TANS_FRESH_CONTEXT;
  gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, shape, stream.first);
  uint32_t contexts[4] = {fresh, fresh, fresh, fresh}, before = 0;
  for (uint32_t left = stream.count; left > 0; left--, gpcl_ordered_advance(&cursor, shape)) {
    const uint32_t color = gpcl_ordered_scale_color(gpcl_load_word(points + cursor.at),
                                                    channel.element.divisor, false);
    GPCL_UNROLL
    for (uint32_t component = 0; component < 4; component++)
      gpcl_tans_put(writer, component, &contexts[component], GPCL_TANS_NO_MARK,
                    gpcl_ordered_color_number(color, before, component));
    before = color;
  }
}

GPCL_RULE void gpcl_ordered_get_colors(gpcl_tans_reader *reader, gpcl_ordered_channel channel,
                                       const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                       GPCL_GLOBAL uint8_t *points) {
  const uint32_t fresh = gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT);
  gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, shape, stream.first);
  uint32_t tables[4] = {fresh, fresh, fresh, fresh}, color = 0;
  for (uint32_t left = stream.count; left > 0; left--, gpcl_ordered_advance(&cursor, shape)) {
    uint32_t numbers[4];
    GPCL_UNROLL
    for (uint32_t component = 0; component < 4; component++)
      numbers[component] = (uint32_t)gpcl_tans_get(reader, component, &tables[component]).number;
    color = gpcl_ordered_next_color(color, numbers);
    gpcl_store_word(points + cursor.at,
                    gpcl_ordered_scale_color(color, channel.element.divisor, true));
  }
}

#endif
