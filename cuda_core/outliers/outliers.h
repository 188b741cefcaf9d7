/* The outlier filters, as steps that update the source's markers.
 *
 * With `is_first`, no step has touched the source: if it is a list of indices, the neighbours come
 * from the whole cloud. */
#ifndef GPCL_OUTLIERS_OUTLIERS_H
#define GPCL_OUTLIERS_OUTLIERS_H

#include "context/source.h"

gpcl_status gpcl_apply_radius_outliers(gpcl_call *call, gpcl_source *source, bool is_first,
                                       const gpcl_radius_outlier_options *options);

gpcl_status gpcl_apply_statistical_outliers(gpcl_call *call, gpcl_source *source, bool is_first,
                                            const gpcl_statistical_outlier_options *options);

#endif
