/* Compares filters that keep some of their input's points as they are, and transforms. */
#ifndef GPCL_VERIFY_SELECTIONS_H
#define GPCL_VERIFY_SELECTIONS_H

#include "rule.h"

/* Adds to `found`. False when out of memory. */
bool compare_selections(const verify_rule *rule, const gpcl_verify_call *call, findings *found);

#endif
