/* Putting the points in the tree's order, and dropping repeats. */
#include "codec/encode.h"

#define KEY_BITS 32u

typedef struct sorting {
  gpcl_gpc_encoder *encoder;
  gpcl_pairs pairs;
  bool started;
} sorting;

/* Stable, a word at a time from the lowest. */
static gpcl_status sort_by(sorting *job, uint32_t rest, uint32_t bits) {
  const gpcl_gpc_encoder *encoder = job->encoder;
  gpcl_engine *engine = encoder->call->engine;
  gpcl_pairs *pairs = &job->pairs;
  for (uint32_t shift = 0; shift < bits; shift += KEY_BITS) {
    GPCL_TRY(GPCL_LAUNCH(engine, gpc_make_key, gpcl_exactly(pairs->count), .cells = encoder->cells,
                         .rests = encoder->rests, .order = job->started ? pairs->values : NULL,
                         .keys = pairs->keys, .values = pairs->values,
                         .space = encoder->format.space, .rest = rest, .shift = shift));
    GPCL_TRY(engine->table->sort(engine, pairs, GPCL_MIN(bits - shift, KEY_BITS)));
    job->started = true;
  }
  return GPCL_OK;
}

static uint32_t count_morton_bits(const gpcl_gpc_space *space) {
  uint64_t last_cell = 0;
  for (int axis = 0; axis < 3; axis++)
    last_cell |= gpcl_gpc_on_axis(gpcl_low_mask(space->axes[axis].bits), axis);
  return gpcl_bit_length(gpcl_gpc_morton_code(space, last_cell) | 1);
}

gpcl_status gpcl_gpc_sort(gpcl_gpc_encoder *encoder) {
  const gpcl_gpc_format *format = &encoder->format;
  const gpcl_gpc_space *space = &format->space;
  sorting job = {.encoder = encoder};
  GPCL_TRY(gpcl_make_pairs(encoder->call->engine, encoder->points.count, &job.pairs));
  /* Points of one cell may differ in their rests. To be merged, equal ones must meet. */
  for (int axis = 0; format->header.merged && axis < 3; axis++) {
    const bool is_miss = axis == 2 && space->heights == GPCL_GPC_RINGS;
    const uint64_t range = gpcl_gpc_span(format, axis) >> (is_miss ? 0 : space->axes[axis].bits);
    GPCL_TRY(sort_by(&job, space->axes[axis].rest, gpcl_bit_length(range)));
  }
  const bool leaves_out = encoder->kept < encoder->points.count;
  GPCL_TRY(sort_by(&job, GPCL_NONE, count_morton_bits(space) + leaves_out));
  encoder->order = job.pairs.values;
  return GPCL_OK;
}

gpcl_status gpcl_gpc_merge(gpcl_gpc_encoder *encoder) {
  gpcl_engine *engine = encoder->call->engine;
  uint32_t *distinct = &encoder->call->tally->kept, count = encoder->kept;
  gpcl_compaction list = {.entry_count = distinct, .count = count, .mask = 1};
  uint8_t *markers;
  GPCL_TRY(GPCL_SCRATCH(engine, count, &markers));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &list.entries));
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_mark_distinct, gpcl_exactly(count), .cells = encoder->cells,
                       .rests = encoder->rests, .order = encoder->order, .markers = markers,
                       .rest_count = encoder->format.space.rests));
  list.markers = markers;
  GPCL_TRY(engine->table->compact(engine, &list));
  GPCL_TRY(GPCL_LAUNCH(engine, look_up, ((gpcl_extent){count, distinct}), .table = encoder->order,
                       .keys = list.entries, .values = list.entries));
  GPCL_TRY(gpcl_read_back(engine, &count, distinct, sizeof count));
  encoder->order = list.entries;
  encoder->format.header.points = count;
  return GPCL_OK;
}
