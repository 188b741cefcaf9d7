/* A spinning lidar's beam sweeps a cone, so a point's height follows from its distance and the
 * slope of its beam. Floats only guess here, and integers then correct the guess: OpenCL's square
 * root and division are not exact. */
#ifndef GPCL_CODEC_CONE_H
#define GPCL_CODEC_CONE_H

#include "common/portable.h"

/* A slope is rise over radius in this many fractional bits, where a radius counts half cells. */
#define GPCL_GPC_SLOPE_BITS 21
#define GPCL_GPC_STEEPEST (2 << GPCL_GPC_SLOPE_BITS)
/* How far from the first cell the sensor may be. It keeps every radius below 2^24. */
#define GPCL_GPC_SENSOR_REACH (1 << 21)

/* floor(2 * sqrt(x^2 + y^2)), but at least 1. */
GPCL_RULE int32_t gpcl_gpc_radius(int32_t x, int32_t y) {
  int32_t radius = (int32_t)(2 * sqrtf((float)x * (float)x + (float)y * (float)y));
  /* The true remainder is small, so its low 32 bits are all of it. */
  int32_t left = (int32_t)(4 * ((uint32_t)x * (uint32_t)x + (uint32_t)y * (uint32_t)y) -
                           (uint32_t)radius * (uint32_t)radius);
  for (; left < 0; radius--)
    left += 2 * radius - 1;
  for (; left > 2 * radius; radius++)
    left -= 2 * radius + 1;
  return GPCL_MAX(radius, 1);
}

/* Rounded towards zero, and no steeper than GPCL_GPC_STEEPEST. */
GPCL_RULE int32_t gpcl_gpc_slope(int32_t rise, int32_t radius) {
  const int32_t size = GPCL_MIN(GPCL_MAX(rise, -rise), 2 * radius);
  int32_t slope = (int32_t)((float)size * (float)(1 << GPCL_GPC_SLOPE_BITS) / (float)radius);
  int32_t left =
      (int32_t)(((uint32_t)size << GPCL_GPC_SLOPE_BITS) - (uint32_t)slope * (uint32_t)radius);
  for (; left < 0; slope--)
    left += radius;
  for (; left >= radius; slope++)
    left -= radius;
  return rise < 0 ? -slope : slope;
}

/* In half cells, rounded down. */
GPCL_RULE int32_t gpcl_gpc_half_rise(int32_t slope, int32_t radius) {
  return (int32_t)((int64_t)slope * radius >> (GPCL_GPC_SLOPE_BITS - 1));
}

/* In cells, rounded to the nearest. */
GPCL_RULE int32_t gpcl_gpc_rise(int32_t slope, int32_t radius) {
  return (int32_t)(((int64_t)slope * radius + (1 << (GPCL_GPC_SLOPE_BITS - 1))) >>
                   GPCL_GPC_SLOPE_BITS);
}

#endif
