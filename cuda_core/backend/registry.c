#include "backend/registry.h"

#include "lists/cpu.h"
#include "lists/cuda.h"
#include "lists/groups.h"
#include "lists/items.h"
#include "lists/opencl.h"

#define EVERY_KERNEL(X)                                                                            \
  GPCL_ITEM_KERNELS(X) GPCL_GROUP_KERNELS(X) GPCL_OPENCL_KERNELS(X) GPCL_CUDA_KERNELS(X)

#define NUMBER(name, ...) NUMBER_OF_##name,
enum { EVERY_KERNEL(NUMBER) KERNEL_COUNT };
_Static_assert(KERNEL_COUNT <= GPCL_MOST_KERNELS, "raise GPCL_MOST_KERNELS");

#define DEFINE_KERNEL(name, kind, buffers, loop)                                                   \
  _Static_assert((buffers) <= GPCL_MOST_BUFFERS, #name " has too many pointers for OpenCL");       \
  _Static_assert(sizeof(gpcl_##name##_args) <= GPCL_MOST_ARGS_BYTES,                               \
                 #name " has too large a struct for OpenCL");                                      \
  const gpcl_kernel gpcl_##name##_kernel = {                                                       \
      "run_" #name, kind, NUMBER_OF_##name, sizeof(gpcl_##name##_args), buffers, loop};

/* The loop copies the arguments, so that the compiler knows that stores cannot change them. */
#define DEFINE_ITEM_KERNEL(name, buffers)                                                          \
  static void loop_##name(const void *args, uint32_t begin, uint32_t end) {                        \
    const gpcl_##name##_args copy = *(const gpcl_##name##_args *)args;                             \
    for (uint32_t i = begin; i < end; i++)                                                         \
      gpcl_##name(i, &copy);                                                                       \
  }                                                                                                \
  DEFINE_KERNEL(name, GPCL_ITEM_KERNEL, buffers, loop_##name)
#define DEFINE_GROUP_KERNEL(name, buffers) DEFINE_KERNEL(name, GPCL_GROUP_KERNEL, buffers, NULL)
#define DEFINE_OPENCL_KERNEL(name, buffers) DEFINE_KERNEL(name, GPCL_OPENCL_KERNEL, buffers, NULL)
#define DEFINE_CUDA_KERNEL(name)                                                                   \
  const gpcl_kernel gpcl_##name##_kernel = {                                                       \
      .entry = #name, .kind = GPCL_CUDA_KERNEL, .number = NUMBER_OF_##name};

GPCL_ITEM_KERNELS(DEFINE_ITEM_KERNEL)
GPCL_GROUP_KERNELS(DEFINE_GROUP_KERNEL)
GPCL_OPENCL_KERNELS(DEFINE_OPENCL_KERNEL)
GPCL_CUDA_KERNELS(DEFINE_CUDA_KERNEL)

#define ADDRESS(name, ...) &gpcl_##name##_kernel,
const gpcl_kernel *const gpcl_all_kernels[] = {EVERY_KERNEL(ADDRESS) NULL};

#define TUNED_LOOP(name) [NUMBER_OF_##name] = gpcl_cpu_##name,
gpcl_tuned_loop *const gpcl_tuned_loops[KERNEL_COUNT] = {GPCL_CPU_KERNELS(TUNED_LOOP)};
