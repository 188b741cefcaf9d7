/* A spinning lidar's beam sweeps a cone, so a point's height follows from its horizontal distance
 * to the sensor (its radius) and the slope of its beam.
 *
 * Every back end must get the same integers. The host gets them exactly from doubles. A device may
 * have no doubles, and OpenCL's square root and division are not exact, so there floats give an
 * estimate and integer arithmetic corrects it. */
#ifndef GPCL_CODEC_CONE_H
#define GPCL_CODEC_CONE_H

#include "common/portable.h"

/* A slope is rise over radius, in fixed point with this many fractional bits. A rise is in cells,
 * and a radius in half cells. */
#define GPCL_GPC_SLOPE_BITS 21
#define GPCL_GPC_STEEPEST (2 << GPCL_GPC_SLOPE_BITS)
/* The most ticks between the sensor and the first cell. It keeps every radius below 2^24. */
#define GPCL_GPC_FARTHEST_SENSOR (1 << 21)

/* floor(2 * sqrt(x^2 + y^2)), but at least 1. */
GPCL_RULE int32_t gpcl_gpc_radius(int32_t x, int32_t y) {
#ifdef GPCL_ON_HOST
  const int32_t radius = (int32_t)sqrt(4 * ((double)x * x + (double)y * y));
#else
  int32_t radius = (int32_t)(2 * sqrtf((float)x * (float)x + (float)y * (float)y));
  /* The true remainder is small, so its low 32 bits are all of it. */
  int32_t residual = (int32_t)(4 * ((uint32_t)x * (uint32_t)x + (uint32_t)y * (uint32_t)y) -
                               (uint32_t)radius * (uint32_t)radius);
  for (; residual < 0; radius--)
    residual += 2 * radius - 1;
  for (; residual > 2 * radius; radius++)
    residual -= 2 * radius + 1;
#endif
  return GPCL_MAX(radius, 1);
}

/* Rounded towards zero, and no steeper than GPCL_GPC_STEEPEST. */
GPCL_RULE int32_t gpcl_gpc_slope(int32_t rise, int32_t radius) {
  rise = GPCL_MIN(GPCL_MAX(rise, -2 * radius), 2 * radius);
#ifdef GPCL_ON_HOST
  return (int32_t)((double)rise * (1 << GPCL_GPC_SLOPE_BITS) / radius);
#else
  const int32_t size = GPCL_MAX(rise, -rise);
  int32_t slope = (int32_t)((float)size * (float)(1 << GPCL_GPC_SLOPE_BITS) / (float)radius);
  int32_t residual =
      (int32_t)(((uint32_t)size << GPCL_GPC_SLOPE_BITS) - (uint32_t)slope * (uint32_t)radius);
  for (; residual < 0; slope--)
    residual += radius;
  for (; residual >= radius; slope++)
    residual -= radius;
  return rise < 0 ? -slope : slope;
#endif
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
