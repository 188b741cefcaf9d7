/* The codec's tuned loops. */
#ifndef GPCL_CODEC_CPU_KERNELS_H
#define GPCL_CODEC_CPU_KERNELS_H

#include "backend/kernel.h"

#define GPCL_CODEC_CPU_KERNELS(X)                                                                  \
  X(gpc_model_stream)                                                                              \
  X(gpc_decode_stream)                                                                             \
  X(ordered_find_beam)                                                                             \
  X(ordered_model_stream)                                                                          \
  X(ordered_decode_beams)                                                                          \
  X(ordered_decode_stream)                                                                         \
  X(tans_fit_table)                                                                                \
  X(tans_code_stream)                                                                              \
  X(tans_expand_table)
GPCL_CODEC_CPU_KERNELS(GPCL_DECLARE_TUNED_LOOP)

#endif
