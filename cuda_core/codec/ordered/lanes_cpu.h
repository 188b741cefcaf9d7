/* What the CPU's encoder and decoder share.
 *
 * A block is predicted point by point, so it cannot be vectorised. But blocks are independent, so
 * the CPU takes eight of one channel side by side, each in a lane of its vectors. Only the passes
 * that touch the points or the bits are scalar. This serves rays of floats, colours, and numbers of
 * up to four bytes; any other channel takes the portable loop. */
#ifndef GPCL_CODEC_ORDERED_LANES_CPU_H
#define GPCL_CODEC_ORDERED_LANES_CPU_H

#include "backend/cpu/vectorize.h"
#include "codec/ordered/frame.h"
#include "codec/ordered/numbers.h"

/* The vectoriser needs a loop over the lanes, which the compiler would otherwise unroll first. */
#define GPCL_KEEP_LOOP _Pragma("GCC unroll 1")

#define GPCL_ORDERED_LANES ((size_t)8)
#define GPCL_ORDERED_SLOTS (GPCL_ORDERED_BLOCK * GPCL_ORDERED_LANES)

/* Point i of a block has the slot i * GPCL_ORDERED_LANES + its lane. */
typedef struct gpcl_ordered_lanes {
  gpcl_ordered_channel channel;
  gpcl_gpc_stream streams[GPCL_ORDERED_LANES];
  uint32_t coded[GPCL_ORDERED_LANES]; /* of each block's points: all, or 1 if they are equal */
  size_t used;                        /* lanes */
  size_t slots;                       /* up to the end of the last row in use */
  /* For each set of contexts: integers on the side of the points, and numbers on that of the
   * streams. The vector passes turn the one into the other. */
  _Alignas(32) uint32_t values[4][GPCL_ORDERED_SLOTS];
  uint32_t marks[GPCL_ORDERED_SLOTS];
} gpcl_ordered_lanes;

/* Gives the lanes the streams of one channel, from item `begin` on. */
GPCL_RULE void gpcl_ordered_take_streams(gpcl_ordered_lanes *lanes,
                                         const gpcl_ordered_channel *channels,
                                         const gpcl_ordered_shape *shape, uint32_t begin,
                                         uint32_t end) {
  const uint32_t channel = gpcl_ordered_stream_of(begin, shape).channel;
  lanes->channel = channels[channel];
  for (lanes->used = 0; lanes->used < GPCL_MIN(end - begin, GPCL_ORDERED_LANES); lanes->used++) {
    const gpcl_gpc_stream stream = gpcl_ordered_stream_of(begin + (uint32_t)lanes->used, shape);
    if (stream.channel != channel)
      break;
    lanes->streams[lanes->used] = stream;
    lanes->coded[lanes->used] = stream.count;
  }
}

/* Sets `slots`, and clears those of them that no block has filled. */
GPCL_RULE void gpcl_ordered_even_out(gpcl_ordered_lanes *lanes, size_t sets) {
  lanes->slots = 0;
  for (size_t lane = 0; lane < lanes->used; lane++)
    lanes->slots = GPCL_MAX(lanes->slots, lanes->coded[lane] * GPCL_ORDERED_LANES);
  for (size_t lane = 0; lane < GPCL_ORDERED_LANES; lane++) {
    const size_t filled = lane < lanes->used ? lanes->coded[lane] * GPCL_ORDERED_LANES : 0;
    for (size_t slot = filled + lane; slot < lanes->slots; slot += GPCL_ORDERED_LANES) {
      lanes->marks[slot] = GPCL_TANS_ZERO;
      for (size_t set = 0; set < sets; set++)
        lanes->values[set][slot] = 0;
    }
  }
}

/* ---- Numbers ---- */

/* X(name, coding, size): the types that get passes of their own. */
#define GPCL_ORDERED_USUAL_NUMBERS(X)                                                              \
  X(bytes, GPCL_GPC_UNSIGNED, 1)                                                                   \
  X(shorts, GPCL_GPC_UNSIGNED, 2)                                                                  \
  X(words, GPCL_GPC_UNSIGNED, 4)                                                                   \
  X(float_bits, GPCL_GPC_REAL_BITS, 4)                                                             \
  X(float_ticks, GPCL_GPC_REAL_TICKS, 4)

GPCL_RULE bool gpcl_ordered_has_type(const gpcl_ordered_channel *channel, uint16_t coding,
                                     uint16_t size) {
  return channel->element.coding == coding && channel->element.size == size &&
         channel->element.divisor <= 1 && channel->wanted_size == size;
}

/* The same channel, with its type as constants for the compiler to fold. */
GPCL_RULE gpcl_ordered_channel gpcl_ordered_typed(gpcl_ordered_channel channel, uint16_t coding,
                                                  uint16_t size) {
  channel.element.coding = coding;
  channel.element.size = size;
  channel.element.divisor = 1;
  return channel;
}

/* As gpcl_ordered_error() and gpcl_ordered_learn(), in 32 bits. A literal stays as it is. */
GPCL_RULE void gpcl_ordered_predict_numbers(gpcl_ordered_lanes *lanes, bool is_decoding) {
  const uint32_t shift = gpcl_ordered_damping(lanes->channel.predictor);
  const uint32_t if_line = lanes->channel.predictor == GPCL_ORDERED_LINE ? ~0u : 0;
  const uint32_t spare = 32 - 8u * lanes->channel.element.size;
  uint32_t guesses[GPCL_ORDERED_LANES] = {0}, trends[GPCL_ORDERED_LANES] = {0};
  for (size_t row = 0, slots = lanes->slots; row < slots; row += GPCL_ORDERED_LANES) {
    GPCL_KEEP_LOOP
    for (size_t lane = 0; lane < GPCL_ORDERED_LANES; lane++) {
      const uint32_t value = lanes->values[0][row + lane], mark = lanes->marks[row + lane];
      const uint32_t if_number = 0 - (uint32_t)(mark == GPCL_TANS_NO_MARK);
      const uint32_t if_predicted = 0 - (uint32_t)(mark <= GPCL_TANS_ZERO);
      const uint32_t if_known = 0 - (uint32_t)(guesses[lane] << spare != 0);
      const uint32_t error =
          if_number &
          (uint32_t)(is_decoding ? gpcl_ordered_unzigzag(value << spare >> spare)
                                 : (int32_t)((value - guesses[lane]) << spare) >> spare);
      const uint32_t result =
          is_decoding ? guesses[lane] + error : gpcl_ordered_zigzag((int32_t)error);
      const uint32_t damped = (uint32_t)((int32_t)error >> shift) + (error << 1 >> shift & 1);
      lanes->values[0][row + lane] = (result & if_number) | (value & ~if_number);
      trends[lane] += error & if_line & if_known;
      guesses[lane] += (error + ((damped - error) & if_known) + trends[lane]) & if_predicted;
    }
  }
}

/* ---- Rays ---- */

GPCL_RULE bool gpcl_ordered_has_floats(const gpcl_ordered_view *view) {
  return !gpcl_has_doubles(&view->layout) && (view->size[0] | view->size[1] | view->size[2]) == 4;
}

/* The same view, with its types as constants. */
GPCL_RULE gpcl_ordered_view gpcl_ordered_of_floats(gpcl_ordered_view view) {
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++)
    view.size[axis] = view.layout.size[axis] = 4;
  return view;
}

#define GPCL_ORDERED_RAY_MEMBERS(X)                                                                \
  X(depth)                                                                                         \
  X(bearing)                                                                                       \
  X(slope)                                                                                         \
  X(turn)                                                                                          \
  X(last_turn)                                                                                     \
  X(seen)                                                                                          \
  X(along_y)
#define GPCL_ORDERED_DECLARE_MEMBER(name) int32_t name[GPCL_ORDERED_LANES];
#define GPCL_ORDERED_LOAD_MEMBER(name) .name = rays.name[lane],
#define GPCL_ORDERED_SELECT_MEMBER(name)                                                           \
  rays.name[lane] = (followed.name & if_ray) | (skipped.name & ~if_ray);

/* A marked point's values must be 0, and what they become means nothing. */
GPCL_RULE void gpcl_ordered_follow_rays(gpcl_ordered_lanes *lanes, uint32_t sensor,
                                        bool is_decoding) {
  struct {
    GPCL_ORDERED_RAY_MEMBERS(GPCL_ORDERED_DECLARE_MEMBER)
  } rays = {0};
  for (size_t row = 0, slots = lanes->slots; row < slots; row += GPCL_ORDERED_LANES) {
    GPCL_KEEP_LOOP
    for (size_t lane = 0; lane < GPCL_ORDERED_LANES; lane++) {
      const size_t slot = row + lane;
      const uint32_t given[3] = {lanes->values[0][slot], lanes->values[1][slot],
                                 lanes->values[2][slot]};
      int32_t xyz[3] = {(int32_t)given[0], (int32_t)given[1], (int32_t)given[2]};
      gpcl_ordered_ray followed = {GPCL_ORDERED_RAY_MEMBERS(GPCL_ORDERED_LOAD_MEMBER)};
      gpcl_ordered_ray skipped = followed;
      gpcl_ordered_spot errors = gpcl_ordered_errors_of(given);
      gpcl_ordered_skip(&skipped);
      if (is_decoding)
        gpcl_ordered_apply_errors(&followed, sensor, errors, xyz);
      else
        errors = gpcl_ordered_find_errors(&followed, sensor, xyz);
      lanes->values[0][slot] = is_decoding ? (uint32_t)xyz[0] : gpcl_ordered_zigzag(errors.depth);
      lanes->values[1][slot] = is_decoding ? (uint32_t)xyz[1] : gpcl_ordered_zigzag(errors.side);
      lanes->values[2][slot] = is_decoding ? (uint32_t)xyz[2] : gpcl_ordered_zigzag(errors.height);
      const int32_t if_ray = -(lanes->marks[slot] == GPCL_TANS_NO_MARK);
      GPCL_ORDERED_RAY_MEMBERS(GPCL_ORDERED_SELECT_MEMBER)
    }
  }
}

GPCL_RULE void gpcl_ordered_predict_rays(gpcl_ordered_lanes *lanes, uint32_t sensor,
                                         bool is_decoding) {
  if (sensor == GPCL_ORDERED_LIDAR)
    gpcl_ordered_follow_rays(lanes, GPCL_ORDERED_LIDAR, is_decoding);
  else
    gpcl_ordered_follow_rays(lanes, GPCL_ORDERED_CAMERA, is_decoding);
}

#endif
