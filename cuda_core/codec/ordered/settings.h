/* What an ordered frame's header says besides what every frame's does. docs/gpc-ordered.md is the
 * reference. */
#ifndef GPCL_CODEC_ORDERED_SETTINGS_H
#define GPCL_CODEC_ORDERED_SETTINGS_H

#include "codec/ordered/ray.h"

#include <gpcl/c/codec.h>

/* The farthest that the sensor lies from zero, in ticks. */
#define GPCL_ORDERED_FARTHEST_ORIGIN ((int64_t)1 << 51)

typedef struct gpcl_ordered_settings {
  uint32_t beams; /* with 1, there is no channel of beams */
  uint32_t sensor;
  int64_t origin[3];
  uint8_t walks[GPCL_MAX_FRAME_FIELDS];
  uint8_t predictors[GPCL_MAX_FRAME_FIELDS];
} gpcl_ordered_settings;

/* True for the layouts that this folder codes. */
static inline bool gpcl_is_sequence(const gpcl_frame_header *header) {
  return header->layout == GPCL_FRAME_ORDERED || header->layout == GPCL_FRAME_TOUR;
}

/* The geometry is the beams, and then either the rays or x, y and z. */
static inline uint32_t gpcl_ordered_geometry_channels(const gpcl_ordered_settings *settings) {
  return (settings->beams > 1) + (settings->sensor == GPCL_ORDERED_NO_SENSOR ? 3 : 1);
}

static inline uint32_t gpcl_ordered_geometry_sets(const gpcl_ordered_settings *settings) {
  return (settings->beams > 1) + 3;
}

#endif
