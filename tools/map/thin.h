/* Reduces a bin of points to their centroids. */
#ifndef GPCL_MAP_THIN_H
#define GPCL_MAP_THIN_H

#include "spill.h"

/* `bin` holds stored points. Adds runs to `centroids` or, if the job has a radius, fills its bins.
 */
bool map_thin_bin(map_job *job, map_reader bin, map_spill *centroids);

#endif
