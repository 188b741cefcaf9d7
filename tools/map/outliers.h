/* Reduces a bin of centroids to those that have enough neighbours. */
#ifndef GPCL_MAP_OUTLIERS_H
#define GPCL_MAP_OUTLIERS_H

#include "spill.h"

/* `bin` holds tiles of centroids with their margins. The result is added to `runs`. */
bool map_remove_outliers_of_bin(map_job *job, map_reader bin, map_spill *runs);

#endif
