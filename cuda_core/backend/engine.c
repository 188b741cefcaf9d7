#include "backend/engine.h"

#include <stdlib.h>

const gpcl_backend_table *gpcl_find_backend(gpcl_backend id, const char **why_not) {
  switch (id) {
  case GPCL_BACKEND_CPU:
    return &gpcl_cpu_backend;
  case GPCL_BACKEND_CUDA:
#ifdef GPCL_HAVE_CUDA
    return &gpcl_cuda_backend;
#else
    *why_not = "this build of gpcl has no CUDA back end; build it where nvcc is found";
    return NULL;
#endif
  case GPCL_BACKEND_OPENCL:
#ifdef GPCL_HAVE_OPENCL
    return &gpcl_opencl_backend;
#else
    *why_not = "this build of gpcl has no OpenCL back end; build it with the OpenCL headers";
    return NULL;
#endif
  default:
    *why_not = "only the cpu, cuda and opencl back ends have devices";
    return NULL;
  }
}

gpcl_status gpcl_engine_open(const gpcl_engine *settings, int device, gpcl_patience patience,
                             gpcl_engine **engine) {
  const gpcl_backend_table *table = settings->table;
  gpcl_engine *opened = calloc(1, table->engine_size);
  if (!opened)
    return GPCL_FAIL(settings->error, GPCL_ERROR_MEMORY, "out of host memory for a back end");
  *opened = *settings;
  for (int pool = 0; pool < GPCL_POOL_COUNT; pool++) {
    opened->pools[pool].engine = opened;
    opened->pools[pool].memory =
        pool == GPCL_POOL_STAGING ? GPCL_MEMORY_PINNED : GPCL_MEMORY_DEVICE;
  }
  const gpcl_status status = table->open ? table->open(opened, device, patience) : GPCL_OK;
  if (status == GPCL_OK)
    *engine = opened;
  else
    gpcl_engine_close(opened);
  return status;
}

/* Cleaning up must not replace the message of the failure that led to it. */
static bool enter_quietly(gpcl_engine *engine) {
  gpcl_error *error = engine->error, ignored = {{0}, 0};
  engine->error = &ignored;
  const bool entered = gpcl_engine_enter(engine, NULL, false) == GPCL_OK;
  if (entered)
    (void)gpcl_wait(engine);
  engine->error = error;
  return entered;
}

/* After a fork or the loss of the device, the blocks are beyond reach and are only forgotten. */
static void drop_memory(gpcl_engine *engine, bool reachable, bool spare_lent) {
  for (int pool = 0; pool < GPCL_POOL_COUNT; pool++)
    gpcl_pool_trim(&engine->pools[pool], reachable, spare_lent);
  free(engine->constants.host_copy);
  memset(&engine->constants, 0, sizeof engine->constants);
}

void gpcl_engine_trim(gpcl_engine *engine, bool spare_lent) {
  const bool entered = enter_quietly(engine);
  drop_memory(engine, entered, spare_lent);
  if (entered)
    gpcl_engine_leave(engine, false);
}

void gpcl_engine_close(gpcl_engine *engine) {
  if (!engine)
    return;
  const bool entered = enter_quietly(engine);
  drop_memory(engine, entered, false);
  if (entered && engine->table->close)
    engine->table->close(engine);
  if (entered)
    gpcl_engine_leave(engine, false);
  free(engine);
}

gpcl_status gpcl_engine_enter(gpcl_engine *engine, void *stream, bool device_memory) {
  return engine->table->enter ? engine->table->enter(engine, stream, device_memory) : GPCL_OK;
}

void gpcl_engine_leave(gpcl_engine *engine, bool work_pending) {
  if (engine->table->leave)
    engine->table->leave(engine, work_pending);
}

gpcl_status gpcl_filled_scratch(gpcl_engine *engine, size_t bytes, uint8_t byte, void *pointer) {
  void *block;
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_SCRATCH, bytes, &block));
  memcpy(pointer, &block, sizeof block);
  return gpcl_fill(engine, block, byte, bytes);
}

static gpcl_status grow_constants(gpcl_engine *engine, size_t bytes) {
  enum { USUAL_ROOM = 4096 }; /* holds the plan for any of PCL's common point types */
  const size_t room = GPCL_MAX(bytes, (size_t)USUAL_ROOM);
  engine->constants.room = 0;
  free(engine->constants.host_copy);
  engine->constants.host_copy = malloc(room);
  if (!engine->constants.host_copy)
    return GPCL_FAIL(engine->error, GPCL_ERROR_MEMORY, "out of host memory for %zu bytes", room);
  gpcl_pool_reset(&engine->pools[GPCL_POOL_CONSTANTS]);
  GPCL_TRY(gpcl_take(engine, GPCL_POOL_CONSTANTS, room, &engine->constants.data));
  engine->constants.room = room;
  return GPCL_OK;
}

gpcl_status gpcl_constants(gpcl_engine *engine, const void *data, size_t bytes, const void **copy) {
  *copy = data;
  if (gpcl_runs_on_host(engine))
    return GPCL_OK;
  if (bytes != engine->constants.bytes || memcmp(data, engine->constants.host_copy, bytes) != 0) {
    engine->constants.bytes = 0;
    if (bytes > engine->constants.room)
      GPCL_TRY(grow_constants(engine, bytes));
    GPCL_TRY(gpcl_transfer(engine, GPCL_TO_ENGINE, engine->constants.data, data, bytes));
    memcpy(engine->constants.host_copy, data, bytes);
    engine->constants.bytes = bytes;
  }
  *copy = engine->constants.data;
  return GPCL_OK;
}

gpcl_status gpcl_read_back(gpcl_engine *engine, void *to, const void *from, size_t bytes) {
  GPCL_TRY(gpcl_transfer(engine, GPCL_TO_HOST, to, from, bytes));
  return gpcl_wait(engine);
}

gpcl_status gpcl_make_pairs(gpcl_engine *engine, uint32_t count, gpcl_pairs *pairs) {
  *pairs = (gpcl_pairs){.count = count};
  GPCL_TRY(GPCL_SCRATCH(engine, count, &pairs->keys));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &pairs->values));
  GPCL_TRY(GPCL_SCRATCH(engine, count, &pairs->spare_keys));
  return GPCL_SCRATCH(engine, count, &pairs->spare_values);
}
