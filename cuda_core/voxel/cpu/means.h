/* Centroids on the CPU: the points of each partial are added up, and then the partials of each
 * voxel.
 */
#ifndef GPCL_VOXEL_CPU_MEANS_H
#define GPCL_VOXEL_CPU_MEANS_H

#include "voxel/centroid_kernels.h"
#include "voxel/cpu/partials.h"

/* With fewer points, 53 bits hold a sum of 31-bit addends, and its quotient truncates as the exact
 * one. */
#define GPCL_CROWDED_VOXEL (1u << 22)

typedef double gpcl_four_sums __attribute__((vector_size(4 * sizeof(double))));

typedef struct gpcl_cpu_merging {
  gpcl_partials partials;
  gpcl_merge_plan plan;
  gpcl_four_sums *sums; /* of each partial; one step after another uses the room */
  uint32_t *counts;     /* of each voxel's points */
  gpcl_words
      *magnitudes; /* of each partial; NULL if there is at most one float besides the positions */
} gpcl_cpu_merging;

/* Adds up positions that their cell scales, in a near grid. Its state is the merging. */
gpcl_chunk_visitor gpcl_add_positions;

/* After that, writes each centroid whole, as a blank with its position, and fills in `counts`.
 * False if a voxel has too many points for that. */
bool gpcl_write_positions(const gpcl_cpu_merging *merging);

/* Once `counts` is filled in: averages one value. */
void gpcl_merge_column(const gpcl_cpu_merging *merging, gpcl_value value);

/* The same for up to four floats at once. False if it got a mean wrong, because a voxel has an
 * infinity, only tiny values, or too many points. */
bool gpcl_merge_floats(const gpcl_cpu_merging *merging, const gpcl_value *values, uint32_t count);

/* The same for four unsigned bytes side by side, given the first. */
void gpcl_merge_color(const gpcl_cpu_merging *merging, gpcl_value first);

GPCL_RULE bool gpcl_is_float(gpcl_element element) {
  return element.size == 4 && element.kind == GPCL_REAL;
}

/* The sum of the partials from place `i` of the order up to `end`, which it returns. */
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
