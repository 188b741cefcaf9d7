/* What a context's pools keep from one call to the next. */
#ifndef GPCL_CONTEXT_POOLS_H
#define GPCL_CONTEXT_POOLS_H

#include "context/context.h"

/* Makes the pools' memory free for this request, except the blocks that hold its inputs. */
void gpcl_reset_pools(gpcl_context *context, const gpcl_request *request);

/* Past `scratch_cap`, these free all that the request's inputs, and then its results, do not use.
 */
void gpcl_enforce_cap_before(gpcl_context *context, const gpcl_request *request);
void gpcl_enforce_cap_after(gpcl_context *context, const gpcl_request *request);

#endif
