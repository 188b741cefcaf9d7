/* The tuned loops of ordered frames. */
#ifndef GPCL_CODEC_ORDERED_CPU_KERNELS_H
#define GPCL_CODEC_ORDERED_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_CODEC_ORDERED_CPU_KERNELS(X)                                                          \
  X(ordered_model_stream)                                                                          \
  X(ordered_decode_beams)                                                                          \
  X(ordered_decode_stream)
GPCL_CODEC_ORDERED_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
