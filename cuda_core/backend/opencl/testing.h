/* Hooks for the project's own tests of OpenCL. Not installed, and no part of the interface. */
#ifndef GPCL_BACKEND_OPENCL_TESTING_H
#define GPCL_BACKEND_OPENCL_TESTING_H

#include "backend/opencl/api.h"

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `patch` may replace the loader's functions, when they are loaded and before any is called. */
GPCL_API void gpcl_test_patch_opencl(void (*patch)(gpcl_opencl_api *api));

#ifdef __cplusplus
}
#endif

#endif
