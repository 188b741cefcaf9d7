/* Codes a leaf: the bits of a point's cell that are still unknown (free) once it is alone in its
 * node. In a lidar scan at a fine step, they are most of the frame.
 *
 * The highest free bits of x and y are one symbol, the quarter, and the lower ones are plain. Then
 * z is guessed from a recent point, and the miss is coded. */
#ifndef GPCL_CODEC_LEAF_H
#define GPCL_CODEC_LEAF_H

#include "codec/cell.h"
#include "entropy/stream.h"

#define GPCL_GPC_RECENT 2       /* the points that z is guessed from; four gain under 0.5% */
#define GPCL_GPC_TALLEST 11u    /* nodes with more free bits of z share one set of contexts */
#define GPCL_GPC_WHOLE_MISS 15u /* the escape: the whole miss follows in plain bits */

enum {
  GPCL_GPC_QUARTER_CONTEXTS = 6 * 4 * 4, /* shapes of node * sides in x * sides in y */
  GPCL_GPC_TRUSTS = 4,                   /* grades of how good a guess is likely to be */
  GPCL_GPC_LEAF_CONTEXTS = GPCL_GPC_QUARTER_CONTEXTS + GPCL_GPC_TALLEST * GPCL_GPC_TRUSTS
};

/* What follows from a node's depth, which is the number of free bits in its cell. */
typedef struct gpcl_gpc_depth {
  uint64_t free_mask;
  /* For a node that splits. */
  uint64_t bit;         /* of the cell, on which it splits */
  uint32_t above_shift; /* (cell >> above_shift) & above is the axis's bits above `bit` */
  uint32_t above;
  uint32_t context;  /* the first of this depth's contexts */
  uint32_t ancestor; /* the depth of the previous split on this axis; 0 without ancestry */
  /* For a leaf. */
  uint32_t free_bits[3];
  uint32_t plain_bits[2]; /* the free bits of x and y but their highest */
  uint32_t quarter_context;
  uint32_t height_context;
  uint32_t near; /* a guess less than this many cells outside the node is still of use */
} gpcl_gpc_depth;

#ifdef GPCL_ON_HOST
/* Fills in the other members for a leaf, from `free_bits`. */
GPCL_RULE void gpcl_gpc_describe_leaf(gpcl_gpc_depth *at, uint32_t first_context) {
  const uint32_t *free_bits = at->free_bits;
  const uint32_t shape = free_bits[1] == 0 ? 5 : GPCL_MIN(free_bits[0], 4u);
  const uint32_t tallness = GPCL_MIN(GPCL_MAX(free_bits[2], 1u), GPCL_GPC_TALLEST);
  for (int axis = 0; axis < 2; axis++)
    at->plain_bits[axis] = GPCL_MAX(free_bits[axis], 1u) - 1;
  at->quarter_context = first_context + shape * 4 * 4;
  at->height_context = first_context + GPCL_GPC_QUARTER_CONTEXTS + (tallness - 1) * GPCL_GPC_TRUSTS;
  at->near = 2 + (1u << free_bits[2]) / 8;
}
#endif

/* What the next point of a block is predicted from. */
typedef struct gpcl_gpc_history {
  uint64_t cell;                   /* of the last point */
  int32_t slopes[GPCL_GPC_RECENT]; /* latest first; without cones, heights */
} gpcl_gpc_history;

/* Without cones, this is the radius at which a rise equals its slope, so that the same code
 * predicts a constant height. */
GPCL_RULE int32_t gpcl_gpc_leaf_radius(const gpcl_gpc_space *space, uint64_t cell) {
  return space->heights == GPCL_GPC_CONES ? gpcl_gpc_radius_of(space, cell)
                                          : 1 << GPCL_GPC_SLOPE_BITS;
}

/* The z that rises are counted from. */
GPCL_RULE int32_t gpcl_gpc_base_height(const gpcl_gpc_space *space) {
  return space->heights == GPCL_GPC_CONES ? space->axes[2].sensor : 0;
}

GPCL_RULE void gpcl_gpc_remember(gpcl_gpc_history *history, const gpcl_gpc_space *space,
                                 uint64_t cell, int32_t radius) {
  const int32_t rise = (int32_t)gpcl_gpc_coordinate(cell, 2) - gpcl_gpc_base_height(space);
  GPCL_UNROLL
  for (int age = GPCL_GPC_RECENT - 1; age > 0; age--)
    history->slopes[age] = history->slopes[age - 1];
  history->slopes[0] = space->heights == GPCL_GPC_CONES ? gpcl_gpc_slope(rise, radius) : rise;
  history->cell = cell;
}

/* Where the last point lies along an axis: 0 below the node, 1 or 2 in its halves, 3 above it. */
GPCL_RULE uint32_t gpcl_gpc_side(uint64_t last, uint64_t corner, int axis, uint32_t free_bits) {
  const int32_t offset =
      (int32_t)gpcl_gpc_coordinate(last, axis) - (int32_t)gpcl_gpc_coordinate(corner, axis);
  const int32_t side = (2 * offset >> free_bits) + 1;
  return (uint32_t)GPCL_MIN(GPCL_MAX(side, 0), 3);
}

/* For the symbol of the highest free bits of x and y. */
GPCL_RULE uint32_t gpcl_gpc_quarter_context(const gpcl_gpc_history *history, uint64_t corner,
                                            GPCL_GLOBAL const gpcl_gpc_depth *at) {
  return at->quarter_context + 4 * gpcl_gpc_side(history->cell, corner, 0, at->free_bits[0]) +
         gpcl_gpc_side(history->cell, corner, 1, at->free_bits[1]);
}

typedef struct gpcl_gpc_guess {
  uint32_t context;
  uint32_t margin; /* cells from the guess to the nearer end of the node */
  uint32_t flip;   /* xor with this puts that end at 0 */
} gpcl_gpc_guess;

/* Guesses z from the latest point whose cone or height passes through the node, or failing that
 * from the one that passes nearest. */
GPCL_RULE gpcl_gpc_guess gpcl_gpc_guess_height(const gpcl_gpc_history *history,
                                               const gpcl_gpc_space *space, uint64_t corner,
                                               GPCL_GLOBAL const gpcl_gpc_depth *at,
                                               int32_t radius) {
  const int32_t top = (int32_t)gpcl_low_mask(at->free_bits[2]);
  const int32_t bottom = (int32_t)gpcl_gpc_coordinate(corner, 2) - gpcl_gpc_base_height(space);
  /* Scores order by distance from the node, and then by age. */
  int32_t best = 0x7FFFFFFF, best_height = 0;
  GPCL_UNROLL
  for (int age = 0; age < GPCL_GPC_RECENT; age++) {
    const int32_t height = gpcl_gpc_rise(history->slopes[age], radius) - bottom;
    const int32_t score = GPCL_MAX(GPCL_MAX(height - top, 0), -height) * GPCL_GPC_RECENT + age;
    best_height = score < best ? height : best_height;
    best = GPCL_MIN(score, best);
  }
  const int32_t offset = GPCL_MIN(GPCL_MAX(best_height, 0), top);
  const int trust =
      (best >= 1) + (best >= GPCL_GPC_RECENT) + (best >= (int32_t)at->near * GPCL_GPC_RECENT);
  const uint32_t flip = (uint32_t)(top & (top - 2 * offset) >> 31);
  gpcl_gpc_guess guess = {at->height_context + (uint32_t)trust, (uint32_t)offset ^ flip, flip};
  return guess;
}

/* A miss is a height's rank by its distance from the guess: alternately on either side, until the
 * nearer end of the node is reached. This function and the next two avoid branches, which real data
 * makes unpredictable. */
GPCL_RULE uint32_t gpcl_gpc_miss(gpcl_gpc_guess guess, uint32_t offset) {
  const uint32_t flipped = offset ^ guess.flip, is_far = 0 - (uint32_t)(flipped > 2 * guess.margin);
  const int32_t error = (int32_t)guess.margin - (int32_t)flipped;
  return (flipped & is_far) | (((uint32_t)error << 1 ^ (uint32_t)(error >> 31)) & ~is_far);
}

GPCL_RULE uint32_t gpcl_gpc_offset_of_miss(gpcl_gpc_guess guess, uint32_t miss) {
  const uint32_t is_far = 0 - (uint32_t)(miss > 2 * guess.margin);
  return ((miss & is_far) | ((guess.margin - (miss >> 1 ^ (0 - (miss & 1)))) & ~is_far)) ^
         guess.flip;
}

/* Symbols 0 to 3 are single misses, 4 and 5 cover two each, and each later one covers twice as many
 * as the one before. */
GPCL_RULE uint32_t gpcl_gpc_miss_symbol(uint32_t miss) {
  const uint32_t length = 64 - gpcl_leading_zeros(miss | 1), small = GPCL_MIN(miss, 2 + miss / 2);
  return GPCL_MIN(GPCL_MIN(small, GPCL_GPC_WHOLE_MISS), GPCL_MAX(length + 2, 5u));
}

/* A miss is its symbol's prefix followed by some plain bits. These tables have a hexadecimal digit
 * for each symbol, symbol 0 lowest. */
#define GPCL_GPC_MISS_PREFIXES 0x0111111111323210ul
#define GPCL_GPC_MISS_BITS 0x0BA9876543110000ul

GPCL_RULE uint32_t gpcl_gpc_miss_bits(uint32_t symbol, uint32_t free_z) {
  return symbol == GPCL_GPC_WHOLE_MISS ? free_z : (uint32_t)(GPCL_GPC_MISS_BITS >> 4 * symbol) & 15;
}

GPCL_RULE bool gpcl_gpc_has_quarters(GPCL_GLOBAL const gpcl_gpc_depth *at) {
  return (at->free_bits[0] | at->free_bits[1]) != 0;
}

/* An open leaf, whose height is still to be coded. That is put off until the traversal reaches the
 * next leaf, so that a processor can overlap the guess's square root with decoding the nodes
 * between. */
typedef struct gpcl_gpc_leaf {
  uint64_t cell; /* with the free bits of z clear */
  GPCL_GLOBAL const gpcl_gpc_depth *at;
  int32_t radius;
  gpcl_gpc_guess guess;
} gpcl_gpc_leaf;

GPCL_RULE gpcl_gpc_leaf gpcl_gpc_open_leaf(const gpcl_gpc_history *history,
                                           const gpcl_gpc_space *space, uint64_t cell,
                                           GPCL_GLOBAL const gpcl_gpc_depth *at) {
  gpcl_gpc_leaf leaf = {cell, at, gpcl_gpc_leaf_radius(space, cell), {0, 0, 0}};
  if (at->free_bits[2] > 0)
    leaf.guess = gpcl_gpc_guess_height(history, space, cell, at, leaf.radius);
  return leaf;
}

/* Codes the free bits of x and y. `corner` is the cell with its free bits clear; returns it with
 * those filled in. */
GPCL_RULE uint64_t gpcl_gpc_put_xy(gpcl_token_writer *writer, const gpcl_gpc_history *history,
                                   uint64_t corner, GPCL_GLOBAL const gpcl_gpc_depth *at,
                                   uint64_t cell) {
  if (!gpcl_gpc_has_quarters(at))
    return corner;
  const uint32_t plain_x = at->plain_bits[0], plain_y = at->plain_bits[1];
  const uint32_t x = gpcl_gpc_coordinate(cell ^ corner, 0);
  const uint32_t y = gpcl_gpc_coordinate(cell ^ corner, 1);
  gpcl_put_symbol(writer, gpcl_gpc_quarter_context(history, corner, at),
                  x >> plain_x | y >> plain_y << 1);
  gpcl_put_bits(writer, (x & gpcl_low_mask(plain_x)) | (uint64_t)y << plain_x, plain_x + plain_y);
  return corner | x | gpcl_gpc_on_axis(y, 1);
}

/* Whatever the stream holds, the cell stays in its node, here and in gpcl_gpc_get_height(). */
GPCL_RULE uint64_t gpcl_gpc_get_xy(gpcl_stream_reader *reader, const gpcl_gpc_history *history,
                                   uint64_t corner, GPCL_GLOBAL const gpcl_gpc_depth *at) {
  if (!gpcl_gpc_has_quarters(at))
    return corner;
  const uint32_t plain_x = at->plain_bits[0], plain_y = at->plain_bits[1];
  const uint32_t quarter =
      gpcl_get_symbol(reader, gpcl_gpc_quarter_context(history, corner, at), 4);
  const uint64_t plain = gpcl_get_bits(reader, plain_x + plain_y);
  const uint32_t x = (quarter & 1) << plain_x | ((uint32_t)plain & gpcl_low_mask(plain_x));
  const uint32_t y = quarter >> 1 << plain_y | (uint32_t)(plain >> plain_x);
  return corner | ((x | gpcl_gpc_on_axis(y, 1)) & at->free_mask);
}

GPCL_RULE void gpcl_gpc_put_height(gpcl_token_writer *writer, gpcl_gpc_history *history,
                                   const gpcl_gpc_space *space, const gpcl_gpc_leaf *leaf,
                                   uint64_t cell) {
  if (leaf->at->free_bits[2] > 0) {
    const uint32_t miss = gpcl_gpc_miss(leaf->guess, gpcl_gpc_coordinate(cell ^ leaf->cell, 2));
    const uint32_t symbol = gpcl_gpc_miss_symbol(miss);
    gpcl_put_symbol(writer, leaf->guess.context, symbol);
    gpcl_put_bits(writer, miss, gpcl_gpc_miss_bits(symbol, leaf->at->free_bits[2]));
  }
  gpcl_gpc_remember(history, space, cell, leaf->radius);
}

/* Returns the whole cell. */
GPCL_RULE uint64_t gpcl_gpc_get_height(gpcl_stream_reader *reader, gpcl_gpc_history *history,
                                       const gpcl_gpc_space *space, const gpcl_gpc_leaf *leaf) {
  uint64_t cell = leaf->cell;
  if (leaf->at->free_bits[2] > 0) {
    const uint32_t symbol = gpcl_get_symbol(reader, leaf->guess.context, GPCL_RANS_SYMBOLS);
    const uint32_t bits = gpcl_gpc_miss_bits(symbol, leaf->at->free_bits[2]);
    const uint32_t prefix = (uint32_t)(GPCL_GPC_MISS_PREFIXES >> 4 * symbol) & 15;
    const uint32_t miss = prefix << bits | (uint32_t)gpcl_get_bits(reader, bits);
    cell |= gpcl_gpc_on_axis(gpcl_gpc_offset_of_miss(leaf->guess, miss), 2) & leaf->at->free_mask;
  }
  gpcl_gpc_remember(history, space, cell, leaf->radius);
  return cell;
}

#endif
