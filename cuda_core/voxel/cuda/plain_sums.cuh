/* The sums of the usual points: x, y, z and at most one more float, all aligned. A voxel's four
 * fill one sector, which four lanes add to in one request.
 *
 * Scattered requests bound this, so a voxel needs no other. A coordinate's scale travels as a code
 * in the upper word of each addend, where the mean of the addends shows it again. A point leaves
 * its index only if its scale has no code, or its addend has lost bits that a lone point must keep.
 */
#ifndef GPCL_VOXEL_CUDA_PLAIN_SUMS_CUH
#define GPCL_VOXEL_CUDA_PLAIN_SUMS_CUH

#include "voxel/cuda/rank.cuh"
#include "voxel/cuda/runs.cuh"

#define GPCL_FOURTH 3

/* Streamed, so that the points do not push the sums out of L2. */
GPCL_RULE uint32_t gpcl_plain_value(const gpcl_rank_args *args, uint32_t i, uint32_t offset) {
  return __ldcs((const uint32_t *)(args->points + offset +
                                   (uint64_t)min(i, args->count - 1) * args->layout.stride));
}

/* The exponent of the cell at the origin, which has the code 0. */
GPCL_RULE uint32_t gpcl_first_exponent(const gpcl_lattice *lattice, int axis) {
  return gpcl_exponent_above(gpcl_cell_reach(0, gpcl_as_float(lattice->leaf[axis])));
}

/* Addends with a code move the upper word of their mean by about a quarter. Those of any other
 * scale may move it by a half, so their code skips one. */
GPCL_RULE uint32_t gpcl_scale_code(const gpcl_rank_args *args, uint32_t above_first) {
  return above_first < args->plain.scale_codes ? above_first : args->plain.scale_codes + 1;
}

/* Also true for zeros, whose sign is lost. */
GPCL_RULE bool gpcl_may_have_lost_bits(int32_t fixed) {
  return abs(fixed) < 1 << GPCL_FLOAT_FRACTION_BITS;
}

GPCL_RULE void gpcl_count_and_raise(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                    uint32_t level) {
  GPCL_SWEEP (i, args, schedule) {
    gpcl_fetch_ahead(args, args->points, args->layout.stride, i);
    const uint32_t bits = gpcl_plain_value(args, i, args->plain.source[GPCL_FOURTH]);
    const uint32_t bucket = gpcl_settle_bucket(args, level, i, true);
    const gpcl_run run = gpcl_find_run(bucket);
    gpcl_plain_head *head = args->plain.heads + bucket;
    gpcl_raise_run(&run, gpcl_magnitude(bits, 4), &head->largest);
    if (run.leads)
      atomicAdd(&head->count, run.left);
  }
}

/* Four lanes share four points, and each adds one of the values. */
typedef struct gpcl_column {
  uint32_t number;
  uint32_t offset;
  /* The short way to an addend suits so many exponents, from this one on. */
  uint32_t first_exponent;
  uint32_t exponents;
  gpcl_lattice lattice; /* with the value's axis first */
} gpcl_column;

GPCL_RULE gpcl_column gpcl_own_column(const gpcl_rank_args *args) {
  gpcl_column column = {GPCL_LANE % GPCL_QUAD,
                        args->plain.source[GPCL_FOURTH],
                        GPCL_FLOAT_UNIT_BITS,
                        GPCL_LARGEST_FLOAT_EXPONENT + 1 - GPCL_FLOAT_UNIT_BITS,
                        {}};
  GPCL_UNROLL
  for (uint32_t axis = 0; axis < 3; axis++) {
    if (column.number != axis)
      continue;
    column.offset = args->plain.source[axis];
    column.first_exponent = gpcl_first_exponent(&args->lattice, axis);
    column.exponents = args->plain.scale_codes;
    column.lattice.leaf[0] = args->lattice.leaf[axis];
    column.lattice.inverse[0] = args->lattice.inverse[axis];
  }
  return column;
}

/* The long way to an addend, for the few values that the short way does not suit. */
GPCL_RULE int64_t gpcl_rare_addend(const gpcl_rank_args *args, const gpcl_column *column,
                                   uint32_t bits, uint32_t largest) {
  const gpcl_element real = {0, 4, GPCL_REAL};
  if (column->number == GPCL_FOURTH)
    return gpcl_addend(bits, real, largest).low;
  const uint32_t of_cell = gpcl_cell_magnitude(bits, &column->lattice, 0);
  const uint32_t above_first = (of_cell >> GPCL_FLOAT_FRACTION_BITS) - column->first_exponent;
  return gpcl_float_to_fixed_point(bits, of_cell) +
         ((int64_t)gpcl_scale_code(args, above_first) << 32);
}

/* `bits` are the column's values in the quad's points, from `first` on. The `bucket` and the
 * `largest` fourth value in it are those of the lane's own point. */
GPCL_RULE void gpcl_add_quads(const gpcl_rank_args *args, const gpcl_column *column,
                              bool has_fourth, uint32_t first, const uint32_t *bits,
                              uint32_t bucket, uint32_t largest) {
  const bool is_fourth = has_fourth && column->number == GPCL_FOURTH;
  const bool only_counts = !has_fourth && column->number == GPCL_FOURTH;
  uint32_t buckets[GPCL_QUAD], of_fourth[GPCL_QUAD];
  int64_t addends[GPCL_QUAD];
  bool is_rare[GPCL_QUAD], any_rare = false;
  GPCL_UNROLL
  for (uint32_t j = 0; j < GPCL_QUAD; j++) {
    buckets[j] = __shfl_sync(GPCL_WHOLE_WARP, bucket, j, GPCL_QUAD);
    of_fourth[j] = has_fourth ? __shfl_sync(GPCL_WHOLE_WARP, largest, j, GPCL_QUAD) : 0;
    const float x = gpcl_as_float(bits[j]), cell = gpcl_floor_float(x, &column->lattice, 0);
    const float reach = gpcl_cell_reach(cell, gpcl_as_float(column->lattice.leaf[0]));
    const uint32_t exponent =
        is_fourth ? of_fourth[j] >> GPCL_FLOAT_FRACTION_BITS : gpcl_exponent_above(reach);
    const int32_t fixed = __float2int_rz(x * gpcl_fixed_point_factor(exponent));
    const uint32_t code = exponent - column->first_exponent;
    addends[j] = only_counts ? 1 : fixed + ((int64_t)(is_fourth ? 0 : code) << 32);
    /* A zero becomes zero by any factor, even a NaN. */
    is_rare[j] = (code >= column->exponents) & (!is_fourth | (bits[j] != 0));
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
      addends[j] = gpcl_rare_addend(args, column, bits[j], of_fourth[j]);
    }
  }
  gpcl_add_quad_runs(bucket, buckets, addends, (int64_t *)args->records + column->number);
}

GPCL_RULE void gpcl_add_plain_points(const gpcl_rank_args *args, const gpcl_schedule *schedule,
                                     uint32_t level, bool has_fourth, uint32_t voxels) {
  const gpcl_column column = gpcl_own_column(args);
  GPCL_SWEEP (i, args, schedule) {
    __syncthreads(); /* warps that drift apart share fewer lines of L2 */
    const uint32_t first = i - column.number;
    uint32_t bits[GPCL_QUAD];
    GPCL_UNROLL
    for (uint32_t j = 0; j < GPCL_QUAD; j++)
      bits[j] = gpcl_plain_value(args, first + j, column.offset);
    const uint32_t bucket = has_fourth ? gpcl_word_of(args, i)
                                       : gpcl_settle_bucket(args, level, i, args->keeps_buckets);
    if (voxels > GPCL_MOST_CACHED_VOXELS && bucket != GPCL_NONE)
      gpcl_fetch(args->records + (uint64_t)bucket * args->record_size);
    const uint32_t largest =
        has_fourth && bucket != GPCL_NONE ? args->plain.heads[bucket].largest : 0;
    gpcl_add_quads(args, &column, has_fourth, first, bits, bucket, largest);
  }
}

#endif
