/* A channel of numbers: one element of a field, converted to an integer as in codec/channel.h, and
 * predicted from the elements before it on the walk.
 *
 * Drivers write 0 where there was no return, so 0 has a mark of its own and leaves the prediction
 * alone. A real that no tick stands for is a literal, and a mark repeats the last literal.
 * A block of equal elements, such as those of `ring` on one beam, holds only the first. */
#ifndef GPCL_CODEC_ORDERED_NUMBERS_H
#define GPCL_CODEC_ORDERED_NUMBERS_H

#include "codec/ordered/channel.h"
#include "codec/ordered/reals.h"

/* The first three move the prediction by all, a half or a quarter of each error, which averages
 * noise away. The last extends the line through the two elements before, as suits a time. */
enum { GPCL_ORDERED_LAST, GPCL_ORDERED_HALF, GPCL_ORDERED_QUARTER, GPCL_ORDERED_LINE };
#define GPCL_ORDERED_PREDICTORS 4u

/* Both wrap as the element does, so only so many of their bytes count. */
typedef struct gpcl_ordered_track {
  uint64_t guess; /* 0 while nothing is known */
  uint64_t trend;
} gpcl_ordered_track;

/* The prediction moves by the error over 2 to this power. */
GPCL_RULE uint32_t gpcl_ordered_damping(uint32_t predictor) {
  return predictor == GPCL_ORDERED_LINE ? 0 : predictor;
}

GPCL_RULE void gpcl_ordered_learn(gpcl_ordered_track *track, uint32_t predictor, uint32_t size,
                                  uint64_t error) {
  const uint32_t shift = gpcl_ordered_damping(predictor);
  const uint64_t damped = (uint64_t)((int64_t)error >> shift) + (error << 1 >> shift & 1);
  const bool is_known = (track->guess & gpcl_gpc_all_bits(size)) != 0;
  track->trend += is_known && predictor == GPCL_ORDERED_LINE ? error : 0;
  track->guess += (is_known ? damped : error) + track->trend;
}

/* 0 for the integer 0, which is marked and not predicted. */
GPCL_RULE uint64_t gpcl_ordered_error(const gpcl_ordered_track *track, uint32_t size,
                                      uint64_t whole) {
  return whole != 0 ? (uint64_t)gpcl_extend_sign(whole - track->guess, size) : 0;
}

GPCL_RULE uint64_t gpcl_ordered_to_element(const gpcl_gpc_channel *element, uint64_t whole) {
  return gpcl_gpc_integer_to_element(element, (uint64_t)gpcl_extend_sign(whole, element->size));
}

/* False if the element must be a literal. */
GPCL_RULE bool gpcl_ordered_to_integer(const gpcl_ordered_channel *channel, uint64_t bits,
                                       uint64_t *whole) {
  const gpcl_gpc_channel *element = &channel->element;
  if (element->coding != GPCL_GPC_REAL_TICKS) {
    *whole = gpcl_gpc_element_to_integer(element, bits);
    return element->coding != GPCL_GPC_REAL_BITS || gpcl_is_finite(bits, element->size);
  }
  const int64_t tick = gpcl_ordered_tick(bits, element->size, &element->step);
  *whole = (uint64_t)tick;
  return gpcl_is_finite(bits, element->size) && tick == gpcl_extend_sign(*whole, element->size) &&
         (!channel->is_exact || gpcl_gpc_value(tick, element->size, &element->step) == bits);
}

GPCL_RULE bool gpcl_ordered_is_constant(GPCL_GLOBAL const uint8_t *points, uint32_t size,
                                        gpcl_ordered_cursor cursor, const gpcl_ordered_shape *shape,
                                        uint32_t count) {
  const uint64_t first = gpcl_load(points + cursor.at, size);
  for (; count > 0 && gpcl_load(points + cursor.at, size) == first; count--)
    gpcl_ordered_advance(&cursor, shape);
  return count == 0;
}

GPCL_RULE void gpcl_ordered_put_numbers(gpcl_tans_writer *writer, gpcl_ordered_channel channel,
                                        const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                        GPCL_GLOBAL const uint8_t *points) {
  const uint32_t size = channel.element.size;
  gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, shape, stream.first);
  gpcl_ordered_track track = {0, 0};
  uint64_t literal = 0;
  uint32_t context = GPCL_TANS_FRESH_CONTEXT;
  const bool is_constant = gpcl_ordered_is_constant(points, size, cursor, shape, stream.count);
  gpcl_append_bits(&writer->plain, is_constant, 1);
  for (uint32_t left = is_constant ? 1 : stream.count; left > 0;
       left--, gpcl_ordered_advance(&cursor, shape)) {
    const uint64_t bits = gpcl_load(points + cursor.at, size);
    uint64_t whole;
    if (gpcl_ordered_to_integer(&channel, bits, &whole)) {
      const uint64_t error = gpcl_ordered_error(&track, size, whole);
      gpcl_tans_put(writer, 0, &context, whole == 0 ? GPCL_TANS_ZERO : GPCL_TANS_NO_MARK,
                    gpcl_zigzag((int64_t)error));
      gpcl_ordered_learn(&track, channel.predictor, size, error);
    } else if (bits == literal) {
      gpcl_tans_put(writer, 0, &context, GPCL_TANS_REPEAT, 0);
    } else {
      gpcl_tans_put(writer, 0, &context, GPCL_TANS_LITERAL, 0);
      gpcl_append_long_bits(&writer->plain, literal = bits, 8 * size);
    }
  }
}

GPCL_RULE void gpcl_ordered_get_numbers(gpcl_tans_reader *reader, gpcl_ordered_channel channel,
                                        const gpcl_ordered_shape *shape, gpcl_gpc_stream stream,
                                        GPCL_GLOBAL uint8_t *points) {
  const uint32_t size = channel.element.size;
  gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, shape, stream.first);
  gpcl_ordered_track track = {0, 0};
  uint64_t literal = 0, bits = 0;
  uint32_t table = gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT);
  const uint32_t coded = gpcl_tans_get_bits(reader, 1) ? 1 : stream.count;
  for (uint32_t left = coded; left > 0; left--, gpcl_ordered_advance(&cursor, shape)) {
    const gpcl_tans_item item = gpcl_tans_get(reader, 0, &table);
    if (item.mark <= GPCL_TANS_ZERO) {
      const uint64_t error = gpcl_unzigzag(item.number & gpcl_gpc_all_bits(size));
      const uint64_t unless_zero = (uint64_t)item.mark - GPCL_TANS_ZERO;
      bits = gpcl_ordered_to_element(&channel.element, (track.guess + error) & unless_zero);
      gpcl_ordered_learn(&track, channel.predictor, size, error);
    } else {
      if (item.mark == GPCL_TANS_LITERAL)
        literal = gpcl_tans_get_bits(reader, 8 * size);
      bits = literal;
    }
    gpcl_ordered_store(points + cursor.at, channel.wanted_size, bits, size);
  }
  for (uint32_t left = stream.count - coded; left > 0; left--, gpcl_ordered_advance(&cursor, shape))
    gpcl_ordered_store(points + cursor.at, channel.wanted_size, bits, size);
}

#endif
