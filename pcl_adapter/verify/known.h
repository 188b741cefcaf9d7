/* The differences from PCL that docs/differences.md lists, and the inputs that PCL must not get. */
#ifndef GPCL_VERIFY_KNOWN_H
#define GPCL_VERIFY_KNOWN_H

#include <gpcl/verify/call.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum known_difference {
  KNOWN_NONE,
  /* Nothing is compared. Most are inputs that PCL would crash on or certainly get wrong. */
  KNOWN_HUGE_GRID,
  KNOWN_EMPTY_GRID,
  KNOWN_FALSELY_DENSE_GRID,
  KNOWN_POSITION_TYPE,
  KNOWN_LIMIT_TYPE,
  KNOWN_PADDED_ROWS,
  KNOWN_STALE_FIELDS,
  KNOWN_TRAILING_DOUBLE,
  KNOWN_SCATTERED_POSITION,
  KNOWN_IGNORED_SETTING,
  KNOWN_BLOB_INDICES,
  KNOWN_TOO_MANY_INDICES,
  KNOWN_ORGANIZED_SEARCH,
  KNOWN_ORGANIZED_BLOB,
  KNOWN_NON_FINITE_QUERY,
  KNOWN_NEIGHBOUR_COUNT,
  KNOWN_HUGE_DISTANCE,
  KNOWN_OUT_OF_MEMORY,
  KNOWN_PCL_THREW,
  /* PCL is run, and all but this is compared. */
  KNOWN_NON_FINITE,
  KNOWN_ROUNDING_BAND,
  KNOWN_BLOB_FIELD,
  KNOWN_NAN_NORMAL,
  KNOWN_ROUNDED_LIMITS,
  KNOWN_WHOLE_INPUT,
  KNOWN_STICKY_VALUE,
  KNOWN_REMOVED_LIST,
  KNOWN_FOURTH_COORDINATE,
  KNOWN_COUNT
} known_difference;

const char *describe_known(known_difference known);

bool removes_outliers(const gpcl_verify_call *call);

/* The input without its indices. */
gpcl_cloud whole_input(const gpcl_verify_call *call);

/* Why PCL must not run the call, which needs no results yet; KNOWN_NONE if it may. */
known_difference screen_call(const gpcl_verify_call *call);

/* Why the two may disagree on whether to keep this point of `cloud`, or KNOWN_NONE. */
known_difference excuse_point(const gpcl_verify_call *call, const gpcl_cloud *cloud, size_t index);

/* Why the two may disagree on any point of a selection, or KNOWN_NONE. */
known_difference excuse_selection(const gpcl_verify_call *call);

/* Why their lists of removed indices may disagree, or KNOWN_NONE. */
known_difference excuse_removed(const gpcl_verify_call *call);

/* Times the sum of the lengths involved, how far two builds may move a point apart. */
#define ROUNDING_BAND 2e-6

#ifdef __cplusplus
}
#endif

#endif
