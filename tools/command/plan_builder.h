/* What the options of all filters share: adding steps to a plan, and reading their values. */
#ifndef GPCL_COMMAND_PLAN_BUILDER_H
#define GPCL_COMMAND_PLAN_BUILDER_H

#include "plan.h"

/* The plan must have one. */
plan_step *last_step(filter_plan *plan);
bool ends_with(const filter_plan *plan, step_kind kind);

/* Appends a step with its defaults. Returns NULL, or why it cannot. */
const char *add_step(filter_plan *plan, step_kind kind);

bool all_finite(const double *numbers, size_t count);

/* Each returns NULL, or what is wrong with the text. Only a vector must be finite. */
const char *read_corner(const char *text, double corner[3]);
const char *read_vector(const char *text, double vector[3]);
const char *read_interval(const char *text, double limits[2]);

/* Reads FIELD,MIN,MAX into the last step. */
const char *set_field_limits(void *plan, const char *text);

#endif
