/* The caller's arrays, brought to where they are needed. */
#ifndef GPCL_CONTEXT_BRING_H
#define GPCL_CONTEXT_BRING_H

#include "context/call.h"

/* Points `*pointer` at the array in engine memory: at a copy, if it lives elsewhere. `pointer` is
 * the address of any object pointer. */
gpcl_status gpcl_bring_to_engine(gpcl_call *call, const void *data, size_t bytes,
                                 gpcl_memory memory, void *pointer);

/* The same for host memory. */
gpcl_status gpcl_bring_to_host(gpcl_call *call, const void *data, size_t bytes, gpcl_memory memory,
                               void *pointer);

#endif
