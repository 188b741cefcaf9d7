#include "backend/backend.h"
#include "testing.h"

#include <stdatomic.h>
#include <stdlib.h>

/* AddressSanitizer is told where each piece ends, so that it sees overruns inside a block. */
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define GUARD_BYTES 64
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define GUARD_BYTES 0
#endif

#define ALIGNMENT ((size_t)256)
/* Small pieces share a block, since a driver takes 100 microseconds or more to allocate one. */
#define SMALLEST_BLOCK ((size_t)64 << 10)
/* Scans vary in size by a few percent: an eighth to spare saves growing again. */
#define MOST_SPARE ((size_t)1 << 20)

typedef struct gpcl_block {
  struct gpcl_block *next;
  char *base;
  size_t size;
  size_t used;
  bool held;
} gpcl_block;

static atomic_long live_blocks;

long gpcl_test_live_blocks(void) {
  return atomic_load(&live_blocks);
}

static size_t align_up(size_t bytes) {
  return GPCL_DIVIDE_UP(bytes, ALIGNMENT) * ALIGNMENT;
}

static bool is_malloced(const gpcl_pool *pool) {
  return pool->engine->table->id == GPCL_BACKEND_CPU;
}

static void remove_block(gpcl_pool *pool, gpcl_block **link, bool reachable) {
  gpcl_block *block = *link;
  *link = block->next;
  if (reachable)
    pool->engine->table->release(pool->engine, pool->memory, block->base);
  pool->bytes -= block->size;
  atomic_fetch_sub(&live_blocks, 1);
  free(block);
}

/* Frees the blocks that this call has not touched, which are too small, and adds one. */
static gpcl_status grow(gpcl_pool *pool, size_t bytes, gpcl_block **added) {
  gpcl_block **link = &pool->blocks;
  while (*link) {
    if ((*link)->used == 0 && !(*link)->held)
      remove_block(pool, link, true);
    else
      link = &(*link)->next;
  }
  gpcl_engine *engine = pool->engine;
  gpcl_block *block = calloc(1, sizeof *block);
  if (!block)
    return GPCL_FAIL(engine->error, GPCL_ERROR_MEMORY, "out of host memory");
  block->size = GPCL_MAX(align_up(bytes), SMALLEST_BLOCK);
  void *base = NULL;
  const gpcl_status status = engine->table->allocate(engine, pool->memory, block->size, &base);
  if (status != GPCL_OK) {
    free(block);
    return status;
  }
  block->base = base;
  if (is_malloced(pool))
    ASAN_POISON_MEMORY_REGION(base, block->size);
  pool->bytes += block->size;
  pool->allocations++;
  atomic_fetch_add(&live_blocks, 1);
  *added = *link = block;
  return GPCL_OK;
}

static gpcl_status take_from_loan(gpcl_pool *pool, size_t needed, void **piece) {
  if (needed > pool->loan.bytes)
    return GPCL_FAIL(pool->engine->error, GPCL_ERROR_ARGUMENT, "the workspace is too small");
  *piece = pool->loan.data;
  pool->loan = (gpcl_loan){pool->loan.data + needed, pool->loan.bytes - needed};
  return GPCL_OK;
}

gpcl_status gpcl_pool_take(gpcl_pool *pool, size_t bytes, void **piece) {
  const size_t needed = align_up(GPCL_MAX(bytes, 1) + GUARD_BYTES);
  if (pool->loan.data)
    return take_from_loan(pool, needed, piece);
  gpcl_block *block = pool->blocks;
  while (block && (block->held || block->size - block->used < needed))
    block = block->next;
  if (!block)
    GPCL_TRY(grow(pool, needed + GPCL_MIN(needed / 8, MOST_SPARE), &block));
  *piece = block->base + block->used;
  block->used += needed;
  if (is_malloced(pool))
    ASAN_UNPOISON_MEMORY_REGION(*piece, bytes);
  return GPCL_OK;
}

void gpcl_pool_reset(gpcl_pool *pool) {
  pool->loan = (gpcl_loan){0};
  for (gpcl_block *block = pool->blocks; block; block = block->next) {
    if (is_malloced(pool))
      ASAN_POISON_MEMORY_REGION(block->base, block->size);
    block->used = 0;
    block->held = false;
  }
}

void gpcl_pool_hold(gpcl_pool *pool, const void *address) {
  for (gpcl_block *block = pool->blocks; block; block = block->next) {
    if ((uintptr_t)address - (uintptr_t)block->base >= block->size)
      continue;
    block->held = true;
    if (is_malloced(pool))
      ASAN_UNPOISON_MEMORY_REGION(block->base, block->size);
  }
}

gpcl_status gpcl_pool_reserve(gpcl_pool *pool, size_t bytes) {
  gpcl_block *block = pool->blocks;
  while (block && block->size < bytes)
    block = block->next;
  if (block || bytes == 0)
    return GPCL_OK;
  if (bytes > SIZE_MAX / 2)
    return GPCL_FAIL(pool->engine->error, GPCL_ERROR_MEMORY, "cannot reserve %zu bytes", bytes);
  gpcl_pool_reset(pool);
  return grow(pool, bytes, &block);
}

void gpcl_pool_trim(gpcl_pool *pool, bool reachable, bool spare_held) {
  gpcl_block **link = &pool->blocks;
  while (*link) {
    if (spare_held && (*link)->held)
      link = &(*link)->next;
    else
      remove_block(pool, link, reachable);
  }
}
