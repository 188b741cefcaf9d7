#include "context/resident.h"

static gpcl_status take_memory(gpcl_engine *engine, gpcl_resident *resident, void **data) {
  gpcl_pool *pool = &resident->pools[engine->table->id];
  if (!pool->engine)
    *pool = gpcl_make_pool(engine, GPCL_MEMORY_DEVICE);
  gpcl_pool_reset(pool);
  return gpcl_pool_take(pool, resident->bytes, data);
}

void gpcl_forget_resident(gpcl_resident *resident) {
  memset(resident->copies, 0, sizeof resident->copies);
  resident->bytes = 0;
}

gpcl_status gpcl_renew_resident(gpcl_call *call, gpcl_resident *resident, size_t bytes,
                                uint8_t **data) {
  gpcl_forget_resident(resident);
  resident->bytes = bytes;
  void *memory;
  GPCL_TRY(take_memory(call->engine, resident, &memory));
  *data = memory;
  return GPCL_OK;
}

void gpcl_commit_resident(const gpcl_call *call, gpcl_resident *resident, const uint8_t *data) {
  resident->copies[call->engine->table->id] = data;
}

/* A back end that has a copy; GPCL_BACKEND_SLOTS if there is none. */
static int find_holder(const gpcl_resident *resident) {
  int id = GPCL_BACKEND_CPU;
  while (id < GPCL_BACKEND_SLOTS && !resident->copies[id])
    id++;
  return id;
}

bool gpcl_has_contents(const gpcl_resident *resident) {
  return find_holder(resident) < GPCL_BACKEND_SLOTS;
}

static gpcl_status copy_to_host(gpcl_call *call, gpcl_resident *resident) {
  const int id = find_holder(resident);
  gpcl_engine *holder = resident->pools[id].engine;
  void *copy;
  GPCL_TRY(take_memory(call->host, resident, &copy));
  const bool is_entered = holder == call->cuda;
  if (!is_entered)
    GPCL_TRY(gpcl_engine_enter(holder, NULL, false));
  const gpcl_status status = gpcl_read_back(holder, copy, resident->copies[id], resident->bytes);
  if (!is_entered)
    gpcl_engine_leave(holder, false);
  if (status == GPCL_OK)
    resident->copies[GPCL_BACKEND_CPU] = copy;
  return status;
}

gpcl_status gpcl_find_resident(gpcl_call *call, gpcl_resident *resident, const uint8_t **data) {
  const uint8_t **here = &resident->copies[call->engine->table->id];
  if (!*here && !resident->copies[GPCL_BACKEND_CPU])
    GPCL_TRY(copy_to_host(call, resident));
  if (!*here) {
    void *copy;
    GPCL_TRY(take_memory(call->engine, resident, &copy));
    GPCL_TRY(gpcl_transfer(call->engine, GPCL_TO_ENGINE, copy, resident->copies[GPCL_BACKEND_CPU],
                           resident->bytes));
    GPCL_TRY(gpcl_wait(call->engine));
    *here = copy;
  }
  *data = *here;
  return GPCL_OK;
}

size_t gpcl_resident_use(const gpcl_resident *resident) {
  size_t bytes = 0;
  for (int id = 0; id < GPCL_BACKEND_SLOTS; id++)
    bytes += resident->pools[id].bytes;
  return bytes;
}

/* After a fork or the loss of the device the blocks are only forgotten, and that is no error. */
void gpcl_free_resident(gpcl_resident *resident) {
  for (int id = 0; id < GPCL_BACKEND_SLOTS; id++) {
    gpcl_engine *engine = resident->pools[id].engine;
    if (!engine)
      continue;
    const gpcl_error error = *engine->error;
    engine->error->calls_until_fault = 0;
    const bool entered = gpcl_engine_enter(engine, NULL, false) == GPCL_OK;
    gpcl_pool_trim(&resident->pools[id], entered, false);
    if (entered)
      gpcl_engine_leave(engine, false);
    *engine->error = error;
  }
  memset(resident, 0, sizeof *resident);
}
