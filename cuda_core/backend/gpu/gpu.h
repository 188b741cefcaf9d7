/* What the CUDA and OpenCL back ends share: given a way to start groups, the rest follows. */
#ifndef GPCL_BACKEND_GPU_GPU_H
#define GPCL_BACKEND_GPU_GPU_H

#include "backend/engine.h"
#include "lists/groups.h"

/* Group kernels are numbered after the portable ones. */
enum {
  GPCL_LAST_ITEM_KERNEL = GPCL_KERNEL_COUNT - 1,
  GPCL_GROUP_KERNELS(GPCL_KERNEL_ID) GPCL_GPU_KERNEL_COUNT
};

typedef struct gpcl_kernel_info {
  const char *entry; /* its name in the compiled program */
  size_t args_size;
  unsigned buffers;
} gpcl_kernel_info;

#define GPCL_DESCRIBE_KERNEL(name, buffers) {"run_" #name, sizeof(gpcl_##name##_args), buffers},
extern const gpcl_kernel_info gpcl_gpu_kernels[GPCL_GPU_KERNEL_COUNT];

typedef struct gpcl_gpu_engine {
  gpcl_engine engine;
  /* Starts groups of GPCL_GROUP_SIZE threads. Group kernels are given `extent` and ignore it. */
  gpcl_status (*start)(gpcl_engine *engine, int kernel, uint32_t groups, gpcl_extent extent,
                       const void *args);
} gpcl_gpu_engine;

/* Runs a group kernel, unless gpcl_runs_on_host(); the last arguments initialise its struct. */
#define GPCL_LAUNCH_GROUPS(engine, kernel, groups, ...)                                            \
  gpcl_gpu_launch_groups(engine, GPCL_KERNEL_##kernel, groups,                                     \
                         &(const gpcl_##kernel##_args){__VA_ARGS__})
gpcl_status gpcl_gpu_launch_groups(gpcl_engine *engine, int kernel, uint32_t groups,
                                   const void *args);

gpcl_status gpcl_gpu_launch(gpcl_engine *engine, gpcl_kernel kernel, gpcl_extent extent,
                            const void *args);
gpcl_status gpcl_gpu_find_bounds(gpcl_engine *engine, const gpcl_points *points,
                                 gpcl_bounds *bounds);
gpcl_status gpcl_gpu_sort(gpcl_engine *engine, gpcl_pairs *pairs, uint32_t bits);
gpcl_status gpcl_gpu_compact(gpcl_engine *engine, const gpcl_compaction *compaction);

#endif
