/* The options that describe filters, for any command that runs them. */
#ifndef GPCL_COMMAND_FILTER_OPTIONS_H
#define GPCL_COMMAND_FILTER_OPTIONS_H

#include "options.h"
#include "plan.h"

/* The target of each is a filter_plan, and all but the steps change its last step. */
extern const option crop_options[];       /* for a plan begun with BOX */
extern const option chain_step_options[]; /* each appends a step */
extern const option step_options[];       /* for any step that can be negative */
extern const option box_pose_options[];   /* for a box */

/* Returns NULL, or what is missing or at odds once all options are read. */
const char *check_plan(const filter_plan *plan);

#endif
