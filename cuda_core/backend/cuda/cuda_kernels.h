/* The CUDA back end's own kernel: see download.cu. */
#ifndef GPCL_BACKEND_CUDA_CUDA_KERNELS_H
#define GPCL_BACKEND_CUDA_CUDA_KERNELS_H

#include "backend/kernel.h"

#define GPCL_BACKEND_CUDA_CUDA_KERNELS(X) X(download)
GPCL_BACKEND_CUDA_CUDA_KERNELS(GPCL_DECLARE_CUDA_KERNEL)

#define GPCL_DOWNLOAD_THREADS 256u
#define GPCL_DOWNLOAD_PIECE 16u /* bytes that a thread copies at once */
#define GPCL_DOWNLOAD_SLOTS 7

typedef struct gpcl_download_slot {
  uint8_t *to;
  const uint8_t *from;
  const uint32_t *actual;
  uint32_t most;
  uint32_t size;
} gpcl_download_slot;

typedef struct gpcl_download_args {
  gpcl_download_slot slots[GPCL_DOWNLOAD_SLOTS];
} gpcl_download_args;

#endif
