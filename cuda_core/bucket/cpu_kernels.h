/* The kernels of this folder that have a tuned loop on the CPU. */
#ifndef GPCL_BUCKET_CPU_KERNELS_H
#define GPCL_BUCKET_CPU_KERNELS_H

#define GPCL_BUCKET_CPU_KERNELS(X) X(find_key_word)

#endif
