/* The grouping kernel that has a tuned loop for the CPU. */
#ifndef GPCL_GROUPING_CPU_KERNELS_H
#define GPCL_GROUPING_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_GROUPING_CPU_KERNELS(X) X(grouping_copy)
GPCL_GROUPING_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
