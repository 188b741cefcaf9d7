/* Positions, boxes around them, and the one distance that sampling and ball query use. */
#ifndef GPCL_BATCH_SITE_H
#define GPCL_BATCH_SITE_H

#include "common/bits.h"

/* A position and its row in the batch: one load for a GPU. */
typedef struct __attribute__((aligned(16))) gpcl_site {
  float x, y, z;
  uint32_t row;
} gpcl_site;

/* The corners' rows mean nothing. */
typedef struct gpcl_site_box {
  gpcl_site low;
  gpcl_site high;
} gpcl_site_box;

GPCL_RULE gpcl_site gpcl_read_site(GPCL_GLOBAL const float *rows, uint32_t width, uint32_t row) {
  GPCL_GLOBAL const float *at = rows + (uint64_t)row * width;
  const gpcl_site site = {at[0], at[1], at[2], row};
  return site;
}

/* Zero times an infinity or a NaN is a NaN, and zero times anything else is zero. */
GPCL_RULE bool gpcl_site_is_finite(gpcl_site site) {
  return site.x * 0.0f * site.y * site.z == 0.0f;
}

GPCL_RULE float gpcl_site_length(float x, float y, float z) {
  return (x * x + y * y) + z * z;
}

/* Squared, as all distances here are. */
GPCL_RULE float gpcl_site_distance(gpcl_site a, gpcl_site b) {
  return gpcl_site_length(a.x - b.x, a.y - b.y, a.z - b.z);
}

/* The box from `low` to `-low` on each axis: infinity gives an empty one. */
GPCL_RULE gpcl_site_box gpcl_site_cube(float low) {
  const gpcl_site_box box = {{low, low, low, 0}, {-low, -low, -low, 0}};
  return box;
}

GPCL_RULE void gpcl_widen_site_box(gpcl_site_box *box, gpcl_site site) {
  box->low.x = GPCL_MIN(site.x, box->low.x);
  box->low.y = GPCL_MIN(site.y, box->low.y);
  box->low.z = GPCL_MIN(site.z, box->low.z);
  box->high.x = GPCL_MAX(site.x, box->high.x);
  box->high.y = GPCL_MAX(site.y, box->high.y);
  box->high.z = GPCL_MAX(site.z, box->high.z);
}

GPCL_RULE float gpcl_site_clamp(float value, float low, float high) {
#ifdef __CUDACC__
  return fminf(fmaxf(value, low), high); /* half the instructions there; library calls on a CPU */
#else
  const float raised = GPCL_MAX(value, low);
  return GPCL_MIN(raised, high);
#endif
}

/* Rounding keeps order, so this is never above the distance to any point in the box. */
GPCL_RULE float gpcl_site_box_distance(gpcl_site_box box, gpcl_site site) {
  const gpcl_site nearest = {gpcl_site_clamp(site.x, box.low.x, box.high.x),
                             gpcl_site_clamp(site.y, box.low.y, box.high.y),
                             gpcl_site_clamp(site.z, box.low.z, box.high.z), 0};
  return gpcl_site_distance(nearest, site);
}

#endif
