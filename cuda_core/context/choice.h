/* Which GPU `auto` uses: CUDA's, or where there is no CUDA device, an OpenCL GPU. */
#ifndef GPCL_CONTEXT_CHOICE_H
#define GPCL_CONTEXT_CHOICE_H

#include "context/context.h"

/* Sets `*id` to one of the two. Fails, with the reason, unless that GPU can take work now. */
gpcl_status gpcl_choose_gpu(gpcl_context *context, gpcl_patience patience, gpcl_backend *id);

/* For an OpenCL GPU that is asked for by name: compiles now what its calls would wait for. */
void gpcl_compile_ahead(const gpcl_context *context);

#endif
