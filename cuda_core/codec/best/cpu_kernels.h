/* The context tree's tuned loop. */
#ifndef GPCL_CODEC_BEST_CPU_KERNELS_H
#define GPCL_CODEC_BEST_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_CODEC_BEST_CPU_KERNELS(X) X(gpc_make_children)
GPCL_CODEC_BEST_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
