/* How an operation starts a kernel that only CUDA has. It needs no header of CUDA's. */
#ifndef GPCL_BACKEND_CUDA_LAUNCH_H
#define GPCL_BACKEND_CUDA_LAUNCH_H

#include "backend/gpu/gpu.h"
#include "lists/cuda.h"

/* They are numbered after the group kernels. */
#define GPCL_CUDA_KERNEL_ID(name) GPCL_KERNEL_##name,
enum {
  GPCL_LAST_GROUP_KERNEL = GPCL_GPU_KERNEL_COUNT - 1,
  GPCL_CUDA_KERNELS(GPCL_CUDA_KERNEL_ID) GPCL_CUDA_KERNEL_COUNT
};

static inline bool gpcl_runs_tuned_cuda(const gpcl_engine *engine) {
  return engine->table->launch_tuned && !engine->portable;
}

/* Only if gpcl_runs_tuned_cuda(). The kernel's one parameter is a copy of `*args`. */
#define GPCL_LAUNCH_CUDA(engine, kernel, shape, args)                                              \
  (engine)->table->launch_tuned(engine, GPCL_KERNEL_##kernel, shape, args)

#endif
