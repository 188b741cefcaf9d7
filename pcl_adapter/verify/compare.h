/* Compares the two results of a call. GPCL_VERIFY and `gpcl compare` both end here. */
#ifndef GPCL_VERIFY_COMPARE_H
#define GPCL_VERIFY_COMPARE_H

#include "findings.h"

#include <gpcl/verify/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why PCL must not run the call, which needs no results yet; KNOWN_NONE if it may. */
known_difference screen_call(const gpcl_verify_call *call);

/* Adds to `found`. False when out of memory. */
bool compare_results(const gpcl_verify_call *call, findings *found);

#ifdef __cplusplus
}
#endif

#endif
