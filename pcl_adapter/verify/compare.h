/* Compares the two results of a call. GPCL_VERIFY and `gpcl compare` both end here. */
#ifndef GPCL_VERIFY_COMPARE_H
#define GPCL_VERIFY_COMPARE_H

#include "findings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds to `found`. Each is false when out of memory. */
bool compare_results(const gpcl_verify_call *call, findings *found);

/* The parts of it. */
bool compare_centroids(const gpcl_verify_call *call, findings *found);
bool compare_selections(const gpcl_verify_call *call, findings *found);

/* PCL's name, such as "VoxelGrid". */
const char *filter_name(gpcl_verify_filter filter);

#ifdef __cplusplus
}
#endif

#endif
