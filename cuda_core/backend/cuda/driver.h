/* The CUDA state that all contexts of a process share: the driver, and each device's primary
 * context and kernels. */
#ifndef GPCL_BACKEND_CUDA_DRIVER_H
#define GPCL_BACKEND_CUDA_DRIVER_H

#include "backend/backend.h"
#include "backend/symbols.h"

#include <cuda.h>

/* All of these are in CUDA 11.4. */
#define GPCL_CUDA_FUNCTIONS(X)                                                                     \
  X(cuInit)                                                                                        \
  X(cuDriverGetVersion)                                                                            \
  X(cuGetErrorString)                                                                              \
  X(cuDeviceGetCount)                                                                              \
  X(cuDeviceGet)                                                                                   \
  X(cuDeviceGetName)                                                                               \
  X(cuDeviceGetAttribute)                                                                          \
  X(cuDeviceTotalMem)                                                                              \
  X(cuDevicePrimaryCtxRetain)                                                                      \
  X(cuCtxPushCurrent)                                                                              \
  X(cuCtxPopCurrent)                                                                               \
  X(cuModuleLoadData)                                                                              \
  X(cuModuleGetFunction)                                                                           \
  X(cuStreamCreate)                                                                                \
  X(cuStreamDestroy)                                                                               \
  X(cuStreamSynchronize)                                                                           \
  X(cuStreamIsCapturing)                                                                           \
  X(cuStreamWaitEvent)                                                                             \
  X(cuEventCreate)                                                                                 \
  X(cuEventDestroy)                                                                                \
  X(cuEventRecord)                                                                                 \
  X(cuMemAlloc)                                                                                    \
  X(cuMemFree)                                                                                     \
  X(cuMemHostAlloc)                                                                                \
  X(cuMemFreeHost)                                                                                 \
  X(cuMemcpyHtoDAsync)                                                                             \
  X(cuMemcpyDtoHAsync)                                                                             \
  X(cuMemcpyDtoDAsync)                                                                             \
  X(cuMemsetD8Async)                                                                               \
  X(cuPointerGetAttribute)                                                                         \
  X(cuPointerGetAttributes)                                                                        \
  X(cuLaunchKernel)

typedef struct gpcl_cuda_api {
  GPCL_CUDA_FUNCTIONS(GPCL_DECLARE_SYMBOL)
} gpcl_cuda_api;

typedef struct gpcl_cuda_device {
  const gpcl_cuda_api *api;
  int number;
  int multiprocessors;
  CUcontext context;
  CUfunction kernels[GPCL_MOST_KERNELS];
} gpcl_cuda_device;

bool gpcl_cuda_describe(int number, gpcl_device_info *info);

/* Unless told to wait, starts the driver in the background and fails until it is ready. */
gpcl_status gpcl_cuda_find_device(int number, gpcl_patience patience, gpcl_error *error,
                                  const gpcl_cuda_device **device);

/* True once starting this device has shown that the machine has none at all. Never waits. */
bool gpcl_cuda_is_absent(int number);

/* Fails for good after a fork, a reset, or an error that has spoilt the context. */
gpcl_status gpcl_cuda_check_usable(const gpcl_cuda_device *device, gpcl_error *error);

/* Turns a driver's result into a status. After a sticky error, the device is marked as lost. */
gpcl_status gpcl_cuda_check(const gpcl_cuda_device *device, gpcl_error *error, const char *function,
                            CUresult result);

#endif
