/* The sums of the usual points, which have x, y, z and at most one more float, all aligned.
 *
 * Scattered requests to L2 bound this phase, so it makes one for each run of points in a voxel. A
 * voxel's four sums share one 32-byte L2 sector, and four lanes update them in one atomic
 * transaction.
 *
 * To turn a sum into a mean, the last phase must know the fixed-point scale of the voxel's cell,
 * and storing that would take a second request. Instead, each addend carries a small code for the
 * scale in its upper word. All points of a voxel add the same code, so dividing by their count
 * recovers it. A point stores its index in `members` only in two rare cases: its scale has no code,
 * or its addend has lost bits, which must be restored if it is alone in its voxel. */
#ifndef GPCL_VOXEL_CUDA_PLAIN_SUMS_CUH
#define GPCL_VOXEL_CUDA_PLAIN_SUMS_CUH

#include "voxel/cuda/rank.cuh"
#include "voxel/cuda/runs.cuh"

#define GPCL_FOURTH 3

/* A streaming load, so that the points do not evict the sums from L2. */
GPCL_RULE uint32_t gpcl_plain_value(const gpcl_rank_args *args, uint32_t i, uint32_t offset) {
  return __ldcs((const uint32_t *)(args->points + offset +
                                   (uint64_t)min(i, args->count - 1) * args->layout.stride));
}

/* The exponent of the cell at the origin, which has the code 0. */
GPCL_RULE uint32_t gpcl_first_exponent(const gpcl_lattice *lattice, int axis) {
  return gpcl_exponent_above(gpcl_cell_reach(0, gpcl_as_float(lattice->leaf[axis])));
}

/* An addend is code * 2^32 + value, so sum / count / 2^32 is the code plus the mean value / 2^32. A
 * value is within about 2^30 of zero, which adds at most a quarter, and rounding recovers the code.
 * If the scale has no code, a value may reach 2^31 and the rounding may be off by one. The code for
 * "none" is therefore two above the last real code. */
GPCL_RULE uint32_t gpcl_scale_code(const gpcl_rank_args *args, uint32_t above_first) {
  return above_first < args->plain.scale_codes ? above_first : args->plain.scale_codes + 1;
}

/* Also true for zeros, whose sign is lost. */
GPCL_RULE bool gpcl_may_have_lost_bits(int32_t fixed) {
  return abs(fixed) < 1 << GPCL_FLOAT_FRACTION_BITS;
}

GPCL_RULE void gpcl_count_and_find_magnitudes(const gpcl_rank_args *args,
                                              const gpcl_schedule *schedule, uint32_t level) {
  GPCL_SWEEP (i, args, schedule) {
    gpcl_prefetch_ahead(args, args->points, args->layout.stride, i);
    const uint32_t bits = gpcl_plain_value(args, i, args->plain.source[GPCL_FOURTH]);
    const uint32_t bucket = gpcl_find_bucket(args, level, i, true);
    const gpcl_run run = gpcl_find_run(bucket);
    gpcl_plain_head *head = args->plain.heads + bucket;
    gpcl_max_of_run(&run, gpcl_magnitude(bits, 4), &head->largest);
    if (run.leads)
      atomicAdd(&head->count, run.left);
  }
}

/* Four lanes, a quad, share four points. Each lane adds up one of the four values. */
typedef struct gpcl_lane_value {
  uint32_t number;
  uint32_t offset;
  /* The fast path serves this range of exponents. */
  uint32_t first_exponent;
  uint32_t exponents;
  gpcl_lattice lattice; /* with the value's axis first */
} gpcl_lane_value;

GPCL_RULE gpcl_lane_value gpcl_own_value(const gpcl_rank_args *args) {
  gpcl_lane_value value = {GPCL_LANE % GPCL_QUAD,
                           args->plain.source[GPCL_FOURTH],
                           GPCL_FLOAT_UNIT_BITS,
                           GPCL_LARGEST_FLOAT_EXPONENT + 1 - GPCL_FLOAT_UNIT_BITS,
                           {}};
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    if (value.number != axis)
      continue;
    value.offset = args->plain.source[axis];
    value.first_exponent = gpcl_first_exponent(&args->lattice, axis);
    value.exponents = args->plain.scale_codes;
    value.lattice.leaf[0] = args->lattice.leaf[axis];
    value.lattice.inverse[0] = args->lattice.inverse[axis];
  }
  return value;
}

/* The addend of a value that the fast path does not serve. */
GPCL_RULE int64_t gpcl_rare_addend(const gpcl_rank_args *args, const gpcl_lane_value *value,
                                   uint32_t bits, uint32_t largest) {
  const gpcl_element real = {0, 4, GPCL_REAL};
  if (value->number == GPCL_FOURTH)
    return gpcl_addend(bits, real, largest).low;
  const uint32_t of_cell = gpcl_cell_magnitude(bits, &value->lattice, 0);
  const uint32_t above_first = (of_cell >> GPCL_FLOAT_FRACTION_BITS) - value->first_exponent;
  return gpcl_float_to_fixed_point(bits, of_cell) +
         ((int64_t)gpcl_scale_code(args, above_first) << 32);
}

/* `bits` holds this lane's value in each of the quad's points, of which `first` is the first.
 * `bucket` is that of the lane's own point, and `largest` the magnitude of the fourth value there.
 */
GPCL_RULE void gpcl_add_quads(const gpcl_rank_args *args, const gpcl_lane_value *value,
                              bool has_fourth, uint32_t first, const uint32_t *bits,
                              uint32_t bucket, uint32_t largest) {
  const bool is_fourth = has_fourth && value->number == GPCL_FOURTH;
  const bool only_counts = !has_fourth && value->number == GPCL_FOURTH;
  uint32_t buckets[GPCL_QUAD], of_fourth[GPCL_QUAD];
  int64_t addends[GPCL_QUAD];
  bool is_rare[GPCL_QUAD], any_rare = false;
  GPCL_UNROLL
  for (uint32_t j = 0; j < GPCL_QUAD; j++) {
    buckets[j] = __shfl_sync(GPCL_WHOLE_WARP, bucket, j, GPCL_QUAD);
    of_fourth[j] = has_fourth ? __shfl_sync(GPCL_WHOLE_WARP, largest, j, GPCL_QUAD) : 0;
    const float x = gpcl_as_float(bits[j]), cell = gpcl_floor_float(x, &value->lattice, 0);
    const float reach = gpcl_cell_reach(cell, gpcl_as_float(value->lattice.leaf[0]));
    const uint32_t exponent =
        is_fourth ? of_fourth[j] >> GPCL_FLOAT_FRACTION_BITS : gpcl_exponent_above(reach);
    const int32_t fixed = __float2int_rz(x * gpcl_fixed_point_factor(exponent));
    const uint32_t code = exponent - value->first_exponent;
    addends[j] = only_counts ? 1 : fixed + ((int64_t)(is_fourth ? 0 : code) << 32);
    /* A zero converts to zero whatever the factor, even a NaN, so it is never rare. */
    is_rare[j] = (code >= value->exponents) & (!is_fourth | (bits[j] != 0));
    any_rare |= is_rare[j];
    if (gpcl_may_have_lost_bits(fixed) && !only_counts && buckets[j] != GPCL_NONE)
      args->plain.members[buckets[j]] = first + j;
  }
  if (any_rare && !only_counts) {
    GPCL_UNROLL
    for (uint32_t j = 0; j < GPCL_QUAD; j++) {
      if (!is_rare[j] || buckets[j] == GPCL_NONE)
        continue;
      args->plain.members[buckets[j]] = first + j;
      addends[j] = gpcl_rare_addend(args, value, bits[j], of_fourth[j]);
    }
  }
  gpcl_add_quad_runs(bucket, buckets, addends, (int64_t *)args->records + value->number);
}

GPCL_RULE void gpcl_add_plain_points(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                     uint32_t level, bool has_fourth, uint32_t voxels) {
  const gpcl_lane_value value = gpcl_own_value(args);
  GPCL_SWEEP (i, args, schedule) {
    __syncthreads(); /* warps that drift apart share fewer lines of L2 */
    const uint32_t first = i - value.number;
    uint32_t bits[GPCL_QUAD];
    GPCL_UNROLL
    for (uint32_t j = 0; j < GPCL_QUAD; j++)
      bits[j] = gpcl_plain_value(args, first + j, value.offset);
    const uint32_t bucket =
        has_fourth ? gpcl_word_of(args, i) : gpcl_find_bucket(args, level, i, args->keeps_buckets);
    if (voxels > GPCL_MOST_CACHED_VOXELS && bucket != GPCL_NONE)
      gpcl_prefetch(args->records + (uint64_t)bucket * args->record_size);
    const uint32_t largest =
        has_fourth && bucket != GPCL_NONE ? args->plain.heads[bucket].largest : 0;
    gpcl_add_quads(args, &value, has_fourth, first, bits, bucket, largest);
  }
}

#endif
