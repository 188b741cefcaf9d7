/* The outlier filters, as steps that update the source's markers.
 *
 * `is_first` says that no earlier step has changed the source. If it then has a list of indices,
 * only those points are tested, but their neighbours come from the whole cloud, as in PCL. */
#ifndef GPCL_OUTLIERS_OUTLIERS_H
#define GPCL_OUTLIERS_OUTLIERS_H

#include "context/source.h"

gpcl_status gpcl_apply_radius_outliers(gpcl_call *call, gpcl_source *source, bool is_first,
                                       const gpcl_radius_outlier_options *options);

gpcl_status gpcl_apply_statistical_outliers(gpcl_call *call, gpcl_source *source, bool is_first,
                                            const gpcl_statistical_outlier_options *options);

#endif
