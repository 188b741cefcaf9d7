/* The kernels of this folder that have a tuned loop on the CPU. */
#ifndef GPCL_SELECT_CPU_KERNELS_H
#define GPCL_SELECT_CPU_KERNELS_H

#define GPCL_SELECT_CPU_KERNELS(X)                                                                 \
  X(test_box)                                                                                      \
  X(test_range)

#endif
