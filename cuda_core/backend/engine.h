/* What operations use of a back end. */
#ifndef GPCL_BACKEND_ENGINE_H
#define GPCL_BACKEND_ENGINE_H

#include "backend/backend.h"

/* The table of the CPU, CUDA or OpenCL back end; NULL, with the reason, if the build has none. */
const gpcl_backend_table *gpcl_find_backend(gpcl_backend id, const char **why_not);

/* `settings` gives the table, error, workers and `portable`. */
gpcl_status gpcl_engine_open(const gpcl_engine *settings, int device, gpcl_patience patience,
                             gpcl_engine **engine);
void gpcl_engine_close(gpcl_engine *engine);

gpcl_status gpcl_engine_enter(gpcl_engine *engine, void *stream, bool device_memory);
void gpcl_engine_leave(gpcl_engine *engine, bool work_pending);

/* Frees the engine's memory, or with `spare_lent` all but the results lent to the caller. */
void gpcl_engine_trim(gpcl_engine *engine, bool spare_lent);

static inline bool gpcl_runs_on_host(const gpcl_engine *engine) {
  return engine->table->id == GPCL_BACKEND_CPU;
}

/* Memory that holds until the next call. `pointer` is the address of any object pointer. */
static inline gpcl_status gpcl_take(gpcl_engine *engine, int pool, size_t bytes, void *pointer) {
  void *block = NULL;
  const gpcl_status status = gpcl_pool_take(&engine->pools[pool], bytes, &block);
  memcpy(pointer, &block, sizeof block);
  return status;
}

/* Points `*pointer` at `count` elements of scratch. */
#define GPCL_SCRATCH(engine, count, pointer)                                                       \
  gpcl_take(engine, GPCL_POOL_SCRATCH, (size_t)(count) * sizeof **(pointer), pointer)

/* The same, with every byte set. */
#define GPCL_FILLED_SCRATCH(engine, count, byte, pointer)                                          \
  gpcl_filled_scratch(engine, (size_t)(count) * sizeof **(pointer), byte, pointer)
gpcl_status gpcl_filled_scratch(gpcl_engine *engine, size_t bytes, uint8_t byte, void *pointer);

/* A copy of `data` in engine memory, sent only if it differs from the last. One use in a call. */
gpcl_status gpcl_constants(gpcl_engine *engine, const void *data, size_t bytes, const void **copy);

static inline gpcl_status gpcl_transfer(gpcl_engine *engine, gpcl_direction direction, void *to,
                                        const void *from, size_t bytes) {
  return bytes ? engine->table->copy(engine, direction, to, from, bytes) : GPCL_OK;
}

static inline gpcl_status gpcl_fill(gpcl_engine *engine, void *data, uint8_t byte, size_t bytes) {
  return bytes ? engine->table->fill(engine, data, byte, bytes) : GPCL_OK;
}

static inline gpcl_status gpcl_wait(gpcl_engine *engine) {
  return engine->table->wait(engine);
}

/* Copies to the host and waits. */
gpcl_status gpcl_read_back(gpcl_engine *engine, void *to, const void *from, size_t bytes);

/* Runs a portable kernel; the remaining arguments initialise its struct. */
#define GPCL_LAUNCH(engine, kernel, extent, ...)                                                   \
  (engine)->table->launch(engine, GPCL_KERNEL_##kernel, extent,                                    \
                          &(const gpcl_##kernel##_args){__VA_ARGS__})

/* Takes scratch for all four arrays. */
gpcl_status gpcl_make_pairs(gpcl_engine *engine, uint32_t count, gpcl_pairs *pairs);

static inline void gpcl_swap_pairs(gpcl_pairs *pairs) {
  *pairs = (gpcl_pairs){pairs->spare_keys, pairs->spare_values, pairs->keys,
                        pairs->values,     pairs->count,        pairs->wanted};
}

#endif
