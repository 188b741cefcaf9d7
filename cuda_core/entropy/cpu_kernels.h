/* The entropy coders' tuned loops. */
#ifndef GPCL_ENTROPY_CPU_KERNELS_H
#define GPCL_ENTROPY_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_ENTROPY_CPU_KERNELS(X) X(tans_code_stream)
GPCL_ENTROPY_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
