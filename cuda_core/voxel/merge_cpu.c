/* The mean of x, y and z in one vector, for the usual grid whose cells give the scale. */
#include "backend/cpu/lanes.h"

typedef double double_lanes __attribute__((vector_size(32)));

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

/* gpcl_mean_of_run() for three axes. False if the cell is too far or too full for these types. */
GPCL_RULE bool mean_position(const gpcl_merge_bucket_args *args, uint32_t begin, uint32_t end,
                             gpcl_floats *mean) {
  const uint8_t *xyz = args->points + args->layout.offset[0];
  const size_t stride = args->layout.stride;
  *mean = read_position(xyz + args->order[begin] * stride);
  if (end - begin == 1)
    return true;
  const gpcl_floats scaled = *mean * per_axis(args->lattice.inverse);
  const gpcl_ints near = absolute(scaled) < (float)(1 << 30);
  if (!(near[0] & near[1] & near[2]) || end - begin >= GPCL_EXACT_DOUBLE_COUNT)
    return false;
  const gpcl_floats cell = __builtin_convertvector(gpcl_floor_lanes(scaled), gpcl_floats);
  const gpcl_floats reach = (absolute(cell) + 1.0f) * per_axis(args->lattice.leaf);
  const gpcl_words exponent = ((gpcl_words)reach >> GPCL_FLOAT_FRACTION_BITS) + 1;
  const gpcl_floats to_fixed = (gpcl_floats)((2 * GPCL_FLOAT_BIAS + GPCL_FLOAT_UNIT_BITS - exponent)
                                             << GPCL_FLOAT_FRACTION_BITS);
  const gpcl_floats from_fixed =
      (gpcl_floats)((exponent - GPCL_FLOAT_UNIT_BITS) << GPCL_FLOAT_FRACTION_BITS);
  double_lanes sum = {0}; /* exact: fewer than 2^20 integers below 2^31 */
  for (uint32_t i = begin; i < end; i++) {
    const gpcl_floats fixed = read_position(xyz + args->order[i] * stride) * to_fixed;
    sum += __builtin_convertvector(__builtin_convertvector(fixed, gpcl_ints), double_lanes);
  }
  const gpcl_ints quotient = __builtin_convertvector(sum / (double)(end - begin), gpcl_ints);
  *mean = __builtin_convertvector(quotient, gpcl_floats) * from_fixed;
  return true;
}

uint32_t gpcl_cpu_merge_bucket(const void *arguments, uint32_t first, uint32_t last) {
  const gpcl_merge_bucket_args args = *(const gpcl_merge_bucket_args *)arguments;
  const gpcl_value *values = args.plan.values;
  const uint32_t target = values[0].target;
  bool suits = gpcl_suits_lanes(&args.layout);
  for (uint32_t axis = 0; axis < 3; axis++)
    suits &= values[axis].scale == axis && values[axis].target == target + 4 * axis;
  if (!suits)
    return first;
  for (uint32_t bucket = first; bucket < last; bucket++) {
    const uint32_t begin = args.begin[bucket];
    const uint32_t end = gpcl_bucket_end(args.begin, bucket, args.bucket_count, args.placed);
    uint8_t *centroid = args.plan.centroids + (size_t)bucket * args.plan.stride;
    gpcl_copy_record(centroid, args.plan.blank, args.plan.stride);
    gpcl_floats mean;
    const bool done = mean_position(&args, begin, end, &mean);
    memcpy(centroid + target, &mean, 3 * sizeof(float));
    gpcl_merge_values(&args, begin, end, done ? 3 : 0, centroid);
  }
  return last;
}
