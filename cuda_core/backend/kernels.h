/* Every portable kernel, for the back ends to compile.
 *
 * An operation lists its kernels in headers of its own folder, which the build finds by name:
 *
 *   *kernels.h        X(name, buffers): the rule `gpcl_name(i, args)`, run once for each item i
 *   *group_kernels.h  X(name, buffers): run by groups of GPU threads; see backend/gpu/group.h
 *   *cpu_kernels.h    X(name): a tuned loop for an item kernel; see backend/cpu/cpu.h
 *   *cuda_kernels.h   X(name): an entry point in one of the folder's .cu files
 *
 * The struct `gpcl_name_args` of an item or group kernel starts with `buffers` pointers and has no
 * others: OpenCL must bind each one. */
#ifndef GPCL_BACKEND_KERNELS_H
#define GPCL_BACKEND_KERNELS_H

#include "lists/items.h"

#define GPCL_MOST_BUFFERS 8

#endif
