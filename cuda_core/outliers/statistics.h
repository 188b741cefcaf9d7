/* The statistical filter's threshold. */
#ifndef GPCL_OUTLIERS_STATISTICS_H
#define GPCL_OUTLIERS_STATISTICS_H

#include "context/call.h"

/* The statistics of `means`, which are in engine memory. Leaves out those whose square is not
 * finite. Waits for the engine. */
gpcl_status gpcl_find_statistics(gpcl_call *call, const float *means, uint32_t count,
                                 double multiplier, gpcl_outlier_statistics *statistics);

#endif
