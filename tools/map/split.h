/* Reads scans, and deals their points into bins. */
#ifndef GPCL_MAP_SPLIT_H
#define GPCL_MAP_SPLIT_H

#include "spill.h"

/* Takes one of `shares` equal parts of the scans' bytes. `points` is a spill of stored points. */
bool map_split_scans(map_job *job, uint32_t share, uint32_t shares, map_spill *points);

#endif
