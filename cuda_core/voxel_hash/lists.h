/* The kernels of the voxel hash. Only OpenCL runs them, so they are not in the portable lists. */
#ifndef GPCL_VOXEL_HASH_LISTS_H
#define GPCL_VOXEL_HASH_LISTS_H

#include "voxel_hash/claim.h"
#include "voxel_hash/sums.h"

#define GPCL_VOXEL_HASH_ITEMS(X)                                                                   \
  X(hash_number, 5)                                                                                \
  X(hash_divide, 8)

#define GPCL_VOXEL_HASH_GROUPS(X)                                                                  \
  X(hash_claim, 7)                                                                                 \
  X(hash_raise, 8)                                                                                 \
  X(hash_add, 8)

#endif
