/* Writes a map as square tiles, with the metadata that Autoware's map loader reads. */
#ifndef GPCL_MAP_TILES_H
#define GPCL_MAP_TILES_H

#include "spill.h"

/* The spills hold runs of `summary->points_out` centroids. Fills in the tiles and the origin. */
bool map_write_tiles(map_job *job, const map_spill *runs, size_t spill_count,
                     const map_totals *totals, gpcl_map_summary *summary);

#endif
