/* Centroids on the CPU. A voxel has a few points, and a loop over them would mispredict its end.
 * So one loop keeps a running sum over a batch of voxels, and each takes a difference of two. */
#include "backend/cpu/lanes.h"

/* The working set of a batch stays in the first cache. */
#define BATCH_POINTS 256

/* Sums of fixed-point positions, which doubles hold exactly for fewer than 2^20 points. */
typedef struct position_sum {
  gpcl_doubles xy;
  gpcl_doubles z;
} position_sum;

typedef struct batch {
  const gpcl_merge_bucket_args *args;
  const uint32_t *order;
  uint8_t *centroids;
  uint32_t first_bucket;
  uint32_t buckets;
  uint32_t points;
  uint32_t begin[BATCH_POINTS + 1]; /* of each bucket, within `order` */
  uint8_t ends[BATCH_POINTS];       /* 1 on the last point of each bucket */
} batch;

/* Takes buckets while they fit, and at least one. */
static void fill_batch(const gpcl_merge_bucket_args *args, uint32_t first, uint32_t last,
                       batch *some) {
  const uint32_t *begin = args->begin, base = begin[first];
  const uint32_t bucket_count = *args->bucket_count, placed = *args->placed;
  some->args = args;
  some->order = args->order + base;
  some->centroids = args->plan.centroids + (size_t)first * args->plan.stride;
  some->first_bucket = first;
  some->begin[0] = 0;
  memset(some->ends, 0, sizeof some->ends);
  uint32_t taken = 0;
  for (; first + taken < last; taken++) {
    const uint32_t end = gpcl_bucket_end(begin, first + taken, &bucket_count, &placed) - base;
    if (end > BATCH_POINTS && taken > 0)
      break;
    some->begin[taken + 1] = end;
    some->ends[GPCL_MIN(end, BATCH_POINTS) - 1] = 1;
  }
  some->buckets = taken;
  some->points = some->begin[taken];
}

static void merge_one_by_one(const batch *some, gpcl_value value) {
  const gpcl_merge_bucket_args *args = some->args;
  const uint32_t base = args->begin[some->first_bucket];
  for (uint32_t k = 0; k < some->buckets; k++)
    gpcl_merge_value(args, base + some->begin[k], base + some->begin[k + 1], value,
                     some->centroids + (size_t)k * args->plan.stride);
}

/* For an element of up to four bytes that does not take its scale from the cell. */
GPCL_RULE void merge_column(const batch *some, gpcl_value value, uint16_t size, uint16_t kind) {
  const gpcl_element element = {0, size, kind};
  const uint8_t *column = some->args->points + value.source.offset;
  const size_t stride = some->args->layout.stride, centroid_stride = some->args->plan.stride;
  uint8_t *target = some->centroids + value.target;
  uint32_t bits[BATCH_POINTS], largest[BATCH_POINTS];
  int64_t sum_before[BATCH_POINTS + 1];
  for (uint32_t i = 0, most = 0; i < some->points; i++) {
    bits[i] = (uint32_t)gpcl_load(column + some->order[i] * stride, size);
    if (kind == GPCL_REAL) {
      largest[i] = GPCL_MAX(most, gpcl_magnitude(bits[i], size));
      most = largest[i] & (some->ends[i] - 1u);
    }
  }
  for (uint32_t k = 0; kind == GPCL_REAL && k < some->buckets; k++)
    largest[k] = largest[some->begin[k + 1] - 1];
  int64_t sum = sum_before[0] = 0;
  for (uint32_t i = 0, k = 0; i < some->points; k += some->ends[i++]) {
    sum += gpcl_addend(bits[i], element, kind == GPCL_REAL ? largest[k] : 0).low;
    sum_before[i + 1] = sum;
  }
  for (uint32_t k = 0, buckets = some->buckets; k < buckets; k++) {
    const uint32_t begin = some->begin[k], end = some->begin[k + 1];
    const gpcl_sum own = {sum_before[end] - sum_before[begin], 0};
    const uint64_t mean = gpcl_mean(own, end - begin, element, kind == GPCL_REAL ? largest[k] : 0);
    const uint64_t alone = -(uint64_t)(end - begin == 1);
    gpcl_store(target + k * centroid_stride, size, (bits[begin] & alone) | (mean & ~alone));
  }
}

static void merge_value(const batch *some, gpcl_value value) {
  const gpcl_element element = value.source;
  if (some->points > BATCH_POINTS || element.size == 8 || value.scale < GPCL_SCALE_BY_LARGEST)
    merge_one_by_one(some, value);
  else if (element.kind == GPCL_REAL)
    merge_column(some, value, 4, GPCL_REAL);
  else if (element.kind == GPCL_UNSIGNED && element.size == 1)
    merge_column(some, value, 1, GPCL_UNSIGNED);
  else
    merge_column(some, value, element.size,
                 element.kind == GPCL_SIGNED ? GPCL_SIGNED : GPCL_UNSIGNED);
}

GPCL_RULE gpcl_floats read_position(const uint8_t *xyz) {
  return (gpcl_floats){gpcl_as_float(gpcl_load_word(xyz)), gpcl_as_float(gpcl_load_word(xyz + 4)),
                       gpcl_as_float(gpcl_load_word(xyz + 8)), 0};
}

GPCL_RULE gpcl_floats per_axis(const uint64_t bits[3]) {
  return (gpcl_floats){gpcl_as_float(bits[0]), gpcl_as_float(bits[1]), gpcl_as_float(bits[2]), 1};
}

GPCL_RULE gpcl_floats absolute(gpcl_floats values) {
  return (gpcl_floats)((gpcl_words)values & ~GPCL_FLOAT_SIGN);
}

GPCL_RULE void add_position(gpcl_floats position, gpcl_floats to_fixed, position_sum *sum) {
  const gpcl_ints fixed = __builtin_convertvector(position * to_fixed, gpcl_ints);
  sum->xy += gpcl_widen_low(fixed);
  sum->z += gpcl_widen_low(GPCL_SHUFFLE(fixed, fixed, 2, 3, 2, 3));
}

/* gpcl_mean_of_run() for three axes at once. False if a cell is too far or too full for that. */
static bool merge_positions(const batch *some) {
  const gpcl_merge_bucket_args *args = some->args;
  const uint8_t *xyz = args->points + args->layout.offset[0];
  const size_t stride = args->layout.stride, centroid_stride = args->plan.stride;
  const uint32_t points = some->points, buckets = some->buckets, *order = some->order;
  const gpcl_floats inverse = per_axis(args->lattice.inverse), leaf = per_axis(args->lattice.leaf);
  gpcl_floats first[BATCH_POINTS], to_fixed[BATCH_POINTS];
  gpcl_ints near = {-1, -1, -1, -1};
  for (uint32_t k = 0; k < buckets; k++) {
    first[k] = read_position(xyz + order[some->begin[k]] * stride);
    const gpcl_floats scaled = first[k] * inverse;
    near &= absolute(scaled) < (float)GPCL_NEAR_CELLS;
    const gpcl_ints cell = gpcl_floor_lanes((gpcl_floats)((gpcl_ints)scaled & near));
    const gpcl_floats reach = (absolute(__builtin_convertvector(cell, gpcl_floats)) + 1.0f) * leaf;
    const gpcl_words exponent = ((gpcl_words)reach >> GPCL_FLOAT_FRACTION_BITS) + 1;
    to_fixed[k] = (gpcl_floats)((2 * GPCL_FLOAT_BIAS + GPCL_FLOAT_UNIT_BITS - exponent)
                                << GPCL_FLOAT_FRACTION_BITS);
  }
  if (!(near[0] & near[1] & near[2]) || points >= GPCL_EXACT_DOUBLE_COUNT)
    return false;

  position_sum sum = {{0}, {0}}, through[BATCH_POINTS];
  for (uint32_t i = BATCH_POINTS; i < points; i++) /* of a bucket that is a batch by itself */
    add_position(read_position(xyz + order[i] * stride), to_fixed[0], &sum);
  const size_t ahead = *args->placed - (order - args->order) - points >= BATCH_POINTS ? points : 0;
  for (size_t i = 0, k = 0; i < GPCL_MIN(points, BATCH_POINTS); k += some->ends[i++]) {
    __builtin_prefetch(xyz + order[i + ahead] * stride); /* for the next batch */
    add_position(read_position(xyz + order[i] * stride), to_fixed[k], &sum);
    through[i] = sum;
  }

  position_sum before = {{0}, {0}};
  uint8_t *target = some->centroids + args->plan.values[0].target;
  for (uint32_t k = 0; k < buckets; k++) {
    sum = through[GPCL_MIN(some->begin[k + 1], BATCH_POINTS) - 1];
    const uint32_t count = some->begin[k + 1] - some->begin[k];
    const gpcl_ints quotient = gpcl_truncate_pairs((sum.xy - before.xy) / (double)count,
                                                   (sum.z - before.z) / (double)count);
    before = sum;
    const gpcl_words from_fixed =
        (2 * GPCL_FLOAT_BIAS << GPCL_FLOAT_FRACTION_BITS) - (gpcl_words)to_fixed[k];
    const gpcl_floats mean =
        __builtin_convertvector(quotient, gpcl_floats) * (gpcl_floats)from_fixed;
    const gpcl_ints alone = (gpcl_words){count, count, count, count} == 1;
    const gpcl_ints chosen = gpcl_choose(alone, (gpcl_ints)first[k], (gpcl_ints)mean);
    memcpy(target + k * centroid_stride, &chosen, 3 * sizeof(float));
  }
  return true;
}

GPCL_RULE void fill_with_blanks(const batch *some, uint32_t stride) {
  const uint8_t *blank = some->args->plan.blank;
  uint8_t *centroids = some->centroids;
  for (size_t k = 0, buckets = some->buckets; k < buckets; k++)
    gpcl_copy_record(centroids + k * stride, blank, stride);
}

uint32_t gpcl_cpu_merge_bucket(const void *arguments, uint32_t first, uint32_t last) {
  const gpcl_merge_bucket_args *args = arguments;
  const gpcl_value *values = args->plan.values;
  bool in_lanes = gpcl_suits_lanes(&args->layout);
  for (uint32_t axis = 0; axis < 3; axis++)
    in_lanes &= values[axis].scale == axis && values[axis].target == values[0].target + 4 * axis;
  batch some;
  for (uint32_t bucket = first; bucket < last; bucket += some.buckets) {
    fill_batch(args, bucket, last, &some);
    if (args->plan.stride == 16)
      fill_with_blanks(&some, 16);
    else
      fill_with_blanks(&some, args->plan.stride);
    for (uint32_t v = in_lanes && merge_positions(&some) ? 3 : 0; v < args->plan.value_count; v++)
      merge_value(&some, values[v]);
  }
  return last;
}
