/* The codec's tuned loops. */
#ifndef GPCL_CODEC_CPU_KERNELS_H
#define GPCL_CODEC_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_CODEC_CPU_KERNELS(X)                                                                  \
  X(gpc_model_stream)                                                                              \
  X(gpc_decode_stream)
GPCL_CODEC_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
