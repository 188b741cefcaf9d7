/* The encoder of ordered frames, which docs/gpc-ordered.md defines, along with the terms used here.
 *
 * 1. From a sample (sample.c), find the beams (beams.c) and choose predictions (predictions.c).
 * 2. If there are beams, make a copy of the points that is sorted by beam.
 * 3. Cut each channel into blocks. One thread predicts each point of a block from those before it
 *    (ray.h, numbers.h, colors.h), and turns the errors into tokens.
 * 4. Code the tokens as tANS streams, with tables that the whole frame shares (entropy/tans.h).
 *
 * codec/encode.c then writes the frame, as it does a tree's. */
#include "codec/ordered/encode_kernels.h"
#include "codec/ordered/frame.h"
#include "codec/ordered/sample.h"
#include "context/bring.h"
#include "primitives/bounds.h"
#include "primitives/chunk_cpu.h"

/* A coordinate as the decoder will give it. */
static double as_decoded(const gpcl_gpc_format *format, size_t field, uint64_t key) {
  const uint32_t size = format->layout.size[format->roles[field]];
  const bool has_rays = format->ordered.sensor != GPCL_ORDERED_NO_SENSOR;
  uint64_t bits = gpcl_real_of_key(key, size);
  if (format->header.step > 0 && (has_rays || format->steps[field] > 0)) {
    const gpcl_gpc_step step = gpcl_gpc_make_step(format->header.step);
    bits = gpcl_gpc_value(gpcl_gpc_tick(bits, size, &step), size, &step);
  }
  return gpcl_real_value(bits, size);
}

GPCL_RULE void count_in_chunks(const gpcl_points *points, uint32_t *finite) {
  gpcl_chunk chunk;
  uint32_t count = 0;
  for (chunk.first = 0; chunk.first < points->count; chunk.first += GPCL_CHUNK_POINTS) {
    chunk.count = GPCL_MIN(points->count - chunk.first, GPCL_CHUNK_POINTS);
    gpcl_read_chunk(points, &chunk);
    for (size_t i = 0; i < gpcl_whole_vectors(chunk.count); i++)
      count += gpcl_kept_mask(&chunk, i) & 1;
  }
  *finite = count;
}
GPCL_DEFINE_VECTORIZED(count_finite_floats, (const gpcl_points *points, uint32_t *finite),
                       (points, finite), count_in_chunks(points, finite))

static gpcl_status count_finite(const gpcl_gpc_encoder *encoder, uint32_t *finite) {
  const gpcl_points *points = &encoder->points;
  if (!gpcl_runs_tuned(encoder->call->engine, GPCL_BACKEND_CPU) ||
      gpcl_has_doubles(&points->layout))
    return gpcl_gpc_count_kept(encoder->call, points, finite);
  count_finite_floats(points, finite);
  return GPCL_OK;
}

/* Sets the header's count of points that are not finite, and the bounds of the others. */
static gpcl_status measure_points(gpcl_gpc_encoder *encoder) {
  gpcl_gpc_format *format = &encoder->format;
  gpcl_frame_header *header = &format->header;
  gpcl_bounds bounds;
  uint32_t finite;
  GPCL_TRY(count_finite(encoder, &finite));
  GPCL_TRY(gpcl_find_bounds(encoder->call->engine, &encoder->points, &bounds));
  header->non_finite = header->points - finite;
  for (size_t field = 0; finite > 0 && field < header->field_count; field++) {
    if (!gpcl_gpc_is_axis(format, field))
      continue;
    const int axis = format->roles[field];
    header->min[axis] = as_decoded(format, field, bounds.low[axis]);
    header->max[axis] = as_decoded(format, field, bounds.high[axis]);
  }
  return GPCL_OK;
}

/* In engine memory; both are NULL if the cloud has no beams. */
typedef struct beam_arrays {
  uint8_t *beams;  /* of each point */
  uint8_t *sorted; /* the points */
} beam_arrays;

static gpcl_status sort_by_beam(gpcl_gpc_encoder *encoder, const gpcl_ordered_beams *found,
                                beam_arrays *arrays) {
  gpcl_engine *engine = encoder->call->engine;
  const gpcl_points *points = &encoder->points;
  const uint8_t *beam_of_clue;
  GPCL_TRY(gpcl_bring_to_engine(encoder->call, found->of_clue, sizeof found->of_clue,
                                GPCL_MEMORY_HOST, &beam_of_clue));
  GPCL_TRY(GPCL_SCRATCH(engine, points->count, &arrays->beams));
  GPCL_TRY(GPCL_SCRATCH(engine, (size_t)points->count * points->layout.stride, &arrays->sorted));
  GPCL_TRY(GPCL_LAUNCH(engine, ordered_find_beam, gpcl_exactly(points->count),
                       .points = points->data, .beam_of_clue = beam_of_clue, .beams = arrays->beams,
                       .clue = found->clue, .layout = points->layout));
  const gpcl_ordered_move move = {
      (uint8_t *)points->data, arrays->sorted,        arrays->beams, found->count,
      points->count,           points->layout.stride, true};
  return gpcl_ordered_move_points(engine, &move);
}

static gpcl_status choose_models(gpcl_gpc_encoder *encoder, beam_arrays *arrays) {
  gpcl_ordered_sample sample;
  gpcl_ordered_beams *beams;
  GPCL_TRY(gpcl_take(encoder->call->engine, GPCL_POOL_STAGING, sizeof *beams, &beams));
  GPCL_TRY(gpcl_ordered_take_sample(encoder, &sample));
  GPCL_TRY(gpcl_ordered_find_beams(encoder, &sample, beams));
  encoder->format.ordered.beams = beams->count;
  /* A GPU sorts while the host chooses. */
  if (beams->count > 1)
    GPCL_TRY(sort_by_beam(encoder, beams, arrays));
  gpcl_ordered_choose_predictions(encoder, &sample);
  return GPCL_OK;
}

static gpcl_status make_tokens(gpcl_gpc_encoder *encoder, const beam_arrays *arrays,
                               gpcl_gpc_plan *plan, gpcl_tans_plain **plain) {
  gpcl_engine *engine = encoder->call->engine;
  const gpcl_gpc_format *format = &encoder->format;
  const gpcl_points *points = &encoder->points;
  gpcl_streams *streams = &plan->streams;
  gpcl_ordered_channel *channels;
  const size_t bytes = plan->channels * sizeof *channels;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, bytes, &channels));
  const uint64_t tokens =
      gpcl_ordered_list_channels(format, plan, encoder->offsets, &points->layout, channels);
  GPCL_TRY(gpcl_bring_to_engine(encoder->call, channels, bytes, GPCL_MEMORY_HOST, &channels));
  GPCL_TRY(GPCL_SCRATCH(engine, tokens, &streams->tokens));
  GPCL_TRY(GPCL_SCRATCH(engine, streams->count, &streams->ranges));
  GPCL_TRY(GPCL_SCRATCH(engine, streams->count, plain));
  gpcl_extent items;
  const gpcl_ordered_shape shape =
      gpcl_ordered_make_shape(engine, format, plan, points->layout.stride, &items);
  return GPCL_LAUNCH(engine, ordered_model_stream, items, .channels = channels,
                     .points = points->data, .sorted = arrays->sorted, .beams = arrays->beams,
                     .tokens = streams->tokens, .ranges = streams->ranges, .plain = *plain,
                     .view = gpcl_ordered_make_view(format, &points->layout), .shape = shape);
}

gpcl_status gpcl_gpc_code_sequence(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded) {
  gpcl_gpc_format *format = &encoder->format;
  format->header.points = encoder->kept = encoder->points.count;
  format->block_size = GPCL_ORDERED_BLOCK;
  format->ordered = (gpcl_ordered_settings){.beams = 1};
  if (encoder->kept == 0)
    return GPCL_OK;
  beam_arrays arrays = {0};
  gpcl_tans_plain *plain;
  const uint16_t *frequencies;
  GPCL_TRY(choose_models(encoder, &arrays));
  GPCL_TRY(measure_points(encoder));
  GPCL_TRY(gpcl_gpc_plan_frame(encoder, &coded->plan));
  GPCL_TRY(make_tokens(encoder, &arrays, &coded->plan, &plain));
  GPCL_TRY(gpcl_tans_code_streams(encoder->call->engine, &coded->plan.streams, plain, &frequencies,
                                  &coded->sizes));
  coded->tables = frequencies;
  return GPCL_OK;
}
