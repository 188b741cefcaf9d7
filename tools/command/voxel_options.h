/* The options of the voxel grid. The target of each is a filter_plan. */
#ifndef GPCL_COMMAND_VOXEL_OPTIONS_H
#define GPCL_COMMAND_VOXEL_OPTIONS_H

#include "options.h"
#include "plan.h"

extern const option voxel_options[];        /* for a plan begun with VOXEL */
extern const option voxel_detail_options[]; /* for a voxel step */

/* Reads SIZE or X,Y,Z into the last step. */
const char *set_voxel_leaf(void *plan, const char *text);

/* Returns NULL, or what is missing or at odds once all options are read. */
const char *check_voxel(const plan_step *step);

#endif
