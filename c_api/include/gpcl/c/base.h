/* What every other header needs: limits and status codes.
 *
 * A program or plugin built against one release runs on every later one without being rebuilt,
 * also beside newer code in one process. To keep that true, the interface grows only in these ways:
 *
 * - New functions, types and operations, and new enumerators at the end of their list.
 * - New members at the end of a struct, where zero means what the struct meant before. They start
 *   at or past its earlier size, never in its padding. Each function that takes or returns the
 *   struct then gets a new symbol, as in CUDA's driver API: `#define gpcl_encode gpcl_encode_v2`.
 *   The earlier symbol stays, as a wrapper that converts.
 * - Options that grow need no new symbol for a chain. A gpcl_task carries their size, and the table
 *   of operations lists each earlier one. A gpcl_step carries none, so the library always reads
 *   what it points to at the size that it had in release 0.1.
 * - A struct never grows if it is an element of an array or a part of another struct: gpcl_field,
 *   gpcl_step, gpcl_task, gpcl_grid_spec, gpcl_limits and so on. Nor does one that the library
 *   writes through a pointer in another: gpcl_array, gpcl_grid and gpcl_outlier_statistics. Nor
 *   do gpcl_cloud and gpcl_range. */
#ifndef GPCL_C_BASE_H
#define GPCL_C_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPCL_API __attribute__((visibility("default")))

/* The most points or indices in one call, and the most bytes in one point. */
#define GPCL_MAX_POINTS ((size_t)1 << 30)
#define GPCL_MAX_STRIDE ((size_t)1 << 16)
/* The smallest edge of a cell. */
#define GPCL_MIN_LEAF 1e-18

typedef enum gpcl_status {
  GPCL_OK = 0,
  GPCL_ERROR_ARGUMENT,    /* an argument or a GPCL_ variable makes no sense */
  GPCL_ERROR_LIMIT,       /* the input is past a limit stated in these headers */
  GPCL_ERROR_CAPACITY,    /* an output is too small; its `count` is the size needed */
  GPCL_ERROR_MEMORY,      /* out of host or device memory */
  GPCL_ERROR_UNAVAILABLE, /* the back end is absent or lacks something */
  GPCL_ERROR_DEVICE,      /* the driver reported a failure */
  GPCL_ERROR_FORMAT       /* compressed bytes are cut short, damaged or of a newer version */
} gpcl_status;

/* The enumerator's name, such as "GPCL_ERROR_MEMORY". */
GPCL_API const char *gpcl_status_name(gpcl_status status);

#ifdef __cplusplus
}
#endif

#endif
