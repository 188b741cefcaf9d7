/* The warnings that can be given before a point is read. */
#ifndef GPCL_MAP_CAUTIONS_H
#define GPCL_MAP_CAUTIONS_H

#include "job.h"

void map_give_cautions(map_job *job);

#endif
