/* Memory that a call takes piece by piece and the next call takes again. Blocks are kept, so a
 * steady stream of scans allocates nothing. */
#ifndef GPCL_BACKEND_POOL_H
#define GPCL_BACKEND_POOL_H

#include "common/error.h"

/* Memory of the caller's, aligned as a piece is. */
typedef struct gpcl_loan {
  char *data;
  size_t bytes;
} gpcl_loan;

typedef struct gpcl_pool {
  struct gpcl_engine *engine;
  gpcl_memory memory;
  struct gpcl_block *blocks;
  size_t bytes;
  uint64_t allocations;
  gpcl_loan loan; /* if set, the only source of pieces until the next reset */
} gpcl_pool;

/* `*piece` is aligned to 256 bytes and is never NULL, even for 0 bytes. */
gpcl_status gpcl_pool_take(gpcl_pool *pool, size_t bytes, void **piece);

/* Takes back every piece. */
void gpcl_pool_reset(gpcl_pool *pool);

/* Keeps the block that `address` lies in, if any, as it is until the next reset. */
void gpcl_pool_hold(gpcl_pool *pool, const void *address);

/* Replaces the pool's blocks by one of at least `bytes`, unless it has such a block. */
gpcl_status gpcl_pool_reserve(gpcl_pool *pool, size_t bytes);

/* Frees the blocks; unless they are `reachable`, only forgets them. */
void gpcl_pool_trim(gpcl_pool *pool, bool reachable, bool spare_held);

#endif
