/* Chooses how each channel is predicted, by running every choice on the sample's chains. */
#include "codec/ordered/colors.h"
#include "codec/ordered/frame.h"
#include "codec/ordered/numbers.h"
#include "codec/ordered/sample.h"

/* A prediction needs this many points of a chain before its errors count. */
#define WARM_UP 2u

/* Steps of which drivers' reals are exact multiples, from the coarsest. A float's value, such as
 * 0.002f, stands for a product that the driver computed in floats. */
static const double usual_steps[] = {1,      0.1,         0.1f,       0.01,       0.01f,
                                     0.004f, 1.0 / 255,   1.0 / 256,  0.002f,     0.001,
                                     0.001f, 1.0 / 1024,  1.0 / 2048, 1.0 / 4096, M_PI / 18000,
                                     0.0001, 1.0 / 65535, 1.0 / 65536};

/* An estimate of the bits that some values take. */
typedef struct tally {
  uint32_t bits;
  uint32_t values;
} tally;

static float mean_bits(tally cost) {
  return cost.values > 0 ? (float)cost.bits / (float)cost.values : INFINITY;
}

static const uint8_t *point_of(const gpcl_ordered_sample *sample, const gpcl_ordered_chain *chain,
                               uint32_t i) {
  return gpcl_ordered_sampled(sample, chain->slots[chain->length - 1 - i]);
}

/* Any value lies on a step that is finer than its own precision, but such a step saves nothing. */
static bool lies_on_step(const gpcl_ordered_channel *channel, uint64_t bits) {
  const uint32_t size = channel->element.size;
  const uint64_t most = (uint64_t)1
                        << ((size == 8 ? GPCL_DOUBLE_FRACTION_BITS : GPCL_FLOAT_FRACTION_BITS) - 1);
  uint64_t tick;
  return !gpcl_is_finite(bits, size) ||
         (gpcl_ordered_to_integer(channel, bits, &tick) && tick + most < 2 * most);
}

/* A few misses do no harm, since they become literals. */
static bool fits_step(const gpcl_ordered_sample *sample, const gpcl_ordered_channel *channel) {
  uint32_t misses = 0;
  for (uint32_t number = 0; number < GPCL_ORDERED_CHAINS; number++) {
    const gpcl_ordered_chain *chain = &sample->chains[GPCL_ORDERED_AS_GIVEN][number];
    for (uint32_t i = 0; i < chain->length; i++)
      misses +=
          !lies_on_step(channel, gpcl_load(point_of(sample, chain, i) + channel->element.offset,
                                           channel->element.size));
    if (misses > GPCL_ORDERED_CHAIN / 2)
      return false;
  }
  return true;
}

static gpcl_ordered_channel describe(const gpcl_gpc_encoder *encoder, size_t field) {
  gpcl_ordered_channel channel = gpcl_ordered_describe(&encoder->format, field);
  channel.element.offset = encoder->offsets[field];
  return channel;
}

/* For a real that must be exact: the coarsest usual step that fits it, if there is one. */
static void find_step(gpcl_gpc_encoder *encoder, const gpcl_ordered_sample *sample, size_t field) {
  gpcl_gpc_format *format = &encoder->format;
  gpcl_ordered_channel channel = describe(encoder, field);
  if (channel.element.coding != GPCL_GPC_REAL_BITS)
    return;
  channel.element.coding = GPCL_GPC_REAL_TICKS;
  for (size_t i = 0; i < sizeof usual_steps / sizeof *usual_steps; i++) {
    channel.element.step = gpcl_gpc_make_step(usual_steps[i]);
    if (!fits_step(sample, &channel))
      continue;
    format->steps[field] = usual_steps[i];
    if (!gpcl_gpc_is_axis(format, field))
      format->roles[field] = GPCL_GPC_GRIDDED_FIELD;
    return;
  }
}

/* `costs` has a tally for each predictor. */
static void try_numbers(const gpcl_ordered_sample *sample, const gpcl_ordered_chain *chain,
                        const gpcl_ordered_channel *channel, tally *costs) {
  gpcl_ordered_track tracks[GPCL_ORDERED_PREDICTORS] = {{0}};
  for (uint32_t i = 0; i < chain->length; i++) {
    const uint8_t *element = point_of(sample, chain, i) + channel->element.offset;
    uint64_t whole;
    if (!gpcl_ordered_to_integer(channel, gpcl_load(element, channel->element.size), &whole))
      continue;
    GPCL_UNROLL
    for (uint32_t predictor = 0; predictor < GPCL_ORDERED_PREDICTORS; predictor++) {
      const uint64_t error = gpcl_ordered_error(&tracks[predictor], channel->element.size, whole);
      gpcl_ordered_learn(&tracks[predictor], predictor, channel->element.size, error);
      costs[predictor].bits += i >= WARM_UP ? gpcl_bit_length(gpcl_zigzag((int64_t)error)) : 0;
      costs[predictor].values += i >= WARM_UP;
    }
  }
}

static void try_colors(const gpcl_ordered_sample *sample, const gpcl_ordered_chain *chain,
                       const gpcl_gpc_channel *element, tally *cost) {
  uint32_t before = 0;
  for (uint32_t i = 0; i < chain->length; i++) {
    const uint32_t color = gpcl_load_word(point_of(sample, chain, i) + element->offset);
    for (uint32_t component = 0; i >= WARM_UP && component < 4; component++)
      cost->bits += gpcl_bit_length(gpcl_ordered_color_number(color, before, component));
    before = color;
    cost->values += i >= WARM_UP;
  }
}

/* Sets the field's walk and predictor, and returns the bits that an element then takes. */
static float choose_prediction(gpcl_gpc_encoder *encoder, const gpcl_ordered_sample *sample,
                               size_t field) {
  /* A walk by column reads memory slowly, so it must be clearly better. */
  static const float handicaps[GPCL_ORDERED_WALKS] = {[GPCL_ORDERED_BY_COLUMN] = 1};
  gpcl_ordered_settings *settings = &encoder->format.ordered;
  const gpcl_ordered_channel channel = describe(encoder, field);
  float least = INFINITY;
  for (uint32_t walk = 0; walk < GPCL_ORDERED_WALKS; walk++) {
    tally costs[GPCL_ORDERED_PREDICTORS] = {{0}};
    for (uint32_t number = 0; number < GPCL_ORDERED_CHAINS; number++) {
      if (channel.kind == GPCL_ORDERED_COLORS)
        try_colors(sample, &sample->chains[walk][number], &channel.element, costs);
      else
        try_numbers(sample, &sample->chains[walk][number], &channel, costs);
    }
    for (uint32_t predictor = 0; predictor < GPCL_ORDERED_PREDICTORS; predictor++) {
      const float bits = mean_bits(costs[predictor]) + handicaps[walk];
      if (bits >= least)
        continue;
      least = bits;
      settings->walks[field] = (uint8_t)walk;
      settings->predictors[field] = (uint8_t)predictor;
    }
  }
  return least;
}

/* Far from zero, floats lie further apart than the step. Their bits are then the cheaper. */
static float choose_for_axis(gpcl_gpc_encoder *encoder, const gpcl_ordered_sample *sample,
                             size_t field) {
  double *step = &encoder->format.steps[field];
  const double given = *step;
  if (given == 0)
    return choose_prediction(encoder, sample, field);
  *step = 0;
  const float as_bits = choose_prediction(encoder, sample, field);
  *step = given;
  const float as_ticks = choose_prediction(encoder, sample, field);
  if (as_ticks <= as_bits)
    return as_ticks;
  *step = 0;
  return choose_prediction(encoder, sample, field);
}

static void try_rays(const gpcl_ordered_sample *sample, const gpcl_ordered_chain *chain,
                     const gpcl_ordered_view *view, tally *cost) {
  gpcl_ordered_ray ray = {0};
  for (uint32_t i = 0; i < chain->length; i++) {
    const bool counts = ray.seen >= (int32_t)WARM_UP;
    const uint8_t *point = point_of(sample, chain, i);
    int32_t xyz[3];
    gpcl_position position;
    const uint32_t mark = gpcl_ordered_locate(view, point, xyz);
    if (mark == GPCL_TANS_NO_MARK) {
      const gpcl_ordered_spot errors = gpcl_ordered_find_errors(&ray, view->sensor, xyz);
      cost->bits += counts * (gpcl_bit_length(gpcl_zigzag(errors.depth)) +
                              gpcl_bit_length(gpcl_zigzag(errors.side)) +
                              gpcl_bit_length(gpcl_zigzag(errors.height)));
      cost->values += counts;
      continue;
    }
    gpcl_ordered_skip(&ray);
    if (!gpcl_read_position(point, &view->layout, 0, &position))
      continue;
    /* As among numbers, zeros are free, and count. */
    cost->bits += mark == GPCL_TANS_ZERO ? 0 : 8 * (view->size[0] + view->size[1] + view->size[2]);
    cost->values += i >= WARM_UP;
  }
}

/* False if the viewpoint is too far from zero for its ticks to be counted. */
static bool place_sensor(gpcl_gpc_format *format) {
  const gpcl_gpc_step step = gpcl_gpc_make_step(format->header.step);
  for (int axis = 0; axis < 3; axis++) {
    const int64_t tick = gpcl_gpc_tick(gpcl_double_bits(format->header.viewpoint[axis]), 8, &step);
    if (tick > GPCL_ORDERED_FARTHEST_ORIGIN || tick < -GPCL_ORDERED_FARTHEST_ORIGIN)
      return false;
    format->ordered.origin[axis] = tick;
  }
  return true;
}

static float mean_ray_bits(const gpcl_gpc_format *format, const gpcl_ordered_sample *sample,
                           uint32_t sensor, uint32_t walk) {
  gpcl_ordered_view view = gpcl_ordered_make_view(format, &sample->layout);
  view.sensor = sensor;
  tally cost = {0};
  for (uint32_t number = 0; number < GPCL_ORDERED_CHAINS; number++)
    try_rays(sample, &sample->chains[walk][number], &view, &cost);
  return mean_bits(cost);
}

/* `as_numbers` is what a position takes with no sensor. */
static uint32_t choose_sensor(const gpcl_gpc_format *format, const gpcl_ordered_sample *sample,
                              float as_numbers) {
  const uint32_t walk = format->ordered.beams > 1 ? GPCL_ORDERED_BY_BEAM : GPCL_ORDERED_AS_GIVEN;
  const float lidar = mean_ray_bits(format, sample, GPCL_ORDERED_LIDAR, walk);
  const float camera = mean_ray_bits(format, sample, GPCL_ORDERED_CAMERA, GPCL_ORDERED_AS_GIVEN);
  /* A chain is too short for a ray to settle, so a whole block costs less than this says. */
  const float unsettled_bits = 2;
  if (as_numbers + unsettled_bits <= GPCL_MIN(lidar, camera))
    return GPCL_ORDERED_NO_SENSOR;
  return lidar <= camera ? GPCL_ORDERED_LIDAR : GPCL_ORDERED_CAMERA;
}

void gpcl_ordered_choose_predictions(gpcl_gpc_encoder *encoder, gpcl_ordered_sample *sample) {
  gpcl_gpc_format *format = &encoder->format;
  gpcl_ordered_settings *settings = &format->ordered;
  float axes = 0;
  for (size_t field = 0; field < format->header.field_count; field++) {
    find_step(encoder, sample, field);
    if (gpcl_gpc_is_axis(format, field))
      axes += choose_for_axis(encoder, sample, field);
  }
  if (format->header.step > 0 && place_sensor(format))
    settings->sensor = choose_sensor(format, sample, axes);
  if (settings->sensor == GPCL_ORDERED_CAMERA) {
    /* The columns of a narrow image can pass for beams. */
    settings->beams = 1;
    memset(settings->walks, GPCL_ORDERED_AS_GIVEN, sizeof settings->walks);
    memset(sample->chains[GPCL_ORDERED_BY_BEAM], 0, sizeof *sample->chains);
  }
  for (size_t field = 0; field < format->header.field_count; field++)
    if (!gpcl_gpc_is_axis(format, field))
      choose_prediction(encoder, sample, field);
}
