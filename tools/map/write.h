/* The last step: from runs of centroids to the map's file or folder. */
#ifndef GPCL_MAP_WRITE_H
#define GPCL_MAP_WRITE_H

#include "spill.h"

/* Finds, before the work is spent, most of what would keep the map from being written. */
bool map_check_output(map_job *job);

bool map_write(map_job *job, const map_spill *runs, size_t spill_count, gpcl_map_summary *summary);

#endif
