/* What a context's pools keep from one call to the next. */
#ifndef GPCL_CONTEXT_POOLS_H
#define GPCL_CONTEXT_POOLS_H

#include "context/context.h"
#include "context/request.h"

/* Makes the pools' memory free for this request, except the blocks that hold its inputs. */
void gpcl_reset_pools(gpcl_context *context, const gpcl_request *request);

/* If the context holds more than `scratch_cap`, these free every block but those that hold the
 * request's inputs (before it runs) or its inputs and results (after). */
void gpcl_enforce_cap_before(gpcl_context *context, const gpcl_request *request);
void gpcl_enforce_cap_after(gpcl_context *context, const gpcl_request *request);

#endif
