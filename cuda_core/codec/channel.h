/* A channel is one number of each point: an element of a field, or an axis's rest. It is converted
 * to an integer, and coded as the difference from the previous point, which in the tree's order is
 * a neighbour. */
#ifndef GPCL_CODEC_CHANNEL_H
#define GPCL_CODEC_CHANNEL_H

#include "codec/step.h"
#include "entropy/number.h"

/* How a channel's values become integers. The last two are for rests. */
enum {
  GPCL_GPC_TREE,  /* the cells themselves; see tree.h */
  GPCL_GPC_LANES, /* the same, by the context tree, which has kernels of its own */
  GPCL_GPC_UNSIGNED,
  GPCL_GPC_SIGNED,
  GPCL_GPC_REAL_BITS,
  GPCL_GPC_REAL_TICKS,
  GPCL_GPC_COLOR,
  GPCL_GPC_HIGH_BITS,
  GPCL_GPC_RING_ERRORS /* coded without differences, since a neighbour does not predict them */
};

typedef struct gpcl_gpc_channel {
  gpcl_gpc_step step;      /* for ticks */
  uint64_t divisor;        /* for integers and colours */
  uint64_t first_token;    /* where its first block's tokens start */
  uint32_t token_capacity; /* the tokens reserved for each block */
  uint32_t offset;         /* in a point or its rests; GPCL_NONE if it is not wanted */
  uint16_t first_context;
  uint16_t contexts;
  uint16_t size;
  uint16_t coding;
} gpcl_gpc_channel;

GPCL_RULE bool gpcl_gpc_is_rest(const gpcl_gpc_channel *channel) {
  return channel->coding >= GPCL_GPC_HIGH_BITS;
}

/* The size, in bytes, of the integer in which a difference wraps around. */
GPCL_RULE uint32_t gpcl_gpc_width(const gpcl_gpc_channel *channel) {
  return channel->coding == GPCL_GPC_REAL_TICKS ? 8 : channel->size;
}

GPCL_RULE uint64_t gpcl_gpc_all_bits(uint32_t size) {
  return ~(uint64_t)0 >> (64 - 8 * size);
}

/* Rounds to the nearest, and halves up. */
GPCL_RULE uint64_t gpcl_gpc_divide(uint64_t magnitude, uint64_t divisor) {
  if (divisor == 1)
    return magnitude;
  return magnitude / divisor + (magnitude % divisor >= divisor - divisor / 2);
}

/* Saturates at `limit`. */
GPCL_RULE uint64_t gpcl_gpc_multiply(uint64_t magnitude, uint64_t divisor, uint64_t limit) {
  return gpcl_multiply_high(magnitude, divisor) ? limit : GPCL_MIN(magnitude * divisor, limit);
}

/* Maps the bits of reals to signed integers in the same order. It is its own inverse. */
GPCL_RULE uint64_t gpcl_gpc_flip_negative(uint64_t bits, uint32_t size) {
  return bits & gpcl_sign_bit(size) ? bits ^ (gpcl_sign_bit(size) - 1) : bits;
}

GPCL_RULE uint64_t gpcl_gpc_element_to_integer(const gpcl_gpc_channel *channel, uint64_t bits) {
  if (channel->coding == GPCL_GPC_REAL_TICKS)
    return (uint64_t)gpcl_gpc_tick(bits, channel->size, &channel->step);
  if (channel->coding == GPCL_GPC_REAL_BITS)
    return gpcl_gpc_flip_negative(bits, channel->size);
  if (channel->coding == GPCL_GPC_SIGNED && bits & gpcl_sign_bit(channel->size))
    return 0 - gpcl_gpc_divide((0 - bits) & gpcl_gpc_all_bits(channel->size), channel->divisor);
  return gpcl_gpc_divide(bits, channel->divisor);
}

GPCL_RULE uint64_t gpcl_gpc_integer_to_element(const gpcl_gpc_channel *channel, uint64_t whole) {
  const uint64_t all = gpcl_gpc_all_bits(channel->size), sign = gpcl_sign_bit(channel->size);
  if (channel->coding == GPCL_GPC_REAL_TICKS)
    return gpcl_gpc_value((int64_t)whole, channel->size, &channel->step);
  if (channel->coding == GPCL_GPC_REAL_BITS)
    return gpcl_gpc_flip_negative(whole & all, channel->size);
  if (channel->coding != GPCL_GPC_SIGNED)
    return gpcl_gpc_multiply(whole & all, channel->divisor, all);
  return whole & sign ? 0 - gpcl_gpc_multiply((0 - whole) & all, channel->divisor, sign)
                      : gpcl_gpc_multiply(whole & all, channel->divisor, sign - 1);
}

/* A colour's components are coded as green, blue, red, alpha. Blue and red tend to change as green
 * does, so green's difference is subtracted from theirs. */
GPCL_RULE uint32_t gpcl_gpc_color_shift(uint32_t component) {
  return 8 * (component < 2 ? 1 - component : component);
}

GPCL_RULE bool gpcl_gpc_follows_green(uint32_t component) {
  return component == 1 || component == 2;
}

/* The previous point's integer, and `recent` as in gpcl_put_number(). For a colour, both have a
 * byte for each component. */
typedef struct gpcl_gpc_previous {
  uint64_t whole;
  uint32_t recent;
} gpcl_gpc_previous;

GPCL_RULE void gpcl_gpc_put_color(gpcl_token_writer *writer, const gpcl_gpc_channel *channel,
                                  gpcl_gpc_previous *previous, uint64_t bits) {
  gpcl_gpc_previous next = {0, 0};
  uint64_t green = 0;
  for (uint32_t component = 0; component < 4; component++) {
    const uint64_t whole =
        gpcl_gpc_divide(bits >> gpcl_gpc_color_shift(component) & 0xFF, channel->divisor);
    const uint64_t change = whole - (previous->whole >> 8 * component);
    uint32_t recent = previous->recent >> 8 * component & 0xFF;
    green = component == 0 ? change : green;
    gpcl_put_number(
        writer, component * GPCL_NUMBER_CONTEXTS, &recent,
        gpcl_zigzag(gpcl_extend_sign(change - (gpcl_gpc_follows_green(component) ? green : 0), 1)));
    next.whole |= whole << 8 * component;
    next.recent |= recent << 8 * component;
  }
  *previous = next;
}

GPCL_RULE uint64_t gpcl_gpc_get_color(gpcl_stream_reader *reader, const gpcl_gpc_channel *channel,
                                      gpcl_gpc_previous *previous) {
  gpcl_gpc_previous next = {0, 0};
  uint64_t green = 0, bits = 0;
  for (uint32_t component = 0; component < 4; component++) {
    uint32_t recent = previous->recent >> 8 * component & 0xFF;
    const uint64_t change =
        gpcl_unzigzag(gpcl_get_number(reader, component * GPCL_NUMBER_CONTEXTS, &recent)) +
        (gpcl_gpc_follows_green(component) ? green : 0);
    const uint64_t whole = ((previous->whole >> 8 * component) + change) & 0xFF;
    green = component == 0 ? change : green;
    bits |= gpcl_gpc_multiply(whole, channel->divisor, 0xFF) << gpcl_gpc_color_shift(component);
    next.whole |= whole << 8 * component;
    next.recent |= recent << 8 * component;
  }
  *previous = next;
  return bits;
}

GPCL_RULE void gpcl_gpc_put_element(gpcl_token_writer *writer, const gpcl_gpc_channel *channel,
                                    gpcl_gpc_previous *previous, uint64_t bits) {
  if (channel->coding == GPCL_GPC_COLOR) {
    gpcl_gpc_put_color(writer, channel, previous, bits);
    return;
  }
  const uint64_t whole = gpcl_gpc_element_to_integer(channel, bits);
  gpcl_put_number(writer, 0, &previous->recent,
                  gpcl_zigzag(gpcl_extend_sign(whole - previous->whole, gpcl_gpc_width(channel))));
  previous->whole = channel->coding == GPCL_GPC_RING_ERRORS ? 0 : whole;
}

GPCL_RULE uint64_t gpcl_gpc_get_element(gpcl_stream_reader *reader, const gpcl_gpc_channel *channel,
                                        gpcl_gpc_previous *previous) {
  if (channel->coding == GPCL_GPC_COLOR)
    return gpcl_gpc_get_color(reader, channel, previous);
  const uint64_t whole =
      previous->whole + gpcl_unzigzag(gpcl_get_number(reader, 0, &previous->recent));
  previous->whole = channel->coding == GPCL_GPC_RING_ERRORS ? 0 : whole;
  return gpcl_gpc_integer_to_element(channel, whole);
}

#endif
