/* The CUDA entry point of every group kernel. */
#include "backend/cuda/entry.cuh"
#include "lists/groups.h"

#define GROUP_KERNEL(name, buffers)                                                                \
  GPCL_ENTRY(GPCL_GROUP_SIZE) run_##name(const gpcl_##name##_args args) {                          \
    __shared__ uint64_t shared[GPCL_LOCAL_WORDS / 2];                                              \
    gpcl_##name(&args, (uint32_t *)shared);                                                        \
  }

GPCL_GROUP_KERNELS(GROUP_KERNEL)
