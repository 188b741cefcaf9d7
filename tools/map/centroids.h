/* Where a step's centroids go: into runs, or, if outliers are still to be removed, into bins again.
 *
 * A centroid's record is its cell, then the point. In a bin, one more byte follows. */
#ifndef GPCL_MAP_CENTROIDS_H
#define GPCL_MAP_CENTROIDS_H

#include "runs.h"

/* That byte: whether this bin judges the point, or has it only as a neighbour, in a margin. */
enum { MAP_IN_MARGIN, MAP_TO_JUDGE };

/* A tile of this level is too near the radius to be split further. */
enum { MAP_LAST_MARGIN_LEVEL = 1 };

size_t map_centroid_size(const map_job *job);

/* Adds to a run that has been begun, and to its spill's totals. */
bool map_add_to_run(map_spill *runs, const void *cell, const unsigned char *point);

/* Adds to the bin of the point's tile, with `role`, and to the margin of each tile near it. */
bool map_add_with_margins(map_spill *bins, int level, const void *cell, const unsigned char *point,
                          unsigned char role);

#endif
