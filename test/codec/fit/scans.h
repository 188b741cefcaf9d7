/* The simulated scans that the weights are fitted to. */
#ifndef GPCL_TEST_FIT_SCANS_H
#define GPCL_TEST_FIT_SCANS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_SCAN_POINTS = 32 * 2500 };

/* Gives the ticks of scan `number`, three for each point, and returns the number of points. An axis
 * whose step is 2^n times the finest gets a `shift` of n. */
size_t make_scan(unsigned number, int64_t *ticks, int64_t shift[3]);

#ifdef __cplusplus
}
#endif

#endif
