/* A device's compiled kernels. The kernels of one folder are compiled together, as a unit, so that
 * a first call waits only for the kernels that it needs. */
#ifndef GPCL_BACKEND_OPENCL_PROGRAMS_H
#define GPCL_BACKEND_OPENCL_PROGRAMS_H

#include "backend/opencl/driver.h"

extern const size_t gpcl_opencl_unit_count;

/* Loads the unit from the cache or compiles it, once in a process. The device is open. */
gpcl_status gpcl_opencl_build_unit(gpcl_opencl_device *device, size_t unit, gpcl_error *error);

/* The same for the unit that has this entry point. */
gpcl_status gpcl_opencl_find_program(gpcl_opencl_device *device, const char *entry,
                                     gpcl_error *error, cl_program *program);

#endif
