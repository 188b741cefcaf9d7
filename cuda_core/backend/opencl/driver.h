/* The OpenCL loader, its devices, and the program built for each: the process's share. */
#ifndef GPCL_BACKEND_OPENCL_DRIVER_H
#define GPCL_BACKEND_OPENCL_DRIVER_H

#include "backend/symbols.h"
#include "common/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define GPCL_OPENCL_FUNCTIONS(X)                                                                   \
  X(clGetPlatformIDs)                                                                              \
  X(clGetDeviceIDs)                                                                                \
  X(clGetDeviceInfo)                                                                               \
  X(clCreateContext)                                                                               \
  X(clReleaseContext)                                                                              \
  X(clCreateProgramWithSource)                                                                     \
  X(clBuildProgram)                                                                                \
  X(clGetProgramBuildInfo)                                                                         \
  X(clReleaseProgram)                                                                              \
  X(clCreateCommandQueue)                                                                          \
  X(clReleaseCommandQueue)                                                                         \
  X(clCreateKernel)                                                                                \
  X(clReleaseKernel)                                                                               \
  X(clCreateBuffer)                                                                                \
  X(clReleaseMemObject)                                                                            \
  X(clEnqueueWriteBuffer)                                                                          \
  X(clEnqueueReadBuffer)                                                                           \
  X(clEnqueueCopyBuffer)                                                                           \
  X(clEnqueueFillBuffer)                                                                           \
  X(clSetKernelArg)                                                                                \
  X(clEnqueueNDRangeKernel)                                                                        \
  X(clFinish)

typedef struct gpcl_opencl_api {
  GPCL_OPENCL_FUNCTIONS(GPCL_DECLARE_SYMBOL)
} gpcl_opencl_api;

typedef struct gpcl_opencl_device {
  const gpcl_opencl_api *api;
  cl_device_id id;
  cl_context context;
  cl_program program;
  bool has_doubles;
} gpcl_opencl_device;

/* Devices are numbered across all platforms, GPUs first. */
bool gpcl_opencl_describe(int number, gpcl_device_info *info);

/* Builds the program at the first call for each device. */
gpcl_status gpcl_opencl_find_device(int number, gpcl_error *error,
                                    const gpcl_opencl_device **device);

/* Fails in a child of fork, where the driver's threads are gone. */
gpcl_status gpcl_opencl_check_process(gpcl_error *error);

#endif
