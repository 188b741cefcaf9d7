/* Means on the CPU. The points of each partial are added up, and then the partials of each voxel.
 * The bits are those of voxel/mean.h. */
#ifndef GPCL_VOXEL_CPU_MEANS_H
#define GPCL_VOXEL_CPU_MEANS_H

#include "voxel/centroid_kernels.h"
#include "voxel/cpu/partials.h"

/* With fewer points than this in a voxel, a double holds the sum of their 31-bit addends exactly,
 * and the rounded quotient truncates to the same integer as the exact one. */
#define GPCL_CROWDED_VOXEL (1u << 22)

typedef double gpcl_four_sums __attribute__((vector_size(4 * sizeof(double))));

typedef struct gpcl_cpu_merging {
  gpcl_partials partials;
  gpcl_merge_plan plan;
  gpcl_four_sums *sums; /* of each partial; each pass reuses this memory */
  uint32_t *counts;     /* of each voxel's points */
  gpcl_words
      *magnitudes; /* of each partial; NULL if there is at most one float besides the positions */
} gpcl_cpu_merging;

/* Adds up positions that take their scale from their cell, in a near grid. Its `state` is a
 * gpcl_cpu_merging. */
gpcl_chunk_visitor gpcl_add_positions;

/* After that, writes each centroid as the blank point with its mean position, and fills in
 * `counts`. False if a voxel has too many points for sums in doubles. */
bool gpcl_write_positions(const gpcl_cpu_merging *merging);

/* Once `counts` is filled in: averages one value. */
void gpcl_merge_column(const gpcl_cpu_merging *merging, gpcl_value value);

/* The same for up to four floats at once. False if they must be done again one by one, because a
 * voxel has an infinity, only tiny values, or too many points. */
bool gpcl_merge_floats(const gpcl_cpu_merging *merging, const gpcl_value *values, uint32_t count);

/* The same for four unsigned bytes side by side, given the first. */
void gpcl_merge_color(const gpcl_cpu_merging *merging, gpcl_value first);

GPCL_RULE bool gpcl_is_float(gpcl_element element) {
  return element.size == 4 && element.kind == GPCL_REAL;
}

/* Adds up the sums of partials order[i] to order[end - 1], and returns `end`. */
GPCL_RULE uint32_t gpcl_add_up_partials(const gpcl_four_sums *sums, const uint32_t *order,
                                        uint32_t i, uint32_t end, gpcl_four_sums *sum) {
  *sum = (gpcl_four_sums){0};
  do {
    gpcl_fetch_later_partial(order, i, sums, sizeof *sums);
    *sum += sums[order[i]];
  } while (++i < end);
  return i;
}

#endif
