/* Putting the points in the tree's order, and dropping repeats. */
#include "codec/encode.h"
#include "codec/encode_kernels.h"
#include "primitives/compact.h"
#include "primitives/gather_kernels.h"
#include "primitives/sort.h"

/* The fields of the sort key, from the least significant. */
enum { REST_OF_X, MORTON_CODE = REST_OF_X + 3, KEY_FIELDS };

static gpcl_status write_keys(gpcl_engine *engine, const void *source, gpcl_key_word word,
                              const gpcl_pairs *pairs) {
  const gpcl_gpc_encoder *encoder = source;
  const gpcl_gpc_space *space = &encoder->format.space;
  return GPCL_LAUNCH(engine, gpc_make_key, gpcl_exactly(pairs->count), .cells = encoder->cells,
                     .rests = encoder->rests, .order = word.order, .keys = pairs->keys,
                     .values = pairs->values, .space = *space,
                     .rest = word.field == MORTON_CODE ? GPCL_NONE : space->axes[word.field].rest,
                     .shift = word.shift);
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
  gpcl_wide_key key = {.write = write_keys, .source = encoder, .fields = KEY_FIELDS};
  /* Points of one cell may differ in their rests. To be merged, equal ones must meet. */
  for (int axis = 0; format->header.merged && axis < 3; axis++) {
    const bool is_ring_error = axis == 2 && space->heights == GPCL_GPC_RINGS;
    const uint64_t range =
        gpcl_gpc_tick_range(format, axis) >> (is_ring_error ? 0 : space->axes[axis].bits);
    key.bits[REST_OF_X + axis] = gpcl_bit_length(range);
  }
  const bool drops_points = encoder->kept < encoder->points.count;
  key.bits[MORTON_CODE] = count_morton_bits(space) + drops_points;
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(encoder->call->engine, encoder->points.count, &pairs));
  GPCL_TRY(gpcl_sort_by_key(encoder->call->engine, &key, NULL, &pairs));
  encoder->order = pairs.values;
  return GPCL_OK;
}

gpcl_status gpcl_gpc_merge(gpcl_gpc_encoder *encoder) {
  gpcl_engine *engine = encoder->call->engine;
  uint32_t *distinct, count = encoder->kept;
  GPCL_TRY(GPCL_SCRATCH(engine, 1, &distinct));
  gpcl_compaction list = {.entry_count = distinct, .count = count, .mask = 1};
  uint8_t *markers;
  GPCL_TRY(GPCL_SCRATCH(engine, count, &markers));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &list.entries));
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_mark_distinct, gpcl_exactly(count), .cells = encoder->cells,
                       .rests = encoder->rests, .order = encoder->order, .markers = markers,
                       .rest_count = encoder->format.space.rests));
  list.markers = markers;
  GPCL_TRY(gpcl_compact_markers(engine, &list));
  GPCL_TRY(GPCL_LAUNCH(engine, look_up, gpcl_up_to(count, distinct), .table = encoder->order,
                       .keys = list.entries, .values = list.entries));
  GPCL_TRY(gpcl_read_back(engine, &count, distinct, sizeof count));
  encoder->order = list.entries;
  encoder->format.header.points = count;
  return GPCL_OK;
}
