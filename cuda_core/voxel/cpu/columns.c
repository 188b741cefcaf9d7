/* The mean of one value of any type, in four passes: the largest magnitude in each partial, then in
 * each voxel; the sum of each partial, then of each voxel. */
#include "voxel/cpu/means.h"

typedef struct column {
  const gpcl_cpu_merging *merging;
  const uint8_t *source; /* in the first point */
  size_t stride;
  gpcl_value value;
  /* Of each partial. */
  int64_t *low;
  int64_t *high;
  uint32_t *largest; /* after the second pass, that of its voxel */
  uint32_t *floats;  /* each point's value, packed by the first pass so that the third reads less */
} column;

GPCL_RULE uint64_t bits_of(const column *job, size_t i) {
  return gpcl_load(job->source + i * job->stride, job->value.source.size);
}

GPCL_RULE column as_real(column job, uint16_t size) {
  job.value.source = (gpcl_element){0, size, GPCL_REAL};
  return job;
}

/* Compiles `step` again for floats and for doubles, so that the tests for other types drop out. */
#define DEFINE_TYPED_WORK(name, step)                                                              \
  GPCL_DEFINE_VECTORIZED_WORK(name, ((column *)job)->value.source.kind != GPCL_REAL                \
                                        ? step(*(column *)job, part, begin, end)                   \
                                    : ((column *)job)->value.source.size == 4                      \
                                        ? step(as_real(*(column *)job, 4), part, begin, end)       \
                                        : step(as_real(*(column *)job, 8), part, begin, end))

GPCL_RULE void update_magnitude(const void *state, size_t i, size_t partial) {
  const column *job = state;
  const uint64_t bits = bits_of(job, i);
  const uint32_t magnitude = gpcl_magnitude(bits, job->value.source.size);
  if (job->value.source.size == 4)
    job->floats[i] = (uint32_t)bits;
  job->largest[partial] = GPCL_MAX(job->largest[partial], magnitude);
}

GPCL_RULE void find_magnitudes(column job, size_t part, size_t begin, size_t end) {
  gpcl_clear_partials(&job.merging->partials, part, begin, job.largest, sizeof *job.largest);
  gpcl_visit_points(job.merging->partials.of_point, begin, end, update_magnitude, &job);
}
DEFINE_TYPED_WORK(find_magnitudes_in_part, find_magnitudes)

static void share_magnitudes(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const column job = *(const column *)argument;
  const gpcl_partials *partials = &job.merging->partials;
  const uint32_t *order = partials->order, *first_of_bucket = partials->begin;
  const bool by_cell = job.value.scale < GPCL_SCALE_BY_LARGEST;
  for (size_t bucket = begin; bucket < end; bucket++) {
    const uint32_t first = first_of_bucket[bucket], last = first_of_bucket[bucket + 1];
    uint32_t largest = 0;
    if (by_cell)
      largest = gpcl_cell_magnitude(bits_of(&job, partials->member[order[first]]),
                                    &partials->grid->lattice, (int)job.value.scale);
    else if (last - first == 1)
      continue;
    for (uint32_t i = first; !by_cell && i < last; i++)
      largest = GPCL_MAX(largest, job.largest[order[i]]);
    for (uint32_t i = first; i < last; i++)
      job.largest[order[i]] = largest;
  }
}

/* True for a float whose voxel's magnitude suits gpcl_fixed_point_factor(). The largest value then
 * loses no bits in fixed point. */
GPCL_RULE bool has_ordinary_scale(gpcl_element element, uint32_t largest) {
  const uint32_t exponent = largest >> GPCL_FLOAT_FRACTION_BITS;
  return gpcl_is_float(element) && exponent >= GPCL_FLOAT_UNIT_BITS &&
         exponent <= GPCL_LARGEST_FLOAT_EXPONENT;
}

GPCL_RULE void add_to_partial(const void *state, size_t i, size_t partial) {
  const column *job = state;
  const gpcl_element element = job->value.source;
  const uint32_t largest = element.kind == GPCL_REAL ? job->largest[partial] : 0;
  if (has_ordinary_scale(element, largest)) {
    const float factor = gpcl_fixed_point_factor(largest >> GPCL_FLOAT_FRACTION_BITS);
    job->low[partial] += (int32_t)(gpcl_as_float(bits_of(job, i)) * factor);
    return;
  }
  const gpcl_sum addend = gpcl_addend(bits_of(job, i), element, largest);
  job->low[partial] += addend.low;
  if (element.size == 8)
    job->high[partial] += addend.high;
}

GPCL_RULE void add_to_partials(column job, size_t part, size_t begin, size_t end) {
  gpcl_clear_partials(&job.merging->partials, part, begin, job.low, sizeof *job.low);
  if (job.value.source.size == 8)
    gpcl_clear_partials(&job.merging->partials, part, begin, job.high, sizeof *job.high);
  gpcl_visit_points(job.merging->partials.of_point, begin, end, add_to_partial, &job);
}
DEFINE_TYPED_WORK(add_part, add_to_partials)

GPCL_RULE void write_means(column job, size_t part, size_t begin, size_t end) {
  (void)part;
  const gpcl_merge_plan plan = job.merging->plan;
  const uint32_t *counts = job.merging->counts;
  const gpcl_element element = job.value.source;
  const uint32_t *order = job.merging->partials.order,
                 *first_of_bucket = job.merging->partials.begin;
  for (size_t bucket = begin; bucket < end; bucket++) {
    const uint32_t partial = order[first_of_bucket[bucket]], count = counts[bucket];
    gpcl_sum sum = {0, 0};
    for (uint32_t i = first_of_bucket[bucket]; i < first_of_bucket[bucket + 1]; i++) {
      sum.low += job.low[order[i]];
      sum.high += element.size == 8 ? job.high[order[i]] : 0;
    }
    const uint32_t largest = element.kind == GPCL_REAL ? job.largest[partial] : 0;
    const bool is_whole =
        job.value.scale == GPCL_SCALE_BY_LARGEST && has_ordinary_scale(element, largest);
    const uint64_t mean = !is_whole && element.kind == GPCL_REAL && count == 1
                              ? bits_of(&job, job.merging->partials.member[partial])
                              : gpcl_mean(sum, count, element, largest);
    gpcl_store(plan.centroids + bucket * plan.stride + job.value.target, element.size, mean);
  }
}
DEFINE_TYPED_WORK(write_part, write_means)

void gpcl_merge_column(const gpcl_cpu_merging *merging, gpcl_value value) {
  const gpcl_partials *partials = &merging->partials;
  /* The four arrays take 24 of the 32 bytes that `sums` has for each point. */
  column job = {.merging = merging,
                .source = partials->points.data + value.source.offset,
                .stride = partials->points.layout.stride,
                .value = value,
                .low = (int64_t *)merging->sums};
  job.high = job.low + partials->points.count;
  job.largest = (uint32_t *)(job.high + partials->points.count);
  job.floats = job.largest + partials->points.count;
  if (value.scale == GPCL_SCALE_BY_LARGEST)
    gpcl_share_points(partials, find_magnitudes_in_part, &job);
  if (value.scale == GPCL_SCALE_BY_LARGEST && value.source.size == 4) {
    job.source = (const uint8_t *)job.floats;
    job.stride = sizeof *job.floats;
  }
  for (uint32_t i = partials->begin[partials->buckets];
       value.scale < GPCL_SCALE_BY_LARGEST && i < partials->count; i++)
    job.largest[partials->order[i]] = 0; /* these points are in no cell */
  if (value.scale != GPCL_SCALE_NOT_NEEDED)
    gpcl_share_buckets(partials, share_magnitudes, &job);
  gpcl_share_points(partials, add_part, &job);
  gpcl_share_buckets(partials, write_part, &job);
}
