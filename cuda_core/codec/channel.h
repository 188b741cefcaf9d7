/* A channel is one number of each point: an element of a field, or an axis's rest. It is coded as
 * the change from the point before, which the tree's order makes a neighbour. */
#ifndef GPCL_CODEC_CHANNEL_H
#define GPCL_CODEC_CHANNEL_H

#include "codec/step.h"
#include "entropy/number.h"

/* How a channel's values become whole numbers. The last two are found among the rests. */
enum {
  GPCL_GPC_TREE, /* no channel: the cells */
  GPCL_GPC_UNSIGNED,
  GPCL_GPC_SIGNED,
  GPCL_GPC_REAL_BITS,
  GPCL_GPC_REAL_TICKS,
  GPCL_GPC_COLOR,
  GPCL_GPC_FOLDS,
  GPCL_GPC_MISSES /* from a ring; coded as they are, since neighbours say nothing of them */
};

typedef struct gpcl_gpc_channel {
  gpcl_gpc_step step;   /* for ticks */
  uint64_t divisor;     /* for integers and colours */
  uint64_t first_token; /* of its first block */
  uint32_t slot;        /* tokens set aside for each block */
  uint32_t offset;      /* in a point or its rests; GPCL_NONE if it is not wanted */
  uint16_t model;
  uint16_t contexts;
  uint16_t size;
  uint16_t coding;
} gpcl_gpc_channel;

GPCL_RULE bool gpcl_gpc_is_rest(const gpcl_gpc_channel *channel) {
  return channel->coding >= GPCL_GPC_FOLDS;
}

/* The bytes in which a change wraps round. */
GPCL_RULE uint32_t gpcl_gpc_width(const gpcl_gpc_channel *channel) {
  return channel->coding == GPCL_GPC_REAL_TICKS ? 8 : channel->size;
}

GPCL_RULE uint64_t gpcl_gpc_all_bits(uint32_t size) {
  return ~(uint64_t)0 >> (64 - 8 * size);
}

GPCL_RULE uint64_t gpcl_gpc_divide(uint64_t magnitude, uint64_t divisor) {
  if (divisor == 1)
    return magnitude;
  return magnitude / divisor + (magnitude % divisor >= divisor - divisor / 2);
}

GPCL_RULE uint64_t gpcl_gpc_multiply(uint64_t magnitude, uint64_t divisor, uint64_t limit) {
  return gpcl_multiply_high(magnitude, divisor) ? limit : GPCL_MIN(magnitude * divisor, limit);
}

/* Puts the bits of reals in the order of their values, and back again. */
GPCL_RULE uint64_t gpcl_gpc_flip_negative(uint64_t bits, uint32_t size) {
  return bits & gpcl_sign_bit(size) ? bits ^ (gpcl_sign_bit(size) - 1) : bits;
}

GPCL_RULE uint64_t gpcl_gpc_whole_number(const gpcl_gpc_channel *channel, uint64_t bits) {
  if (channel->coding == GPCL_GPC_REAL_TICKS)
    return (uint64_t)gpcl_gpc_tick(bits, channel->size, &channel->step);
  if (channel->coding == GPCL_GPC_REAL_BITS)
    return gpcl_gpc_flip_negative(bits, channel->size);
  if (channel->coding == GPCL_GPC_SIGNED && bits & gpcl_sign_bit(channel->size))
    return 0 - gpcl_gpc_divide((0 - bits) & gpcl_gpc_all_bits(channel->size), channel->divisor);
  return gpcl_gpc_divide(bits, channel->divisor);
}

GPCL_RULE uint64_t gpcl_gpc_element_bits(const gpcl_gpc_channel *channel, uint64_t whole) {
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

/* A colour's bytes are coded green first. Red and blue mostly change as green does. */
GPCL_RULE uint32_t gpcl_gpc_color_shift(uint32_t turn) {
  return 8 * (turn < 2 ? 1 - turn : turn);
}

GPCL_RULE bool gpcl_gpc_follows_green(uint32_t turn) {
  return turn == 1 || turn == 2;
}

/* What one point leaves for the next. A colour has a byte of each for each turn. */
typedef struct gpcl_gpc_trail {
  uint64_t whole;
  uint32_t recent;
} gpcl_gpc_trail;

GPCL_RULE void gpcl_gpc_put_color(gpcl_token_writer *writer, const gpcl_gpc_channel *channel,
                                  gpcl_gpc_trail *trail, uint64_t bits) {
  gpcl_gpc_trail next = {0, 0};
  uint64_t green = 0;
  for (uint32_t turn = 0; turn < 4; turn++) {
    const uint64_t whole =
        gpcl_gpc_divide(bits >> gpcl_gpc_color_shift(turn) & 0xFF, channel->divisor);
    const uint64_t change = whole - (trail->whole >> 8 * turn);
    uint32_t recent = trail->recent >> 8 * turn & 0xFF;
    green = turn == 0 ? change : green;
    gpcl_put_number(
        writer, turn * GPCL_NUMBER_CONTEXTS, &recent,
        gpcl_zigzag(gpcl_extend_sign(change - (gpcl_gpc_follows_green(turn) ? green : 0), 1)));
    next.whole |= whole << 8 * turn;
    next.recent |= recent << 8 * turn;
  }
  *trail = next;
}

GPCL_RULE uint64_t gpcl_gpc_get_color(gpcl_stream_reader *reader, const gpcl_gpc_channel *channel,
                                      gpcl_gpc_trail *trail) {
  gpcl_gpc_trail next = {0, 0};
  uint64_t green = 0, bits = 0;
  for (uint32_t turn = 0; turn < 4; turn++) {
    uint32_t recent = trail->recent >> 8 * turn & 0xFF;
    const uint64_t change =
        gpcl_unzigzag(gpcl_get_number(reader, turn * GPCL_NUMBER_CONTEXTS, &recent)) +
        (gpcl_gpc_follows_green(turn) ? green : 0);
    const uint64_t whole = ((trail->whole >> 8 * turn) + change) & 0xFF;
    green = turn == 0 ? change : green;
    bits |= gpcl_gpc_multiply(whole, channel->divisor, 0xFF) << gpcl_gpc_color_shift(turn);
    next.whole |= whole << 8 * turn;
    next.recent |= recent << 8 * turn;
  }
  *trail = next;
  return bits;
}

GPCL_RULE void gpcl_gpc_put_element(gpcl_token_writer *writer, const gpcl_gpc_channel *channel,
                                    gpcl_gpc_trail *trail, uint64_t bits) {
  if (channel->coding == GPCL_GPC_COLOR) {
    gpcl_gpc_put_color(writer, channel, trail, bits);
    return;
  }
  const uint64_t whole = gpcl_gpc_whole_number(channel, bits);
  gpcl_put_number(writer, 0, &trail->recent,
                  gpcl_zigzag(gpcl_extend_sign(whole - trail->whole, gpcl_gpc_width(channel))));
  trail->whole = channel->coding == GPCL_GPC_MISSES ? 0 : whole;
}

GPCL_RULE uint64_t gpcl_gpc_get_element(gpcl_stream_reader *reader, const gpcl_gpc_channel *channel,
                                        gpcl_gpc_trail *trail) {
  if (channel->coding == GPCL_GPC_COLOR)
    return gpcl_gpc_get_color(reader, channel, trail);
  const uint64_t whole = trail->whole + gpcl_unzigzag(gpcl_get_number(reader, 0, &trail->recent));
  trail->whole = channel->coding == GPCL_GPC_MISSES ? 0 : whole;
  return gpcl_gpc_element_bits(channel, whole);
}

#endif
