/* Results whose length the host knows: rows of neighbours, groups, the bytes of a frame. */
#ifndef GPCL_CONTEXT_EXACT_H
#define GPCL_CONTEXT_EXACT_H

#include "context/call.h"

/* As gpcl_add_result(), for exactly `count` elements; with no `array`, does nothing. It checks the
 * caller's memory to the end, since the dispatch stops at an element for each point. */
static inline gpcl_status gpcl_add_exact_result(gpcl_call *call, gpcl_array *array,
                                                const char *name, uint32_t size, uint32_t count,
                                                void *pointer) {
  if (!array)
    return GPCL_OK;
  if (call->cuda)
    GPCL_TRY(call->cuda->table->check_memory(
        call->cuda, name, array->data, GPCL_MIN(array->capacity, count) * size, array->memory));
  return gpcl_add_result(call, array, name, size, gpcl_exactly(count), pointer);
}

/* The same for elements of four bytes. */
static inline gpcl_status gpcl_add_exact_words(gpcl_call *call, gpcl_array *array, const char *name,
                                               uint32_t count, void *pointer) {
  return gpcl_add_exact_result(call, array, name, sizeof(uint32_t), count, pointer);
}

/* As gpcl_deliver(), for a call that has only such results. */
static inline gpcl_status gpcl_deliver_exact(gpcl_call *call) {
  const gpcl_tally *tally;
  return gpcl_deliver(call, gpcl_exactly(0), &tally);
}

#endif
