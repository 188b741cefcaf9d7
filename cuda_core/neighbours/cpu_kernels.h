/* The neighbour kernels that have a tuned loop on the CPU. */
#ifndef GPCL_NEIGHBOURS_CPU_KERNELS_H
#define GPCL_NEIGHBOURS_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_NEIGHBOURS_CPU_KERNELS(X) X(find_nearest)
GPCL_NEIGHBOURS_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
