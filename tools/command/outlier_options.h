/* The options of the two outlier filters. The target of each is a filter_plan. */
#ifndef GPCL_COMMAND_OUTLIER_OPTIONS_H
#define GPCL_COMMAND_OUTLIER_OPTIONS_H

#include "options.h"
#include "plan.h"

extern const option outlier_options[];        /* for a plan begun with OUTLIERS */
extern const option outlier_step_options[];   /* each appends a step */
extern const option outlier_detail_options[]; /* for an outlier step */

/* Returns NULL, or what is missing or at odds once all options are read. */
const char *check_outliers(const outlier_settings *outliers);

#endif
