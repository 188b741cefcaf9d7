/* Help for the user of particular filters, beyond what the table of operations gives. A new filter
 * needs none of it. Each function returns NULL if it has nothing to say. */
#ifndef GPCL_COMMAND_FILTER_ADVICE_H
#define GPCL_COMMAND_FILTER_ADVICE_H

#include "plan.h"

/* Finds settings that the library accepts but that are almost surely a mistake, such as a box with
 * its corners swapped. A command that writes files refuses them. `gpcl compare` only warns, since
 * it must be able to repeat any call that a program made. */
const char *find_likely_mistake(const filter_plan *plan);

/* Reports a missing choice, such as a crop with neither --min nor --max. */
const char *find_omission(const task_reader *reader);

/* For an option of `gpcl chain` that follows the wrong step. */
const char *explain_misplaced(const char *option_name);

#endif
