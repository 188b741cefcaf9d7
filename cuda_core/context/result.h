/* What a result's array allows. */
#ifndef GPCL_CONTEXT_RESULT_H
#define GPCL_CONTEXT_RESULT_H

#include "context/call.h"

static inline bool gpcl_is_lent(const gpcl_result *result) {
  return result->array->capacity == 0;
}

static inline bool gpcl_is_on_device(const gpcl_result *result) {
  return result->array->memory == GPCL_MEMORY_DEVICE;
}

bool gpcl_overlaps_input(const gpcl_call *call, const gpcl_result *result);

/* True if `count` elements may go straight to the caller's memory before the call has succeeded. */
bool gpcl_may_write_early(const gpcl_call *call, const gpcl_result *result, size_t count);

#endif
