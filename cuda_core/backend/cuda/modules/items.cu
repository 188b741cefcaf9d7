/* The CUDA entry point of every item kernel. */
#include "backend/cuda/entry.cuh"
#include "backend/gpu/group.h"
#include "lists/items.h"

#define ITEM_KERNEL(name, buffers)                                                                 \
  GPCL_ENTRY(GPCL_GROUP_SIZE)                                                                      \
  run_##name(const gpcl_##name##_args args, uint32_t most, const uint32_t *actual) {               \
    const uint32_t i = blockIdx.x * GPCL_GROUP_SIZE + threadIdx.x;                                 \
    if (i < (actual ? *actual : most))                                                             \
      gpcl_##name(i, &args);                                                                       \
  }

GPCL_ITEM_KERNELS(ITEM_KERNEL)
