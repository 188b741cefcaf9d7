/* A channel of colours. Each component is predicted by the point before, and blue and red also by
 * the change in green; see codec/channel.h. */
#ifndef GPCL_CODEC_ORDERED_COLORS_H
#define GPCL_CODEC_ORDERED_COLORS_H

#include "codec/ordered/channel.h"

/* What is coded for a component. `wholes` has the point before's, and gets this point's. */
GPCL_RULE uint64_t gpcl_ordered_color_number(const gpcl_gpc_channel *element, uint64_t bits,
                                             uint32_t component, uint64_t *wholes,
                                             uint64_t *green) {
  const uint64_t whole =
      gpcl_gpc_divide(bits >> gpcl_gpc_color_shift(component) & 0xFF, element->divisor);
  const uint64_t change = whole - wholes[component];
  wholes[component] = whole;
  *green = component == 0 ? change : *green;
  return gpcl_zigzag(
      gpcl_extend_sign(change - (gpcl_gpc_follows_green(component) ? *green : 0), 1));
}

GPCL_RULE void gpcl_ordered_put_colors(gpcl_tans_writer *writer, gpcl_ordered_channel channel,
                                       const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                       GPCL_GLOBAL const uint8_t *points) {
  const uint32_t fresh = GPCL_TANS_FRESH_CONTEXT;
  gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, shape, stream.first);
  uint32_t contexts[4] = {fresh, fresh, fresh, fresh};
  uint64_t wholes[4] = {0, 0, 0, 0}, green = 0;
  for (uint32_t left = stream.count; left > 0; left--, gpcl_ordered_advance(&cursor, shape)) {
    const uint64_t bits = gpcl_load_word(points + cursor.at);
    GPCL_UNROLL
    for (uint32_t component = 0; component < 4; component++)
      gpcl_tans_put(
          writer, component, &contexts[component], GPCL_TANS_NO_MARK,
          (uint8_t)gpcl_ordered_color_number(&channel.element, bits, component, wholes, &green));
  }
}

GPCL_RULE void gpcl_ordered_get_colors(gpcl_tans_reader *reader, gpcl_ordered_channel channel,
                                       const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                       GPCL_GLOBAL uint8_t *points) {
  const uint32_t fresh = gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT);
  const uint32_t divisor = (uint32_t)GPCL_MIN(channel.element.divisor, (uint64_t)0xFF);
  gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, shape, stream.first);
  uint32_t tables[4] = {fresh, fresh, fresh, fresh}, wholes[4] = {0, 0, 0, 0};
  for (uint32_t left = stream.count; left > 0; left--, gpcl_ordered_advance(&cursor, shape)) {
    uint32_t bits = 0, green = 0;
    GPCL_UNROLL
    for (uint32_t component = 0; component < 4; component++) {
      const uint64_t number = gpcl_tans_get(reader, component, &tables[component]).number;
      const uint32_t change =
          (uint32_t)gpcl_unzigzag(number) + (gpcl_gpc_follows_green(component) ? green : 0);
      green = component == 0 ? change : green;
      wholes[component] = (wholes[component] + change) & 0xFF;
      bits |= GPCL_MIN(wholes[component] * divisor, 0xFFu) << gpcl_gpc_color_shift(component);
    }
    gpcl_store_word(points + cursor.at, bits);
  }
}

#endif
