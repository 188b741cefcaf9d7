/* Hooks for the project's own tests. Not installed, and no part of the interface. */
#ifndef GPCL_COMMON_TESTING_H
#define GPCL_COMMON_TESTING_H

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The n-th driver call from now, counted from 1, fails once. 0 disarms. */
GPCL_API void gpcl_test_fail_gpu_call(gpcl_context *context, long n);

/* True until that failure has happened. */
GPCL_API bool gpcl_test_fault_pending(const gpcl_context *context);

/* Makes `auto` wait for this back end and take it for every size, so that OpenCL on a CPU can
 * stand in for a GPU. */
GPCL_API void gpcl_test_auto_picks(gpcl_context *context, gpcl_backend backend);

/* How often the OpenCL voxel filter of this context found its hash table full. */
GPCL_API uint32_t gpcl_test_table_growths(const gpcl_context *context);

/* Blocks that the pools of all contexts hold now. */
GPCL_API long gpcl_test_live_blocks(void);

#ifdef __cplusplus
}
#endif

#endif
