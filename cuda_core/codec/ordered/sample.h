/* The encoder's choices for an ordered frame. The host makes them from a sample of the points, so
 * they are the same on every back end. A poor choice costs bytes, but never loses anything. */
#ifndef GPCL_CODEC_ORDERED_SAMPLE_H
#define GPCL_CODEC_ORDERED_SAMPLE_H

#include "codec/encode.h"
#include "codec/ordered/beam.h"
#include "codec/ordered/channel.h"

/* A run is this many consecutive points: eight firings of a 128-beam lidar. */
#define GPCL_ORDERED_RUN 1024u
#define GPCL_ORDERED_MOST_RUNS 6u
#define GPCL_ORDERED_MOST_SAMPLED (GPCL_ORDERED_MOST_RUNS * GPCL_ORDERED_RUN)

/* Predictions are tried on chains: a few points that follow each other on a walk. */
#define GPCL_ORDERED_CHAINS 32u
#define GPCL_ORDERED_CHAIN 8u

/* Points are named by their slot in the sample. The runs come first. */
typedef struct gpcl_ordered_chain {
  uint16_t slots[GPCL_ORDERED_CHAIN]; /* from its last point backwards */
  uint32_t length;
} gpcl_ordered_chain;

typedef struct gpcl_ordered_sample {
  const uint8_t *points;   /* in host memory */
  const uint32_t *entries; /* of each slot */
  gpcl_layout layout;
  uint32_t runs;
  uint32_t run_length;
  /* Those of all walks end at the same points. A walk that the cloud lacks has empty ones. */
  gpcl_ordered_chain chains[GPCL_ORDERED_WALKS][GPCL_ORDERED_CHAINS];
} gpcl_ordered_sample;

static inline const uint8_t *gpcl_ordered_sampled(const gpcl_ordered_sample *sample, size_t slot) {
  return sample->points + slot * sample->layout.stride;
}

/* Waits for the points. The chains by beam are left empty. */
gpcl_status gpcl_ordered_take_sample(const gpcl_gpc_encoder *encoder, gpcl_ordered_sample *sample);

/* How to tell each point's beam. */
typedef struct gpcl_ordered_beams {
  gpcl_ordered_clue clue;
  uint32_t count; /* 1 if the points are best taken as they come */
  uint8_t of_clue[GPCL_ORDERED_CLUES];
} gpcl_ordered_beams;

/* Also fills in the chains by beam. */
gpcl_status gpcl_ordered_find_beams(const gpcl_gpc_encoder *encoder, gpcl_ordered_sample *sample,
                                    gpcl_ordered_beams *beams);

/* Chooses the sensor, and each field's step, walk and predictor. It may do away with the beams. */
void gpcl_ordered_choose_predictions(gpcl_gpc_encoder *encoder, gpcl_ordered_sample *sample);

#endif
