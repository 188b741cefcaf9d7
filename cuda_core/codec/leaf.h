/* The bits that a point's cell still lacks once the point is alone in its node. In a lidar scan at
 * a fine step they are most of the frame. */
#ifndef GPCL_CODEC_LEAF_H
#define GPCL_CODEC_LEAF_H

#include "codec/cell.h"
#include "entropy/stream.h"

#define GPCL_GPC_RECENT 4       /* points that foresee a height; eight gain under 0.5% */
#define GPCL_GPC_TALLEST 11u    /* free bits of z that have contexts of their own */
#define GPCL_GPC_WHOLE_MISS 15u /* the symbol after which a miss follows in plain bits */

enum {
  GPCL_GPC_QUARTER_CONTEXTS = 6 * 4 * 4,
  GPCL_GPC_TRUSTS = 5,
  GPCL_GPC_LEAF_CONTEXTS = GPCL_GPC_QUARTER_CONTEXTS + GPCL_GPC_TALLEST * GPCL_GPC_TRUSTS
};

/* What the points so far in a block say of the next. */
typedef struct gpcl_gpc_history {
  uint64_t cell;                   /* of the last point */
  int32_t slopes[GPCL_GPC_RECENT]; /* latest first; without cones, heights */
} gpcl_gpc_history;

GPCL_RULE int32_t gpcl_gpc_leaf_radius(const gpcl_gpc_space *space, uint64_t cell) {
  return space->heights == GPCL_GPC_CONES ? gpcl_gpc_radius_of(space, cell) : 0;
}

GPCL_RULE void gpcl_gpc_remember(gpcl_gpc_history *history, const gpcl_gpc_space *space,
                                 uint64_t cell, int32_t radius) {
  const int32_t z = (int32_t)gpcl_gpc_coordinate(cell, 2);
  GPCL_UNROLL
  for (int age = GPCL_GPC_RECENT - 1; age > 0; age--)
    history->slopes[age] = history->slopes[age - 1];
  history->slopes[0] =
      space->heights == GPCL_GPC_CONES ? gpcl_gpc_slope(z - space->axes[2].sensor, radius) : z;
  history->cell = cell;
}

/* Where the last point lies along an axis: below the node, in its halves, or above it. */
GPCL_RULE uint32_t gpcl_gpc_side(uint64_t last, uint64_t corner, int axis, uint32_t free_bits) {
  const int32_t offset =
      (int32_t)gpcl_gpc_coordinate(last, axis) - (int32_t)gpcl_gpc_coordinate(corner, axis);
  const int32_t side = (2 * offset >> free_bits) + 1;
  return (uint32_t)GPCL_MIN(GPCL_MAX(side, 0), 3);
}

/* For the symbol of the top free bits of x and y. They are not both without any. */
GPCL_RULE uint32_t gpcl_gpc_quarter_context(const gpcl_gpc_history *history, uint64_t corner,
                                            uint32_t free_x, uint32_t free_y) {
  const uint32_t shape = free_y == 0 ? 5 : GPCL_MIN(free_x, 4u);
  return (shape * 4 + gpcl_gpc_side(history->cell, corner, 0, free_x)) * 4 +
         gpcl_gpc_side(history->cell, corner, 1, free_y);
}

typedef struct gpcl_gpc_guess {
  uint32_t context;
  uint32_t room;   /* cells from the guess to the nearer end of the node */
  uint32_t mirror; /* xor with this puts that end at 0 */
} gpcl_gpc_guess;

/* Takes the latest point whose cone or level passes through the node, or else nearest to it. */
GPCL_RULE gpcl_gpc_guess gpcl_gpc_guess_height(const gpcl_gpc_history *history,
                                               const gpcl_gpc_space *space, uint64_t corner,
                                               uint32_t free_z, int32_t radius) {
  const int32_t bottom = (int32_t)gpcl_gpc_coordinate(corner, 2), top = (1 << free_z) - 1;
  int32_t best = 0x7FFFFFFF, place = 0;
  GPCL_UNROLL
  for (int age = 0; age < GPCL_GPC_RECENT; age++) {
    const int32_t slope = history->slopes[age];
    const int32_t height =
        (space->heights == GPCL_GPC_CONES ? space->axes[2].sensor + gpcl_gpc_rise(slope, radius)
                                          : slope) -
        bottom;
    const int32_t inside = GPCL_MIN(GPCL_MAX(height, 0), top);
    const int32_t score = GPCL_MAX(height - inside, inside - height) * GPCL_GPC_RECENT + age;
    place = score < best ? inside : place;
    best = GPCL_MIN(score, best);
  }
  const int32_t near = (2 + (top + 1) / 8) * GPCL_GPC_RECENT;
  const int trust = (best >= 1) + (best >= 3) + (best >= GPCL_GPC_RECENT) + (best >= near);
  const uint32_t mirror = (uint32_t)(top & -(place >> (free_z - 1)));
  gpcl_gpc_guess guess = {GPCL_GPC_QUARTER_CONTEXTS +
                              (GPCL_MIN(free_z, GPCL_GPC_TALLEST) - 1) * GPCL_GPC_TRUSTS +
                              (uint32_t)trust,
                          (uint32_t)place ^ mirror, mirror};
  return guess;
}

/* A miss ranks the node's heights by their distance from the guess. */
GPCL_RULE uint32_t gpcl_gpc_miss(gpcl_gpc_guess guess, uint32_t offset) {
  const uint32_t place = offset ^ guess.mirror;
  const int32_t error = (int32_t)guess.room - (int32_t)place;
  return place > 2 * guess.room ? place : (uint32_t)error << 1 ^ (uint32_t)(error >> 31);
}

GPCL_RULE uint32_t gpcl_gpc_offset_of_miss(gpcl_gpc_guess guess, uint32_t miss) {
  return (miss > 2 * guess.room ? miss : guess.room - (miss >> 1 ^ (0 - (miss & 1)))) ^
         guess.mirror;
}

/* Symbols 0 to 3 are misses, 4 and 5 pairs of them, and each one after that a power of two. */
GPCL_RULE uint32_t gpcl_gpc_miss_symbol(uint32_t miss) {
  const uint32_t length = 64 - gpcl_leading_zeros(miss | 1);
  return miss < 8 ? GPCL_MIN(miss, 2 + miss / 2) : GPCL_MIN(length + 2, GPCL_GPC_WHOLE_MISS);
}

GPCL_RULE uint32_t gpcl_gpc_miss_bits(uint32_t symbol, uint32_t free_z) {
  return symbol == GPCL_GPC_WHOLE_MISS ? free_z : symbol < 6 ? symbol / 4 : symbol - 3;
}

GPCL_RULE uint32_t gpcl_gpc_least_miss(uint32_t symbol) {
  return symbol == GPCL_GPC_WHOLE_MISS ? 0 : symbol < 6 ? symbol + symbol / 5 : 1u << (symbol - 3);
}

/* The free bits of x and y that the quarter leaves. */
GPCL_RULE uint32_t gpcl_gpc_plain_bits(uint32_t free_bits) {
  return GPCL_MAX(free_bits, 1u) - 1;
}

/* `corner` is the cell with its free bits clear; `free_bits` has a byte for each axis. */
GPCL_RULE void gpcl_gpc_put_leaf(gpcl_token_writer *writer, uint32_t model,
                                 gpcl_gpc_history *history, const gpcl_gpc_space *space,
                                 uint64_t corner, uint32_t free_bits, uint64_t cell) {
  const uint32_t free_x = free_bits & 0xFF, free_y = free_bits >> 8 & 0xFF,
                 free_z = free_bits >> 16;
  if (free_x + free_y > 0) {
    const uint32_t plain_x = gpcl_gpc_plain_bits(free_x), plain_y = gpcl_gpc_plain_bits(free_y);
    const uint32_t x = gpcl_gpc_coordinate(cell ^ corner, 0);
    const uint32_t y = gpcl_gpc_coordinate(cell ^ corner, 1);
    gpcl_put_symbol(writer, model + gpcl_gpc_quarter_context(history, corner, free_x, free_y),
                    x >> plain_x | y >> plain_y << 1);
    gpcl_put_bits(writer, (x & gpcl_low_mask(plain_x)) | (uint64_t)y << plain_x, plain_x + plain_y);
  }
  const int32_t radius = gpcl_gpc_leaf_radius(space, cell);
  if (free_z > 0) {
    const gpcl_gpc_guess guess = gpcl_gpc_guess_height(history, space, corner, free_z, radius);
    const uint32_t miss = gpcl_gpc_miss(guess, gpcl_gpc_coordinate(cell ^ corner, 2));
    const uint32_t symbol = gpcl_gpc_miss_symbol(miss);
    gpcl_put_symbol(writer, model + guess.context, symbol);
    gpcl_put_bits(writer, miss, gpcl_gpc_miss_bits(symbol, free_z));
  }
  gpcl_gpc_remember(history, space, cell, radius);
}

/* Whatever the stream holds, the cell lies in the node. */
GPCL_RULE uint64_t gpcl_gpc_get_leaf(gpcl_stream_reader *reader, uint32_t model,
                                     gpcl_gpc_history *history, const gpcl_gpc_space *space,
                                     uint64_t corner, uint32_t free_bits) {
  const uint32_t free_x = free_bits & 0xFF, free_y = free_bits >> 8 & 0xFF,
                 free_z = free_bits >> 16;
  uint64_t cell = corner;
  if (free_x + free_y > 0) {
    const uint32_t plain_x = gpcl_gpc_plain_bits(free_x), plain_y = gpcl_gpc_plain_bits(free_y);
    const uint32_t quarter = gpcl_get_symbol(
        reader, model + gpcl_gpc_quarter_context(history, corner, free_x, free_y), 4);
    const uint64_t plain = gpcl_get_bits(reader, plain_x + plain_y);
    const uint32_t x = (quarter & 1) << plain_x | ((uint32_t)plain & gpcl_low_mask(plain_x));
    const uint32_t y = quarter >> 1 << plain_y | (uint32_t)(plain >> plain_x);
    cell |= (x & gpcl_low_mask(free_x)) | gpcl_gpc_on_axis(y & gpcl_low_mask(free_y), 1);
  }
  const int32_t radius = gpcl_gpc_leaf_radius(space, cell);
  if (free_z > 0) {
    const gpcl_gpc_guess guess = gpcl_gpc_guess_height(history, space, corner, free_z, radius);
    const uint32_t symbol = gpcl_get_symbol(reader, model + guess.context, GPCL_RANS_SYMBOLS);
    const uint32_t miss = gpcl_gpc_least_miss(symbol) +
                          (uint32_t)gpcl_get_bits(reader, gpcl_gpc_miss_bits(symbol, free_z));
    cell |= gpcl_gpc_on_axis(gpcl_gpc_offset_of_miss(guess, miss) & gpcl_low_mask(free_z), 2);
  }
  gpcl_gpc_remember(history, space, cell, radius);
  return cell;
}

#endif
