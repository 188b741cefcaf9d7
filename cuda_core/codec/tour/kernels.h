/* Kernels that link the points of a lidar scan along its rings. See tour.c. */
#ifndef GPCL_CODEC_TOUR_KERNELS_H
#define GPCL_CODEC_TOUR_KERNELS_H

#include "backend/kernel.h"
#include "codec/inverse_root.h"
#include "codec/step.h"
#include "common/point.h"

#define GPCL_CODEC_TOUR_KERNELS(X)                                                                 \
  X(tour_aim, 5)                                                                                   \
  X(tour_propose, 4)                                                                               \
  X(tour_follow, 2)                                                                                \
  X(tour_jump, 2)                                                                                  \
  X(tour_measure, 2)                                                                               \
  X(tour_place, 5)
GPCL_CODEC_TOUR_KERNELS(GPCL_DECLARE_KERNEL)

/* A point's key is its band of elevation, above its azimuth. A band is 0.03 degrees high, which is
 * a quarter of the gap between the closest beams of a 128-beam lidar. */
#define GPCL_TOUR_AZIMUTH_BITS 20
#define GPCL_TOUR_BANDS 4096u
/* Directions come from ticks this many times finer than the frame's. From the frame's own, the
 * rings of near points would run into each other. */
#define GPCL_TOUR_FINENESS 16.0f

/* A point as the sensor sees it. */
typedef struct gpcl_tour_sight {
  float range; /* in the frame's ticks */
  float sine;  /* of the elevation */
} gpcl_tour_sight;

/* The angle from -x, anticlockwise, as a fraction of a turn. It is right to a few hundredths, and
 * never runs backwards, which is all that the links need. */
GPCL_RULE uint32_t gpcl_tour_azimuth(float x, float y) {
  const float inverse = gpcl_gpc_inverse_root(x * x + y * y + 1);
  /* Over a quadrant, the difference of sine and cosine goes from -1 to 1, almost evenly. */
  const float within = (fabsf(y) - fabsf(x)) * inverse * (x * y < 0 ? -1.0f : 1.0f);
  const uint32_t quadrant = y < 0 ? x > 0 : 2 + (x < 0),
                 eighth = 1u << (GPCL_TOUR_AZIMUTH_BITS - 3);
  return 2 * eighth * quadrant + (uint32_t)((float)eighth + (float)(eighth - 2) * within);
}

typedef struct gpcl_tour_aim_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint32_t *entries;
  GPCL_GLOBAL gpcl_tour_sight *sights;
  GPCL_GLOBAL uint32_t *keys;
  GPCL_GLOBAL uint32_t *values;
  gpcl_gpc_step fine_step;
  int64_t sensor[3]; /* in fine ticks */
  gpcl_layout layout;
  uint32_t unused;
} gpcl_tour_aim_args;

GPCL_RULE void gpcl_tour_aim(uint32_t i, const gpcl_tour_aim_args *args) {
  gpcl_position position;
  (void)gpcl_read_position(args->points, &args->layout, args->entries[i], &position);
  float ray[3];
  GPCL_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const int64_t tick =
        gpcl_gpc_tick(position.bits[axis], args->layout.size[axis], &args->fine_step);
    ray[axis] = (float)(int32_t)((uint64_t)tick - (uint64_t)args->sensor[axis]);
  }
  const float squared = ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2] + 1;
  const float inverse = gpcl_gpc_inverse_root(squared), middle = 0.5f * GPCL_TOUR_BANDS;
  const gpcl_tour_sight sight = {squared * inverse * (1 / GPCL_TOUR_FINENESS), ray[2] * inverse};
  /* The lowest and the highest band stay empty, so every point has one on either side. */
  const uint32_t band = (uint32_t)(middle + (middle - 2) * sight.sine);
  args->sights[i] = sight;
  args->keys[i] = band << GPCL_TOUR_AZIMUTH_BITS | gpcl_tour_azimuth(ray[0], ray[1]);
  args->values[i] = i;
}

/* From here on, a point is known by its place in the order of the keys. A claim is the cost of a
 * link, above the point that it starts from. */
#define GPCL_TOUR_POINT_BITS 24
#define GPCL_TOUR_CANDIDATES 2u /* in each of three bands */

typedef struct gpcl_tour_propose_args {
  GPCL_GLOBAL const uint32_t *keys;
  GPCL_GLOBAL const gpcl_tour_sight *sights;
  GPCL_GLOBAL const uint32_t *values; /* where each point's sight is */
  GPCL_GLOBAL uint32_t *claims;       /* the cheapest on each point; all start as GPCL_NONE */
  uint32_t count;
  uint32_t unused;
} gpcl_tour_propose_args;

/* The first point whose key is above `key`, or `count`. */
GPCL_RULE uint32_t gpcl_tour_first_above(GPCL_GLOBAL const uint32_t *keys, uint32_t count,
                                         uint32_t key) {
  uint32_t at = 0;
  for (uint32_t left = count + 1; left > 1; left -= left / 2)
    at += left / 2 & (0 - (uint32_t)(keys[at + left / 2 - 1] <= key));
  return at;
}

#define GPCL_TOUR_LOG_UNIT 16u

/* log2 of a number of at least 1, in sixteenths: a float's bits are nearly its logarithm. */
GPCL_RULE uint32_t gpcl_tour_log(float value) {
  return (gpcl_float_bits(value) - gpcl_float_bits(1)) /
         ((1u << GPCL_FLOAT_FRACTION_BITS) / GPCL_TOUR_LOG_UNIT);
}

/* About the bits that a link costs, in sixteenths. A link that skips points leaves them for dearer
 * links, so the turn counts double, and each point that is skipped adds 4 bits. Turns below a
 * twentieth of a degree count alike. */
GPCL_RULE uint32_t gpcl_tour_cost(gpcl_tour_sight from, gpcl_tour_sight to, uint32_t turn,
                                  uint32_t skipped) {
  const uint32_t least_turn = (1u << GPCL_TOUR_AZIMUTH_BITS) / (360 * 20);
  return gpcl_tour_log(1 + fabsf(to.range - from.range)) +
         gpcl_tour_log(1 + fabsf(to.sine - from.sine) * to.range) +
         2 * gpcl_tour_log((float)(least_turn + turn)) + 4 * GPCL_TOUR_LOG_UNIT * skipped;
}

GPCL_RULE void gpcl_tour_propose(uint32_t i, const gpcl_tour_propose_args *args) {
  const uint32_t band = 1u << GPCL_TOUR_AZIMUTH_BITS;
  const gpcl_tour_sight from = args->sights[args->values[i]];
  uint32_t least = GPCL_NONE, chosen = 0;
  GPCL_UNROLL
  for (uint32_t side = 0; side < 3; side++) {
    const uint32_t key = args->keys[i] + (side - 1) * band;
    const uint32_t first = gpcl_tour_first_above(args->keys, args->count, key);
    const uint32_t end = GPCL_MIN(first + GPCL_TOUR_CANDIDATES, args->count);
    for (uint32_t to = first; to < end && (args->keys[to] ^ key) < band; to++) {
      const uint32_t cost =
          gpcl_tour_cost(from, args->sights[args->values[to]], args->keys[to] - key, to - first);
      chosen = cost < least ? to : chosen;
      least = GPCL_MIN(least, cost);
    }
  }
  /* No link costs 100 bits, so its half bits fit above the point. */
  if (least != GPCL_NONE)
    gpcl_atomic_min(&args->claims[chosen],
                    least / (GPCL_TOUR_LOG_UNIT / 2) << GPCL_TOUR_POINT_BITS | i);
}

/* An earlier point of the same chain, and the links from there. A chain's head has itself. */
typedef struct gpcl_tour_link {
  uint32_t earlier;
  uint32_t distance;
} gpcl_tour_link;

typedef struct gpcl_tour_follow_args {
  GPCL_GLOBAL const uint32_t *claims;
  GPCL_GLOBAL gpcl_tour_link *links;
} gpcl_tour_follow_args;

GPCL_RULE void gpcl_tour_follow(uint32_t i, const gpcl_tour_follow_args *args) {
  const uint32_t claim = args->claims[i];
  const gpcl_tour_link link = {claim == GPCL_NONE ? i : claim % (1u << GPCL_TOUR_POINT_BITS),
                               claim != GPCL_NONE};
  args->links[i] = link;
}

typedef struct gpcl_tour_jump_args {
  GPCL_GLOBAL const gpcl_tour_link *links;
  GPCL_GLOBAL gpcl_tour_link *longer;
} gpcl_tour_jump_args;

/* Makes a link four times as long, unless it reaches the head first. */
GPCL_RULE void gpcl_tour_jump(uint32_t i, const gpcl_tour_jump_args *args) {
  gpcl_tour_link link = args->links[i];
  GPCL_UNROLL
  for (int hop = 0; hop < 3; hop++) {
    const gpcl_tour_link next = args->links[link.earlier];
    link.earlier = next.earlier;
    link.distance += next.distance;
  }
  args->longer[i] = link;
}

typedef struct gpcl_tour_measure_args {
  GPCL_GLOBAL const gpcl_tour_link *links; /* to the heads */
  GPCL_GLOBAL uint32_t *lengths;           /* of the chain that each point heads; all start as 0 */
} gpcl_tour_measure_args;

GPCL_RULE void gpcl_tour_measure(uint32_t i, const gpcl_tour_measure_args *args) {
  gpcl_atomic_add(&args->lengths[args->links[i].earlier], 1u);
}

typedef struct gpcl_tour_place_args {
  GPCL_GLOBAL const gpcl_tour_link *links;
  GPCL_GLOBAL const uint32_t *starts; /* of each head's chain in the tour */
  GPCL_GLOBAL const uint32_t *values;
  GPCL_GLOBAL const uint32_t *entries;
  GPCL_GLOBAL uint32_t *tour;
} gpcl_tour_place_args;

GPCL_RULE void gpcl_tour_place(uint32_t i, const gpcl_tour_place_args *args) {
  const gpcl_tour_link link = args->links[i];
  args->tour[args->starts[link.earlier] + link.distance] = args->entries[args->values[i]];
}

#endif
