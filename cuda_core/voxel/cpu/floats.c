/* The four passes of columns.c, for up to four floats at once in the lanes of a vector. */
#include "voxel/cpu/means.h"

#include <stdatomic.h>

typedef struct floats {
  const gpcl_cpu_merging *merging;
  const uint8_t *points;
  size_t stride;
  gpcl_value values[GPCL_LANES]; /* the last is repeated to fill the lanes */
  gpcl_ints by_cell;
  gpcl_words *magnitudes; /* of each partial; after the second pass, those of its voxel */
  gpcl_four_sums *sums;
  atomic_bool *wrong;
} floats;

GPCL_RULE gpcl_words bits_of(const floats *job, size_t i) {
  const uint8_t *point = job->points + i * job->stride;
  return (gpcl_words){gpcl_load_word(point + job->values[0].source.offset),
                      gpcl_load_word(point + job->values[1].source.offset),
                      gpcl_load_word(point + job->values[2].source.offset),
                      gpcl_load_word(point + job->values[3].source.offset)};
}

GPCL_RULE gpcl_words larger(gpcl_words a, gpcl_words b) {
  return (gpcl_words)gpcl_choose((gpcl_ints)a > (gpcl_ints)b, (gpcl_ints)a, (gpcl_ints)b);
}

/* The lanes whose exponent is in the fast range, which gpcl_fixed_point_factor() serves. */
GPCL_RULE gpcl_ints are_in_fast_range(gpcl_words largest) {
  const gpcl_ints exponent = (gpcl_ints)(largest >> GPCL_FLOAT_FRACTION_BITS);
  return (exponent >= GPCL_FLOAT_UNIT_BITS) & (exponent <= (int32_t)GPCL_LARGEST_FLOAT_EXPONENT);
}

GPCL_RULE void update_magnitude(const void *state, size_t i, size_t partial) {
  const floats *job = state;
  job->magnitudes[partial] = larger(job->magnitudes[partial], bits_of(job, i) & ~GPCL_FLOAT_SIGN);
}

GPCL_RULE void find_magnitudes(floats job, size_t part, size_t begin, size_t end) {
  const gpcl_partials *partials = &job.merging->partials;
  gpcl_clear_partials(partials, part, begin, job.magnitudes, sizeof *job.magnitudes);
  gpcl_visit_points(partials->of_point, begin, end, update_magnitude, &job);
}
GPCL_DEFINE_VECTORIZED_WORK(find_float_magnitudes,
                            find_magnitudes(*(floats *)job, part, begin, end))

static void share_magnitudes(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const floats job = *(const floats *)argument;
  const gpcl_partials *partials = &job.merging->partials;
  const uint32_t *order = partials->order, *first_of_bucket = partials->begin;
  const uint32_t by_cell = gpcl_lane_bits(job.by_cell);
  for (size_t bucket = begin; bucket < end; bucket++) {
    const uint32_t first = first_of_bucket[bucket], last = first_of_bucket[bucket + 1];
    if (last - first == 1 && !by_cell)
      continue;
    gpcl_words largest = {0};
    for (uint32_t i = first; i < last; i++)
      largest = larger(largest, job.magnitudes[order[i]]);
    const gpcl_words bits = by_cell ? bits_of(&job, partials->member[order[first]]) : largest;
    GPCL_UNROLL
    for (int lane = 0; lane < GPCL_LANES; lane++)
      if (by_cell >> lane & 1)
        largest[lane] =
            gpcl_cell_magnitude(bits[lane], &partials->grid->lattice, (int)job.values[lane].scale);
    for (uint32_t i = first; i < last; i++)
      job.magnitudes[order[i]] = largest;
  }
}

/* A lane whose exponent is outside the fast range adds zero. Its mean is corrected later. */
GPCL_RULE void add_to_partial(const void *state, size_t i, size_t partial) {
  const floats *job = state;
  const gpcl_words largest = job->magnitudes[partial],
                   ordinary = (gpcl_words)are_in_fast_range(largest);
  const uint32_t from = (2u * GPCL_FLOAT_BIAS + GPCL_FLOAT_UNIT_BITS) << GPCL_FLOAT_FRACTION_BITS;
  const gpcl_floats factors = (gpcl_floats)((from - (largest & GPCL_FLOAT_INFINITY)) & ordinary);
  const gpcl_floats scaled = (gpcl_floats)(bits_of(job, i) & ordinary) * factors;
  const gpcl_ints fixed = __builtin_convertvector(scaled, gpcl_ints);
  job->sums[partial] += (gpcl_four_sums){fixed[0], fixed[1], fixed[2], fixed[3]};
}

GPCL_RULE void add_to_partials(floats job, size_t part, size_t begin, size_t end) {
  const gpcl_partials *partials = &job.merging->partials;
  gpcl_clear_partials(partials, part, begin, job.sums, sizeof *job.sums);
  gpcl_visit_points(partials->of_point, begin, end, add_to_partial, &job);
}
GPCL_DEFINE_VECTORIZED_WORK(add_floats, add_to_partials(*(floats *)job, part, begin, end))

GPCL_RULE gpcl_ints means_of(const gpcl_four_sums *sum, uint32_t count, gpcl_words largest) {
  const gpcl_ints fixed = __builtin_convertvector(*sum / (double)count, gpcl_ints);
  const gpcl_floats scale =
      (gpcl_floats)(largest & GPCL_FLOAT_INFINITY & (gpcl_words)are_in_fast_range(largest));
  const gpcl_floats means = __builtin_convertvector(fixed, gpcl_floats) *
                            gpcl_power_of_two(-GPCL_FLOAT_UNIT_BITS) * scale;
  return (gpcl_ints)means |
         (((gpcl_ints)largest > (int32_t)GPCL_FLOAT_INFINITY) & (int32_t)GPCL_FLOAT_NAN);
}

GPCL_RULE void write_means(floats job, size_t begin, size_t end) {
  const gpcl_partials *partials = &job.merging->partials;
  const gpcl_merge_plan plan = job.merging->plan;
  const uint32_t *order = partials->order, *first_of_bucket = partials->begin,
                 *counts = job.merging->counts;
  gpcl_ints wrong = {0};
  uint32_t i = first_of_bucket[begin];
  for (size_t bucket = begin; bucket < end; bucket++) {
    gpcl_fetch_later_partial(order, i, job.magnitudes, sizeof *job.magnitudes);
    const uint32_t partial = order[i], count = counts[bucket];
    const gpcl_ints largest = (gpcl_ints)job.magnitudes[partial];
    const gpcl_ints special = ~are_in_fast_range((gpcl_words)largest);
    gpcl_four_sums sum;
    i = gpcl_add_up_partials(job.sums, order, i, first_of_bucket[bucket + 1], &sum);
    gpcl_ints means = means_of(&sum, count, (gpcl_words)largest);
    /* A voxel of one point must return it unchanged. The fixed-point mean does so only if that
     * point set the scale and its exponent is in the fast range. */
    if (gpcl_lane_bits(special | job.by_cell) && count == 1)
      means = (gpcl_ints)bits_of(&job, partials->member[partial]);
    else
      wrong |= special & (largest != 0) & (largest <= (int32_t)GPCL_FLOAT_INFINITY);
    wrong |= -(int32_t)(count >= GPCL_CROWDED_VOXEL);
    GPCL_UNROLL
    for (int lane = 0; lane < GPCL_LANES; lane++)
      gpcl_store_word(plan.centroids + bucket * plan.stride + job.values[lane].target, means[lane]);
  }
  if (gpcl_lane_bits(wrong))
    atomic_store(job.wrong, true);
}
GPCL_DEFINE_VECTORIZED_WORK(write_floats, write_means(*(floats *)job, begin, end))

bool gpcl_merge_floats(const gpcl_cpu_merging *merging, const gpcl_value *values, uint32_t count) {
  const gpcl_partials *partials = &merging->partials;
  atomic_bool wrong = false;
  floats job = {.merging = merging,
                .points = partials->points.data,
                .stride = partials->points.layout.stride,
                .magnitudes = merging->magnitudes,
                .sums = merging->sums,
                .wrong = &wrong};
  for (uint32_t lane = 0; lane < GPCL_LANES; lane++) {
    job.values[lane] = values[GPCL_MIN(lane, count - 1)];
    job.by_cell[lane] = -(job.values[lane].scale < GPCL_SCALE_BY_LARGEST);
  }
  gpcl_share_points(partials, find_float_magnitudes, &job);
  gpcl_share_buckets(partials, share_magnitudes, &job);
  gpcl_share_points(partials, add_floats, &job);
  gpcl_share_buckets(partials, write_floats, &job);
  return !atomic_load(&wrong);
}
