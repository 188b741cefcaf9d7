/* The decoder of ordered frames; encode.c describes the method. If there are beams, it decodes
 * them first, then the channels that walk by beam, and puts those points in their places.
 * The other channels go straight into the points. */
#include "codec/decode.h"
#include "codec/decode_kernels.h"
#include "codec/ordered/decode_kernels.h"
#include "codec/ordered/frame.h"

/* The state that passes from one step to the next. */
typedef struct sequence_decoder {
  gpcl_engine *engine;
  const gpcl_decode_job *job;
  gpcl_ordered_decode_stream_args args; /* but for the points, and which channels */
  gpcl_extent items;
  const uint8_t *blank;
} sequence_decoder;

static gpcl_status upload_frame(gpcl_engine *engine, const gpcl_decode_job *job,
                                const uint8_t **with_margins) {
  const size_t bytes = job->format.header.bytes;
  uint8_t *copy;
  GPCL_TRY(GPCL_SCRATCH(engine, GPCL_TANS_MARGIN + bytes + GPCL_TANS_MARGIN, &copy));
  *with_margins = copy;
  GPCL_TRY(gpcl_fill(engine, copy + GPCL_TANS_MARGIN + bytes, 0, GPCL_TANS_MARGIN));
  GPCL_TRY(gpcl_fill(engine, copy, 0, GPCL_TANS_MARGIN));
  return gpcl_transfer(engine, GPCL_TO_ENGINE, copy + GPCL_TANS_MARGIN, job->frame, bytes);
}

static gpcl_status prepare(gpcl_call *call, sequence_decoder *decoder) {
  const gpcl_decode_job *job = decoder->job;
  gpcl_ordered_decode_stream_args *args = &decoder->args;
  gpcl_gpc_plan plan;
  (void)gpcl_gpc_make_plan(&job->format, &plan); /* reading the header has checked it */
  gpcl_decoder_input input;
  uint32_t *tables;
  GPCL_TRY(gpcl_gpc_upload_input(call, job, &plan, &input));
  GPCL_TRY(gpcl_tans_expand_tables(call->engine, &plan.streams, input.levels, &tables));
  *args =
      (gpcl_ordered_decode_stream_args){.channels = input.tables,
                                        .offsets = input.offsets,
                                        .tables = tables,
                                        .first_bad = input.first_bad,
                                        .view = gpcl_ordered_make_view(&job->format, &job->layout)};
  args->shape = gpcl_ordered_make_shape(call->engine, &job->format, &plan, job->layout.stride,
                                        &decoder->items);
  decoder->blank = input.blank;
  return upload_frame(call->engine, job, &args->frame);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it. */
static gpcl_status fill_gaps(const sequence_decoder *decoder, uint8_t *points) {
  const gpcl_ordered_shape *shape = &decoder->args.shape;
  if (!decoder->job->has_gaps)
    return GPCL_OK;
  return GPCL_LAUNCH(decoder->engine, gpc_blank_point, gpcl_exactly(shape->blocks.points),
                     .blank = decoder->blank, .points = points, .stride = shape->stride);
}

static gpcl_status decode_channels(const sequence_decoder *decoder, bool by_beam, uint8_t *points) {
  gpcl_ordered_decode_stream_args args = decoder->args;
  args.points = points;
  args.by_beam = by_beam;
  return gpcl_launch(decoder->engine, &gpcl_ordered_decode_stream_kernel, decoder->items, &args);
}

static gpcl_status decode_beams(const sequence_decoder *decoder, uint8_t **beams) {
  const gpcl_ordered_decode_stream_args *args = &decoder->args;
  gpcl_ordered_shape shape = args->shape;
  const gpcl_extent items = gpcl_stream_items(
      decoder->engine, &(gpcl_streams){.count = shape.blocks.count}, &shape.blocks.spacing);
  GPCL_TRY(GPCL_SCRATCH(decoder->engine, shape.blocks.points, beams));
  return GPCL_LAUNCH(decoder->engine, ordered_decode_beams, items, .frame = args->frame,
                     .offsets = args->offsets, .tables = args->tables, .beams = *beams,
                     .first_bad = args->first_bad, .shape = shape);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it. */
static gpcl_status decode_by_beam(const sequence_decoder *decoder, uint8_t *points) {
  const gpcl_ordered_shape *shape = &decoder->args.shape;
  const uint32_t count = shape->blocks.points;
  uint8_t *beams, *sorted;
  GPCL_TRY(decode_beams(decoder, &beams));
  GPCL_TRY(GPCL_SCRATCH(decoder->engine, (size_t)count * shape->stride, &sorted));
  GPCL_TRY(fill_gaps(decoder, sorted));
  GPCL_TRY(decode_channels(decoder, true, sorted));
  const gpcl_ordered_move move = {points, sorted, beams, shape->beams, count, shape->stride, false};
  return gpcl_ordered_move_points(decoder->engine, &move);
}

gpcl_status gpcl_gpc_decode_sequence(gpcl_call *call, const gpcl_decode_job *job, uint8_t *points) {
  sequence_decoder decoder = {.engine = call->engine, .job = job};
  GPCL_TRY(prepare(call, &decoder));
  GPCL_TRY(job->format.ordered.beams > 1 ? decode_by_beam(&decoder, points)
                                         : fill_gaps(&decoder, points));
  GPCL_TRY(decode_channels(&decoder, false, points));
  return GPCL_LAUNCH(call->engine, ordered_count_decoded, gpcl_exactly(1),
                     .first_bad = decoder.args.first_bad, .decoded = call->summary.data,
                     .count = (uint32_t)job->format.header.points);
}
