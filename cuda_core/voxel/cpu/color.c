/* The means of a colour's four bytes at once. Doubles hold their sums exactly. */
#include "voxel/cpu/means.h"

typedef struct color {
  const gpcl_cpu_merging *merging;
  const uint8_t *source; /* in the first point */
  size_t stride;
  gpcl_four_sums *sums;
  uint32_t target;
} color;

GPCL_RULE void add_color(const void *state, size_t i, size_t partial) {
  const color *job = state;
  const gpcl_ints bytes = gpcl_load_bytes(job->source + i * job->stride);
  job->sums[partial] += __builtin_convertvector(bytes, gpcl_four_sums);
}

GPCL_RULE void add_colors(color job, size_t part, size_t begin, size_t end) {
  const gpcl_partials *partials = &job.merging->partials;
  gpcl_clear_partials(partials, part, begin, job.sums, sizeof *job.sums);
  gpcl_visit_points(partials->of_point, begin, end, add_color, &job);
}
GPCL_DEFINE_VECTORIZED_WORK(add_color_part, add_colors(*(color *)job, part, begin, end))

GPCL_RULE void write_colors(color job, size_t begin, size_t end) {
  const gpcl_merge_plan plan = job.merging->plan;
  const uint32_t *counts = job.merging->counts;
  const uint32_t *order = job.merging->partials.order,
                 *first_of_bucket = job.merging->partials.begin;
  uint32_t i = first_of_bucket[begin];
  for (size_t bucket = begin; bucket < end; bucket++) {
    gpcl_four_sums sum;
    i = gpcl_add_up_partials(job.sums, order, i, first_of_bucket[bucket + 1], &sum);
    gpcl_store_bytes(plan.centroids + bucket * plan.stride + job.target,
                     __builtin_convertvector(sum / (double)counts[bucket], gpcl_ints));
  }
}
GPCL_DEFINE_VECTORIZED_WORK(write_color_part, write_colors(*(color *)job, begin, end))

void gpcl_merge_color(const gpcl_cpu_merging *merging, gpcl_value first) {
  const gpcl_points *points = &merging->partials.points;
  color job = {merging, points->data + first.source.offset, points->layout.stride, merging->sums,
               first.target};
  gpcl_share_points(&merging->partials, add_color_part, &job);
  gpcl_share_buckets(&merging->partials, write_color_part, &job);
}
