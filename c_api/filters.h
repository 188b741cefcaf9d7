/* Checks filters against a cloud and the outputs wanted, and hands them to the core as a chain. */
#ifndef GPCL_C_API_FILTERS_H
#define GPCL_C_API_FILTERS_H

#include "rows.h"

/* Both come after gpcl_begin(). */
gpcl_status gpcl_submit_filter(gpcl_context *context, const gpcl_row *row, const gpcl_cloud *cloud,
                               const void *options, const gpcl_outputs *outputs);

/* Each step's methods are the `filter` of a row. The log calls the whole `log_name`. */
gpcl_status gpcl_submit_chain(gpcl_context *context, const char *log_name, const gpcl_cloud *cloud,
                              const gpcl_chain_step *steps, size_t step_count,
                              const gpcl_outputs *outputs);

#endif
