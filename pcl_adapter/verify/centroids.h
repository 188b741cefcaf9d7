/* Compares the outputs of two voxel grids. */
#ifndef GPCL_VERIFY_CENTROIDS_H
#define GPCL_VERIFY_CENTROIDS_H

#include "findings.h"

#include <gpcl/verify/call.h>

/* Adds to `found`. False when out of memory. */
bool compare_centroids(const gpcl_verify_call *call, findings *found);

#endif
