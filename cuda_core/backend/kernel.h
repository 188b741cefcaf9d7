/* How an operation declares its kernels, and how the back ends know one.
 *
 * An operation lists its kernels in headers of its own folder. The build finds these by name, and
 * the name says what kind of kernel the header lists:
 *
 *   *kernels.h         X(name, buffers): `gpcl_name(i, args)`, run once for each item i on any
 *                      back end
 *   *group_kernels.h   X(name, buffers): `gpcl_name(args, local_memory)`, run by groups of GPU
 *                      threads; see backend/gpu/group.h
 *   *opencl_kernels.h  X(name, buffers): the same, for OpenCL alone. Launched as an item kernel, it
 *                      gets enough groups to have a thread for each item
 *   *cuda_kernels.h    X(name): a __global__ function in one of the folder's .cu files
 *   *cpu_kernels.h     X(name): `gpcl_cpu_name`, a tuned CPU loop for the item kernel `name`
 *
 * The list is a macro named after the header's path: voxel/sort_kernels.h defines
 * GPCL_VOXEL_SORT_KERNELS(X). The header then passes it one of the GPCL_DECLARE macros below.
 *
 * A kernel with `buffers` takes a struct `gpcl_name_args`. That starts with so many pointers and
 * has no others, because OpenCL must bind each one. */
#ifndef GPCL_BACKEND_KERNEL_H
#define GPCL_BACKEND_KERNEL_H

#include "common/portable.h"

#define GPCL_MOST_BUFFERS 8
#define GPCL_MOST_ARGS_BYTES 512 /* half of what OpenCL guarantees for all arguments */

#ifdef GPCL_ON_HOST

/* Over all operations. It sizes the back ends' tables, and the build fails if it is too small. */
#define GPCL_MOST_KERNELS 256

typedef enum gpcl_kernel_kind {
  GPCL_ITEM_KERNEL,
  GPCL_GROUP_KERNEL,
  GPCL_OPENCL_KERNEL,
  GPCL_CUDA_KERNEL
} gpcl_kernel_kind;

typedef struct gpcl_kernel {
  const char *entry; /* its name in the compiled GPU program */
  gpcl_kernel_kind kind;
  uint32_t number; /* below GPCL_MOST_KERNELS */
  uint32_t args_size;
  uint32_t buffers;
  /* For an item kernel: runs items [begin, end) on the calling thread. */
  void (*loop)(const void *args, uint32_t begin, uint32_t end);
} gpcl_kernel;

/* Runs as many items from `begin` on as suit it, up to `end`. Returns the first item that it has
 * left for the portable loop. */
typedef uint32_t gpcl_tuned_loop(const void *args, uint32_t begin, uint32_t end);

#define GPCL_DECLARE_CUDA_KERNEL(name) extern const gpcl_kernel gpcl_##name##_kernel;
#define GPCL_DECLARE_TUNED_LOOP(name) gpcl_tuned_loop gpcl_cpu_##name;

#else
#define GPCL_DECLARE_CUDA_KERNEL(name)
#endif

#define GPCL_DECLARE_KERNEL(name, buffers) GPCL_DECLARE_CUDA_KERNEL(name)

#endif
