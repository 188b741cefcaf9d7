/* The choices that the encoder makes by looking at the points. The host makes them, from numbers
 * that are the same on every back end, so every back end writes the same frame. */
#include "codec/encode.h"
#include "codec/encode_kernels.h"
#include "context/bring.h"
#include "primitives/bounds.h"

/* Enough to sample each beam of a 128-beam lidar about 16 times. */
#define SAMPLE_POINTS 2048u
/* The points of the sample that a step is tried on, before the engine checks it on all. */
#define STEP_TEST_POINTS 64u

/* Drivers store integers and hundredths as floats, whose bits cost four times as much to code. */
static const double usual_steps[] = {1,         0.1,   0.01,   1.0 / 255,
                                     1.0 / 256, 0.001, 0.0001, 1.0 / 65535};

static gpcl_status take_sample(const gpcl_gpc_encoder *encoder, gpcl_gpc_sample *sample) {
  gpcl_engine *engine = encoder->call->engine;
  const gpcl_points *points = &encoder->points;
  const uint32_t count = GPCL_MIN(points->count, SAMPLE_POINTS);
  const size_t bytes = (size_t)count * points->layout.stride;
  uint8_t *taken, *on_host;
  GPCL_TRY(GPCL_SCRATCH(engine, bytes, &taken));
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_STAGING, bytes, &on_host));
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_take_sample, gpcl_exactly(count), .points = points->data,
                       .sample = taken, .stride = points->layout.stride,
                       .gap = points->count / count));
  *sample = (gpcl_gpc_sample){on_host, &points->layout, count};
  return gpcl_transfer(engine, GPCL_TO_HOST, on_host, taken, bytes);
}

/* Any value lies on a step that is finer than its own precision, but such a step saves nothing. */
static bool is_worth_it(const gpcl_gpc_step_candidate *candidate, const uint8_t *point) {
  const uint32_t size = candidate->element.size;
  const int64_t most =
      (int64_t)1 << ((size == 8 ? GPCL_DOUBLE_FRACTION_BITS : GPCL_FLOAT_FRACTION_BITS) - 1);
  const uint64_t bits = gpcl_load(point + candidate->element.offset, size);
  const int64_t tick = gpcl_gpc_tick(bits, size, &candidate->step);
  return !gpcl_is_finite(bits, size) || (tick < most && tick > -most);
}

static bool fits_sample(const gpcl_gpc_step_candidate *candidate, const gpcl_gpc_sample *sample) {
  for (uint32_t i = 0; i < sample->count; i += GPCL_DIVIDE_UP(sample->count, STEP_TEST_POINTS)) {
    const uint8_t *point = sample->points + (size_t)i * sample->layout->stride;
    gpcl_position position;
    if (gpcl_read_position(sample->points, sample->layout, i, &position) &&
        !(is_worth_it(candidate, point) && gpcl_gpc_lies_on_step(candidate, point)))
      return false;
  }
  return true;
}

/* A survey's coordinates are often whole centimetres, and a finer step would spend bits on nothing.
 * Only a context tree takes the coarser step, as a plain tree would lose its cones. */
static bool may_take_step(const gpcl_gpc_format *format, size_t field, double step) {
  if (gpcl_gpc_is_axis(format, field))
    return gpcl_gpc_has_context_tree(format) && step > format->steps[field];
  return format->roles[field] == GPCL_GPC_PLAIN_FIELD && format->steps[field] == 0;
}

/* Lists, for each field that has one, the coarsest usual step that fits the sample. */
static uint32_t guess_steps(const gpcl_gpc_encoder *encoder, const gpcl_gpc_sample *sample,
                            gpcl_gpc_step_candidate *candidates) {
  const gpcl_gpc_format *format = &encoder->format;
  uint32_t count = 0;
  for (uint32_t number = 0; number < format->header.field_count; number++) {
    const gpcl_field *field = &format->header.fields[number];
    gpcl_gpc_step_candidate candidate = {
        .element = gpcl_element_of(field), .count = (uint32_t)field->count, .field = number};
    candidate.element.offset = encoder->offsets[number];
    for (size_t i = 0; i < sizeof usual_steps / sizeof *usual_steps; i++) {
      if (candidate.element.kind != GPCL_REAL || !may_take_step(format, number, usual_steps[i]))
        continue;
      candidate.step = gpcl_gpc_make_step(usual_steps[i]);
      if (fits_sample(&candidate, sample)) {
        candidates[count++] = candidate;
        break;
      }
    }
  }
  return count;
}

/* `findings` gets the number of kept points, and then for each candidate GPCL_NONE if it holds. */
static gpcl_status survey_points(gpcl_call *call, const gpcl_points *points,
                                 const gpcl_gpc_step_candidate *candidates,
                                 uint32_t candidate_count, uint32_t *findings) {
  gpcl_engine *engine = call->engine;
  const uint32_t runs = GPCL_DIVIDE_UP(points->count, GPCL_GPC_SURVEY_RUN);
  uint32_t *found;
  GPCL_TRY(GPCL_FILLED_SCRATCH(engine, 1 + candidate_count, 0xFF, &found));
  GPCL_TRY(gpcl_bring_to_engine(call, candidates, candidate_count * sizeof *candidates,
                                GPCL_MEMORY_HOST, &candidates));
  GPCL_TRY(GPCL_LAUNCH(engine, gpc_survey_point, gpcl_weighted(runs, GPCL_GPC_SURVEY_RUN),
                       .points = points->data, .markers = points->markers, .candidates = candidates,
                       .findings = found, .layout = points->layout, .count = points->count,
                       .candidate_count = candidate_count));
  GPCL_TRY(gpcl_read_back(engine, findings, found, (1 + candidate_count) * sizeof *found));
  findings[0] = points->count - (GPCL_NONE - findings[0]);
  return GPCL_OK;
}

gpcl_status gpcl_gpc_count_kept(gpcl_call *call, const gpcl_points *points, uint32_t *kept) {
  return survey_points(call, points, NULL, 0, kept);
}

static gpcl_status find_gridded_fields(gpcl_gpc_encoder *encoder, const gpcl_gpc_sample *sample) {
  gpcl_gpc_step_candidate candidates[GPCL_MAX_FRAME_FIELDS];
  uint32_t findings[1 + GPCL_MAX_FRAME_FIELDS];
  const uint32_t count = guess_steps(encoder, sample, candidates);
  GPCL_TRY(survey_points(encoder->call, &encoder->points, candidates, count, findings));
  encoder->kept = findings[0];
  for (uint32_t i = 0; i < count; i++) {
    const size_t field = candidates[i].field;
    if (findings[1 + i] != GPCL_NONE)
      continue;
    encoder->format.steps[field] = gpcl_as_double(candidates[i].step.bits);
    if (!gpcl_gpc_is_axis(&encoder->format, field))
      encoder->format.roles[field] = GPCL_GPC_GRIDDED_FIELD;
  }
  return GPCL_OK;
}

/* Far from zero, floats may be further apart than the step. Their own spacing then serves as the
 * step, which loses nothing and spends no bits on precision that the input never had. */
static double find_axis_step(double step, double low, double high, uint32_t size) {
  const double nearest = low > 0 ? low : -high;
  if (nearest <= step)
    return step;
  const int fraction = size == 8 ? GPCL_DOUBLE_FRACTION_BITS : GPCL_FLOAT_FRACTION_BITS;
  const double spacing = ldexp(1, GPCL_MIN(ilogb(nearest) - fraction, ilogb(GPCL_MAX_STEP)));
  return GPCL_MAX(step, spacing);
}

static void lay_out_axis(gpcl_gpc_format *format, size_t field, const gpcl_bounds *bounds) {
  const int axis = format->roles[field];
  const uint32_t size = format->layout.size[axis];
  const uint64_t low = gpcl_real_of_key(bounds->low[axis], size);
  const uint64_t high = gpcl_real_of_key(bounds->high[axis], size);
  const double step = format->steps[field] = find_axis_step(
      format->steps[field], gpcl_real_value(low, size), gpcl_real_value(high, size), size);
  gpcl_gpc_axis *along = &format->space.axes[axis];
  along->step = gpcl_gpc_make_step(step);
  along->first = gpcl_gpc_tick(low, size, &along->step);
  format->last[axis] = gpcl_gpc_tick(high, size, &along->step);
  along->bits = GPCL_MIN(gpcl_bit_length(gpcl_gpc_tick_range(format, axis)), GPCL_GPC_AXIS_BITS);
  /* The shift makes up for a coarser step, so that nodes stay roughly cubic. A context tree's are
   * flat: splitting z a level early makes a lidar scan 1 to 2% smaller, in 5% fewer nodes. */
  const uint32_t lead = axis == 2 && gpcl_gpc_has_context_tree(format);
  along->shift = GPCL_MIN((uint32_t)ilogb(step / format->header.step) + lead,
                          GPCL_GPC_AXIS_BITS - along->bits);
}

gpcl_status gpcl_gpc_survey(gpcl_gpc_encoder *encoder) {
  gpcl_engine *engine = encoder->call->engine;
  gpcl_gpc_format *format = &encoder->format;
  gpcl_gpc_sample sample;
  gpcl_bounds bounds;
  format->block_size = GPCL_GPC_SMALLEST_BLOCK;
  if (encoder->points.count == 0)
    return GPCL_OK;
  GPCL_TRY(take_sample(encoder, &sample));
  GPCL_TRY(gpcl_find_bounds(engine, &encoder->points, &bounds));
  GPCL_TRY(find_gridded_fields(encoder, &sample));
  if (encoder->kept == 0)
    return GPCL_OK;
  for (size_t field = 0; field < format->header.field_count; field++)
    if (gpcl_gpc_is_axis(format, field))
      lay_out_axis(format, field, &bounds);
  if (!gpcl_gpc_has_context_tree(format))
    gpcl_gpc_choose_heights(format, &sample);
  gpcl_gpc_number_rests(format);
  format->header.points = encoder->kept;
  return GPCL_OK;
}
