/* Centroids on the CPU: the points of each patch are added up, and then the patches of each voxel.
 */
#ifndef GPCL_VOXEL_MERGE_CPU_H
#define GPCL_VOXEL_MERGE_CPU_H

#include "bucket/patches.h"

/* Below this, 53 bits hold a sum of 30-bit addends, and its quotient truncates as the exact one. */
#define GPCL_MOST_MEMBERS_IN_DOUBLES (1u << 22)

typedef double gpcl_four_sums __attribute__((vector_size(4 * sizeof(double))));

typedef struct gpcl_cpu_merging {
  gpcl_patches *patches;
  gpcl_merge_plan plan;
  gpcl_four_sums *sums; /* of each patch; one step after another uses the room */
  uint32_t *counts;     /* of each voxel's points */
} gpcl_cpu_merging;

/* As the table's `rank_cells`, once `ranking->frame` is set and suits patches. */
gpcl_status gpcl_rank_by_patches(gpcl_engine *engine, const gpcl_ranking *ranking);

/* Adds up positions that their cell scales, in a near frame. Its state is the merging. */
gpcl_stretch_visitor gpcl_add_positions;

/* After that, writes each centroid whole, as a blank with its position, and fills in `counts`.
 * False if a voxel has too many points for that. */
bool gpcl_write_positions(const gpcl_cpu_merging *merging);

/* Once `counts` is filled in: averages one value. */
void gpcl_merge_column(const gpcl_cpu_merging *merging, gpcl_value value);

/* The same for four unsigned bytes side by side, given the first. */
void gpcl_merge_color(const gpcl_cpu_merging *merging, gpcl_value first);

/* The sum of the patches from place `i` of the order up to `end`, which it returns. */
GPCL_RULE uint32_t gpcl_add_up_patches(const gpcl_four_sums *sums, const uint32_t *order,
                                       uint32_t i, uint32_t end, gpcl_four_sums *sum) {
  *sum = (gpcl_four_sums){0};
  do {
    gpcl_fetch_later_patch(order, i, sums, sizeof *sums);
    *sum += sums[order[i]];
  } while (++i < end);
  return i;
}

#endif
