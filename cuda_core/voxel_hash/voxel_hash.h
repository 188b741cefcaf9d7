/* OpenCL's voxel filter: a sparse hash finds the occupied cells, and only those are sorted. */
#ifndef GPCL_VOXEL_HASH_VOXEL_HASH_H
#define GPCL_VOXEL_HASH_VOXEL_HASH_H

#include "backend/gpu/gpu.h"
#include "voxel_hash/lists.h"

enum {
  GPCL_LAST_PORTABLE_KERNEL = GPCL_GPU_KERNEL_COUNT - 1,
  GPCL_VOXEL_HASH_ITEMS(GPCL_KERNEL_ID) GPCL_VOXEL_HASH_GROUPS(GPCL_KERNEL_ID)
      GPCL_OPENCL_KERNEL_COUNT
};

/* What an engine remembers from call to call. It sizes the table, and changes no result. */
typedef struct gpcl_hash_history {
  uint32_t cells;   /* to expect; 0 before the first call */
  uint32_t growths; /* how often a table was full */
} gpcl_hash_history;

/* As the table's `rank_cells`. */
gpcl_status gpcl_rank_by_hashing(gpcl_engine *engine, const gpcl_ranking *ranking,
                                 gpcl_hash_history *history);

#endif
