/* Which back end runs a request, and what happens when it fails. */
#ifndef GPCL_CONTEXT_DISPATCH_H
#define GPCL_CONTEXT_DISPATCH_H

#include "context/context.h"
#include "context/request.h"

/* Picks a back end and runs the request there; under `auto`, again on the CPU if that fails. */
gpcl_status gpcl_dispatch(gpcl_context *context, const gpcl_request *request);

/* Opens the back end that large clouds would get, and records it as the last one. */
gpcl_status gpcl_wake(gpcl_context *context, gpcl_engine **engine);

#endif
