/* Takes the sample: a few runs of consecutive points, and the points above some of those. */
#include "codec/ordered/sample.h"

#include "context/bring.h"
#include "primitives/gather_kernels.h"

/* A small cloud gets fewer runs, so that studying them stays a small part of its time. */
#define POINTS_FOR_A_RUN 8192u

static uint32_t list_runs(uint32_t points, gpcl_ordered_sample *sample, uint32_t *entries) {
  const uint32_t runs = GPCL_MIN(GPCL_DIVIDE_UP(points, POINTS_FOR_A_RUN), GPCL_ORDERED_MOST_RUNS);
  const uint32_t length = GPCL_MIN(points, GPCL_ORDERED_RUN), share = points / runs;
  for (uint32_t run = 0; run < runs; run++)
    for (uint32_t i = 0; i < length; i++)
      entries[run * length + i] = run * share + (share - length) / 2 + i;
  sample->runs = runs;
  sample->run_length = length;
  return runs * length;
}

/* Chains end in the last quarter of a run, where a beam has been seen often enough. Returns the
 * number of slots. */
static uint32_t list_chains(const gpcl_frame_header *header, gpcl_ordered_sample *sample,
                            uint32_t *entries, uint32_t slots) {
  const uint32_t length = sample->run_length, width = (uint32_t)(header->points / header->height);
  for (uint32_t number = 0; number < GPCL_ORDERED_CHAINS; number++) {
    const uint64_t hash = number * GPCL_GOLDEN_WORD;
    const uint32_t within = length - 1 - (uint32_t)(hash * (length / 4) >> 32);
    const uint32_t last = number % sample->runs * length + within;
    gpcl_ordered_chain *chain = &sample->chains[GPCL_ORDERED_AS_GIVEN][number];
    for (uint32_t back = 0; back < GPCL_ORDERED_CHAIN && back <= within; back++)
      chain->slots[chain->length++] = (uint16_t)(last - back);
    chain = &sample->chains[GPCL_ORDERED_BY_COLUMN][number];
    const uint32_t rows = header->height > 1 ? entries[last] / width + 1 : 0;
    for (uint32_t back = 0; back < GPCL_MIN(rows, GPCL_ORDERED_CHAIN); back++) {
      entries[slots] = entries[last] - back * width;
      chain->slots[chain->length++] = (uint16_t)slots++;
    }
  }
  return slots;
}

gpcl_status gpcl_ordered_take_sample(const gpcl_gpc_encoder *encoder, gpcl_ordered_sample *sample) {
  enum { MOST_SLOTS = GPCL_ORDERED_MOST_SAMPLED + GPCL_ORDERED_CHAINS * GPCL_ORDERED_CHAIN };
  gpcl_engine *engine = encoder->call->engine;
  const gpcl_points *points = &encoder->points;
  uint32_t *entries;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, MOST_SLOTS * sizeof *entries, &entries));
  *sample = (gpcl_ordered_sample){.entries = entries, .layout = points->layout};
  const uint32_t slots = list_chains(&encoder->format.header, sample, entries,
                                     list_runs(points->count, sample, entries));
  const size_t bytes = (size_t)slots * points->layout.stride;
  uint8_t *taken;
  GPCL_TRY(gpcl_bring_to_engine(encoder->call, entries, slots * sizeof *entries, GPCL_MEMORY_HOST,
                                &entries));
  GPCL_TRY(GPCL_SCRATCH(engine, bytes, &taken));
  GPCL_TRY(GPCL_LAUNCH(engine, gather, gpcl_exactly(slots), .from = points->data,
                       .entries = entries, .to = taken, .size = points->layout.stride));
  uint8_t *on_host;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, bytes, &on_host));
  sample->points = on_host;
  return gpcl_read_back(engine, on_host, taken, bytes);
}
