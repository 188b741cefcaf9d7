/* Finds the beams of a cloud that was written firing by firing.
 *
 * Three kinds of clue are tried on the sample: a fixed period, each small integer field, and the
 * elevation. The best is the one that puts each point at the least angle from the one before it on
 * its beam. */
#include "codec/ordered/sample.h"

/* Scores are in bits for each point. Beams must gain this much, since they take time. */
#define LEAST_GAIN 1.0f
/* A beam is expected to keep its elevation, so a change in that weighs more. */
#define UPWARD_WEIGHT 4.0f
/* About what it costs to store a beam that is not the usual successor of the last. */
#define SURPRISE_BITS 4.0f
/* One in this many points is tried against every period. It is prime, so as to meet every beam. */
#define PERIOD_PROBE_GAP 61u

#define UNSEEN UINT16_MAX

typedef struct beam_study {
  const gpcl_ordered_sample *sample;
  uint32_t count;                           /* of the slots in runs */
  float xyz[3][GPCL_ORDERED_MOST_SAMPLED];  /* directions; zeros if not valid */
  bool is_valid[GPCL_ORDERED_MOST_SAMPLED]; /* finite, and not at the sensor */
  uint16_t clues[GPCL_ORDERED_MOST_SAMPLED];
  gpcl_ordered_beams candidate;
  float best_score;
} beam_study;

static void read_directions(beam_study *study, const double *sensor) {
  const gpcl_layout *layout = &study->sample->layout;
  for (uint32_t slot = 0; slot < study->count; slot++) {
    gpcl_position position;
    gpcl_read_position(study->sample->points, layout, slot, &position);
    double xyz[3], squared = 0;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      xyz[axis] = gpcl_real_value(position.bits[axis], layout->size[axis]) - sensor[axis];
      squared += xyz[axis] * xyz[axis];
    }
    const bool is_valid = study->is_valid[slot] = squared > 0 && squared < INFINITY;
    const double scale = 1 / sqrt(squared);
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      study->xyz[axis][slot] =
          is_valid ? (float)(xyz[axis] * scale) * (axis == 2 ? UPWARD_WEIGHT : 1) : 0;
  }
}

/* The bits of a float rise by 2^23 with each doubling, so they serve as a logarithm. That of the
 * squared angle is about what the two uncertain coordinates of a point cost. */
#define LOG_SHIFT 16
#define LOG_UNIT (1 << (GPCL_FLOAT_FRACTION_BITS - LOG_SHIFT))

static inline uint32_t log_angle(const beam_study *study, size_t from, size_t to) {
  const float least = 1e-6f; /* a milliradian, squared; nearer is no better */
  const float x = study->xyz[0][to] - study->xyz[0][from];
  const float y = study->xyz[1][to] - study->xyz[1][from];
  const float z = study->xyz[2][to] - study->xyz[2][from];
  return gpcl_float_bits(x * x + y * y + z * z + least) % GPCL_FLOAT_SIGN >> LOG_SHIFT;
}

static uint32_t find_period(const beam_study *study) {
  enum { MOST = GPCL_ORDERED_MOST_BEAMS };
  const uint32_t length = study->sample->run_length, longest = GPCL_MIN(length / 4, MOST);
  uint32_t sums[MOST] = {0}; /* from the longest period down */
  for (size_t slot = 0; slot < study->count; slot += PERIOD_PROBE_GAP)
    if (study->is_valid[slot] && slot % length >= longest)
      for (size_t i = 0; i < longest; i++)
        sums[i] += log_angle(study, slot - longest + i, slot);
  uint32_t best = 1;
  for (uint32_t period = 2; period <= longest; period++)
    if (sums[longest - period] < sums[longest - best])
      best = period;
  return best;
}

static void read_clues(beam_study *study) {
  const gpcl_ordered_sample *sample = study->sample;
  const gpcl_ordered_clue clue = study->candidate.clue;
  for (uint32_t slot = 0; slot < study->count; slot++)
    study->clues[slot] = (uint16_t)gpcl_ordered_find_clue(
        &clue, &sample->layout, gpcl_ordered_sampled(sample, slot), sample->entries[slot]);
}

/* Adjacent clues that were seen are one beam, and any other clue goes to the nearest beam. False
 * if there are too many. */
static bool group_elevations(beam_study *study) {
  uint8_t *of_clue = study->candidate.of_clue;
  bool seen[GPCL_ORDERED_CLUES] = {0};
  for (uint32_t slot = 0; slot < study->count; slot++)
    seen[study->clues[slot]] = true;
  uint32_t beam = 0, filled = 0, last = GPCL_NONE;
  for (uint32_t clue = 0; clue < GPCL_ORDERED_CLUES; clue++) {
    if (!seen[clue])
      continue;
    if (last != GPCL_NONE && clue > last + 1) {
      const uint32_t middle = (last + clue) / 2 + 1;
      memset(of_clue + filled, (int)beam, middle - filled);
      filled = middle;
      if (++beam == GPCL_ORDERED_MOST_BEAMS)
        return false;
    }
    last = clue;
  }
  memset(of_clue + filled, (int)beam, GPCL_ORDERED_CLUES - filled);
  return true;
}

/* The mean cost of a valid point, if each follows the last on its beam. */
static float score_candidate(const beam_study *study) {
  const uint32_t length = study->sample->run_length;
  uint8_t successor[GPCL_ORDERED_MOST_BEAMS] = {0};
  uint32_t sum = 0, scored = 0, surprises = 0;
  for (uint32_t first = 0; first < study->count; first += length) {
    uint16_t latest[GPCL_ORDERED_MOST_BEAMS];
    uint8_t before = 0;
    for (size_t beam = 0; beam < GPCL_ORDERED_MOST_BEAMS; beam++)
      latest[beam] = (uint16_t)first;
    for (uint32_t slot = first; slot < first + length; slot++) {
      const uint8_t beam = study->candidate.of_clue[study->clues[slot]];
      const bool counts = slot >= first + length / 2; /* by then most beams have been seen */
      surprises += counts && successor[before] != beam;
      successor[before] = beam;
      before = beam;
      if (!study->is_valid[slot])
        continue;
      if (counts) {
        sum += log_angle(study, latest[beam], slot);
        scored++;
      }
      latest[beam] = (uint16_t)slot;
    }
  }
  return ((float)sum / LOG_UNIT + SURPRISE_BITS * (float)surprises) / (float)GPCL_MAX(scored, 1u);
}

static void try_clue(beam_study *study, gpcl_ordered_clue clue, gpcl_ordered_beams *best) {
  study->candidate.clue = clue;
  read_clues(study);
  if (clue.source == GPCL_ORDERED_FROM_ELEVATION && !group_elevations(study))
    return;
  const float score = score_candidate(study);
  if (score >= study->best_score)
    return;
  study->best_score = score;
  *best = study->candidate;
}

static bool may_name_beams(const gpcl_gpc_encoder *encoder, const beam_study *study, size_t field) {
  const gpcl_element element = gpcl_element_of(&encoder->format.header.fields[field]);
  if (element.kind == GPCL_REAL || encoder->format.header.fields[field].count > 1)
    return false;
  for (size_t slot = 0; slot < study->count; slot += PERIOD_PROBE_GAP)
    if (gpcl_load(gpcl_ordered_sampled(study->sample, slot) + encoder->offsets[field],
                  element.size) >= GPCL_ORDERED_MOST_BEAMS)
      return false;
  return true;
}

static void try_clues(const gpcl_gpc_encoder *encoder, beam_study *study,
                      gpcl_ordered_beams *best) {
  const gpcl_frame_header *header = &encoder->format.header;
  for (uint32_t clue = 0; clue < GPCL_ORDERED_CLUES; clue++)
    study->candidate.of_clue[clue] = (uint8_t)clue;
  try_clue(study, (gpcl_ordered_clue){.source = GPCL_ORDERED_FROM_PERIOD, .period = 1}, best);
  study->best_score -= LEAST_GAIN;
  const uint32_t period = find_period(study);
  if (period > 1)
    try_clue(study, (gpcl_ordered_clue){.source = GPCL_ORDERED_FROM_PERIOD, .period = period},
             best);
  for (size_t field = 0; field < header->field_count; field++)
    if (may_name_beams(encoder, study, field))
      try_clue(
          study,
          (gpcl_ordered_clue){.source = GPCL_ORDERED_FROM_FIELD, .offset = encoder->offsets[field]},
          best);
  gpcl_ordered_clue elevation = {.source = GPCL_ORDERED_FROM_ELEVATION};
  for (int axis = 0; axis < 3; axis++)
    elevation.origin[axis] = (float)header->viewpoint[axis];
  if (!gpcl_has_doubles(&study->sample->layout))
    try_clue(study, elevation, best);
}

/* Puts each beam after the one that it first followed. A beam not sampled joins the first. */
static void number_in_firing_order(const beam_study *study, gpcl_ordered_beams *beams) {
  uint16_t next[GPCL_ORDERED_MOST_BEAMS];
  uint8_t number[GPCL_ORDERED_MOST_BEAMS] = {0};
  memset(next, 0xFF, sizeof next);
  const uint8_t first = beams->of_clue[study->clues[0]];
  next[first] = first;
  for (uint32_t slot = 1; slot < study->count; slot++) {
    const uint8_t before = beams->of_clue[study->clues[slot - 1]];
    const uint8_t beam = beams->of_clue[study->clues[slot]];
    if (next[beam] == UNSEEN) {
      next[beam] = next[before];
      next[before] = beam;
    }
  }
  beams->count = 1;
  for (uint32_t beam = next[first]; beam != first; beam = next[beam])
    number[beam] = (uint8_t)beams->count++;
  for (uint32_t clue = 0; clue < GPCL_ORDERED_CLUES; clue++)
    beams->of_clue[clue] = number[beams->of_clue[clue]];
}

static void list_chains(const beam_study *study, const gpcl_ordered_beams *beams,
                        gpcl_ordered_sample *sample) {
  for (uint32_t number = 0; number < GPCL_ORDERED_CHAINS; number++) {
    const uint32_t last = sample->chains[GPCL_ORDERED_AS_GIVEN][number].slots[0];
    const uint8_t beam = beams->of_clue[study->clues[last]];
    gpcl_ordered_chain *chain = &sample->chains[GPCL_ORDERED_BY_BEAM][number];
    const uint32_t earlier = last % sample->run_length;
    for (uint32_t back = 0; back <= earlier && chain->length < GPCL_ORDERED_CHAIN; back++)
      if (beams->of_clue[study->clues[last - back]] == beam)
        chain->slots[chain->length++] = (uint16_t)(last - back);
  }
}

gpcl_status gpcl_ordered_find_beams(const gpcl_gpc_encoder *encoder, gpcl_ordered_sample *sample,
                                    gpcl_ordered_beams *beams) {
  beam_study *study;
  GPCL_TRY(gpcl_take(encoder->call->engine, GPCL_POOL_STAGING, sizeof *study, &study));
  study->sample = sample;
  study->count = sample->runs * sample->run_length;
  study->best_score = INFINITY;
  read_directions(study, encoder->format.header.viewpoint);
  try_clues(encoder, study, beams);
  study->candidate.clue = beams->clue;
  read_clues(study);
  number_in_firing_order(study, beams);
  if (beams->count > 1)
    list_chains(study, beams, sample);
  return GPCL_OK;
}
