/* Every kernel of every operation, gathered by the build. */
#ifndef GPCL_BACKEND_REGISTRY_H
#define GPCL_BACKEND_REGISTRY_H

#include "backend/kernel.h"

/* In the order of their numbers, then NULL. */
extern const gpcl_kernel *const gpcl_all_kernels[];

/* By kernel number; NULL for a kernel that has none. */
extern gpcl_tuned_loop *const gpcl_tuned_loops[];

#endif
