/* Predicts a position from those before it on the same beam, in range and angle.
 *
 * A sensor measures a range along a ray whose direction changes smoothly. So of a point's three
 * ticks, counted from the sensor, only one holds much news:
 *
 * - The depth is its coordinate on the main axis. It is coded as a difference.
 * - The side is its coordinate across that axis. The bearing, which is side over depth, turns by
 *   about as much as it did before, so the depth predicts the side.
 * - The height is its third coordinate. A beam keeps its slope, so the other two predict it.
 *
 * The ticks themselves are coded, so a poor prediction costs bits but never accuracy. */
#ifndef GPCL_CODEC_ORDERED_RAY_H
#define GPCL_CODEC_ORDERED_RAY_H

#include "codec/cone.h"

enum {
  GPCL_ORDERED_NO_SENSOR, /* x, y and z are channels of numbers */
  GPCL_ORDERED_LIDAR,     /* spins about z; the main axis is the nearer of x and y to the ray */
  GPCL_ORDERED_CAMERA,    /* looks along z, and its rows run along x */
  GPCL_ORDERED_SENSORS
};

/* A coordinate, counted from the sensor, is a signed number of this many bits. That is 2 km either
 * way at a step of 1 mm, and within what cone.h allows. */
#define GPCL_ORDERED_RAY_BITS 22

typedef struct gpcl_ordered_ray {
  int32_t depth;
  int32_t bearing; /* like the slope, in the fixed point of cone.h */
  int32_t slope;
  int32_t turn;      /* the bearing's usual change from one point to the next */
  int32_t last_turn; /* as measured */
  int32_t seen;      /* points */
  int32_t along_y;   /* a lidar's main axis is y */
} gpcl_ordered_ray;

typedef struct gpcl_ordered_spot {
  int32_t depth;
  int32_t side;
  int32_t height;
} gpcl_ordered_spot;

GPCL_RULE int32_t gpcl_ordered_magnitude(int32_t value) {
  return value < 0 ? -value : value;
}

GPCL_RULE int32_t gpcl_ordered_median(int32_t a, int32_t b, int32_t c) {
  const int32_t low = GPCL_MIN(a, b), high = GPCL_MAX(a, b), capped = GPCL_MIN(high, c);
  return GPCL_MAX(low, capped);
}

/* In half ticks, as a radius is. */
GPCL_RULE int32_t gpcl_ordered_reach(int32_t depth) {
  return GPCL_MAX(2 * gpcl_ordered_magnitude(depth), 1);
}

GPCL_RULE int32_t gpcl_ordered_radius(uint32_t sensor, gpcl_ordered_spot spot) {
  return sensor == GPCL_ORDERED_LIDAR ? gpcl_gpc_radius(spot.depth, spot.side)
                                      : gpcl_ordered_reach(spot.depth);
}

GPCL_RULE int32_t gpcl_ordered_next_bearing(const gpcl_ordered_ray *ray) {
  return gpcl_ordered_median(-GPCL_GPC_STEEPEST, GPCL_GPC_STEEPEST, ray->bearing + ray->turn);
}

GPCL_RULE int32_t gpcl_ordered_guess_side(const gpcl_ordered_ray *ray, int32_t depth) {
  return gpcl_gpc_rise(gpcl_ordered_next_bearing(ray), gpcl_ordered_reach(depth));
}

/* The beam turns on past a point that has no position. */
GPCL_RULE void gpcl_ordered_skip(gpcl_ordered_ray *ray) {
  ray->bearing = gpcl_ordered_next_bearing(ray);
}

/* An error of a tick or less may be mere rounding, so the angle then moves only part of the way. */
GPCL_RULE int32_t gpcl_ordered_steer(int32_t guessed, int32_t measured, int32_t error,
                                     int32_t shift) {
  return (uint32_t)error + 1 <= 2 ? guessed + ((measured - guessed) >> shift) : measured;
}

GPCL_RULE void gpcl_ordered_learn_turn(gpcl_ordered_ray *ray, int32_t bearing) {
  const int32_t turn = ray->seen > 0 ? bearing - ray->bearing : 0;
  /* The median ignores a lone gap in the scan. */
  const int32_t usual = gpcl_ordered_median(ray->turn, ray->last_turn, turn);
  ray->turn = ray->seen > 1 ? ray->turn + ((usual - ray->turn) >> 1) : turn;
  ray->last_turn = turn;
  ray->seen++;
}

/* Takes in a point, and the errors with which it was predicted. */
GPCL_RULE void gpcl_ordered_follow(gpcl_ordered_ray *ray, uint32_t sensor, gpcl_ordered_spot spot,
                                   int32_t radius, gpcl_ordered_spot errors) {
  const int32_t guessed = gpcl_ordered_next_bearing(ray);
  const int32_t bearing = gpcl_gpc_slope(spot.side, gpcl_ordered_reach(spot.depth));
  gpcl_ordered_learn_turn(ray, bearing);
  ray->bearing = gpcl_ordered_steer(guessed, bearing, errors.side, 1);
  ray->slope =
      gpcl_ordered_steer(ray->slope, gpcl_gpc_slope(spot.height, radius), errors.height, 2);
  ray->depth = spot.depth;
  if (sensor == GPCL_ORDERED_LIDAR &&
      gpcl_ordered_magnitude(spot.side) > gpcl_ordered_magnitude(spot.depth)) {
    const int32_t sense = (spot.depth ^ spot.side) < 0 ? 1 : -1;
    ray->along_y ^= 1;
    ray->depth = spot.side;
    ray->bearing = gpcl_gpc_slope(spot.depth, gpcl_ordered_reach(spot.side));
    ray->turn *= sense;
    ray->last_turn *= sense;
  }
}

GPCL_RULE gpcl_ordered_spot gpcl_ordered_to_spot(const gpcl_ordered_ray *ray, uint32_t sensor,
                                                 const int32_t *xyz) {
  const gpcl_ordered_spot of_camera = {xyz[2], xyz[0], xyz[1]};
  const gpcl_ordered_spot of_lidar = {ray->along_y ? xyz[1] : xyz[0],
                                      ray->along_y ? xyz[0] : xyz[1], xyz[2]};
  return sensor == GPCL_ORDERED_LIDAR ? of_lidar : of_camera;
}

GPCL_RULE void gpcl_ordered_from_spot(const gpcl_ordered_ray *ray, uint32_t sensor,
                                      gpcl_ordered_spot spot, int32_t *xyz) {
  const bool is_lidar = sensor == GPCL_ORDERED_LIDAR;
  xyz[0] = is_lidar && !ray->along_y ? spot.depth : spot.side;
  xyz[1] = !is_lidar ? spot.height : ray->along_y ? spot.depth : spot.side;
  xyz[2] = is_lidar ? spot.height : spot.depth;
}

/* The encoder's step: returns the errors of a point's prediction, and takes the point in. */
GPCL_RULE gpcl_ordered_spot gpcl_ordered_find_errors(gpcl_ordered_ray *ray, uint32_t sensor,
                                                     const int32_t *xyz) {
  const gpcl_ordered_spot spot = gpcl_ordered_to_spot(ray, sensor, xyz);
  const int32_t radius = gpcl_ordered_radius(sensor, spot);
  const gpcl_ordered_spot errors = {spot.depth - ray->depth,
                                    spot.side - gpcl_ordered_guess_side(ray, spot.depth),
                                    spot.height - gpcl_gpc_rise(ray->slope, radius)};
  gpcl_ordered_follow(ray, sensor, spot, radius, errors);
  return errors;
}

/* Wraps, so that no error can take a coordinate out of range. */
GPCL_RULE int32_t gpcl_ordered_correct(int32_t guess, int32_t error) {
  const int32_t spare = 32 - GPCL_ORDERED_RAY_BITS;
  return (int32_t)(((uint32_t)guess + (uint32_t)error) << spare) >> spare;
}

/* The decoder's step: finds a point from its errors, and takes it in. */
GPCL_RULE void gpcl_ordered_apply_errors(gpcl_ordered_ray *ray, uint32_t sensor,
                                         gpcl_ordered_spot errors, int32_t *xyz) {
  gpcl_ordered_spot spot = {gpcl_ordered_correct(ray->depth, errors.depth), 0, 0};
  spot.side = gpcl_ordered_correct(gpcl_ordered_guess_side(ray, spot.depth), errors.side);
  const int32_t radius = gpcl_ordered_radius(sensor, spot);
  spot.height = gpcl_ordered_correct(gpcl_gpc_rise(ray->slope, radius), errors.height);
  gpcl_ordered_from_spot(ray, sensor, spot, xyz);
  gpcl_ordered_follow(ray, sensor, spot, radius, errors);
}

#endif
