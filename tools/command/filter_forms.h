/* The filter commands, as the options that each takes. `gpcl compare` takes any of them. */
#ifndef GPCL_COMMAND_FILTER_FORMS_H
#define GPCL_COMMAND_FILTER_FORMS_H

#include "filter_options.h"

enum { MOST_FILTER_TABLES = 6 };

/* Begins the plan of the filter command `name`, and puts up to MOST_FILTER_TABLES groups of its
 * options in `groups`. Returns the group after them, or NULL if there is no such command. */
option_group *begin_filter(const char *name, filter_plan *plan, option_group *groups);

#endif
