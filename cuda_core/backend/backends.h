/* The back ends that this build has. */
#ifndef GPCL_BACKEND_BACKENDS_H
#define GPCL_BACKEND_BACKENDS_H

#include "backend/backend.h"

/* The length of an array that is indexed by gpcl_backend. */
#define GPCL_BACKEND_SLOTS (GPCL_BACKEND_OPENCL + 1)

/* The table of the CPU, CUDA or OpenCL back end; NULL, with the reason, if the build has none. */
const gpcl_backend_table *gpcl_find_backend(gpcl_backend id, const char **why_not);

#endif
