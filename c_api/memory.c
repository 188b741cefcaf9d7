/* The caller's own memory, for programs without CUDA headers. */
#include "checks.h"

static gpcl_status enter_owner(gpcl_context *context, bool of_cuda, gpcl_engine **engine) {
  GPCL_TRY(gpcl_find_engine(context, of_cuda ? GPCL_BACKEND_CUDA : GPCL_BACKEND_CPU,
                            GPCL_WAKE_AND_WAIT, engine));
  return gpcl_engine_enter(*engine, context->stream, true);
}

gpcl_status gpcl_allocate(gpcl_context *context, gpcl_memory memory, size_t bytes, void **data) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_given(&context->error, data, "data"));
  *data = NULL;
  GPCL_TRY(gpcl_check_memory_kind(&context->error, memory, "the allocation"));
  gpcl_engine *engine;
  GPCL_TRY(enter_owner(context, memory != GPCL_MEMORY_HOST, &engine));
  const gpcl_status status = engine->table->allocate(engine, memory, GPCL_MAX(bytes, 1), data);
  gpcl_engine_leave(engine, false);
  return status;
}

void gpcl_free(gpcl_context *context, gpcl_memory memory, void *data) {
  gpcl_engine *engine;
  if (!context || !data || enter_owner(context, memory != GPCL_MEMORY_HOST, &engine) != GPCL_OK)
    return;
  engine->table->release(engine, memory, data);
  gpcl_engine_leave(engine, false);
}

static gpcl_status copy_with_cuda(gpcl_engine *cuda, void *to, gpcl_memory to_memory,
                                  const void *from, gpcl_memory from_memory, size_t bytes) {
  GPCL_TRY(cuda->table->check_memory(cuda, "to", to, bytes, to_memory));
  GPCL_TRY(cuda->table->check_memory(cuda, "from", from, bytes, from_memory));
  const gpcl_direction direction = to_memory != GPCL_MEMORY_DEVICE     ? GPCL_TO_HOST
                                   : from_memory != GPCL_MEMORY_DEVICE ? GPCL_TO_ENGINE
                                                                       : GPCL_WITHIN_ENGINE;
  GPCL_TRY(gpcl_transfer(cuda, direction, to, from, bytes));
  return gpcl_wait(cuda);
}

gpcl_status gpcl_copy(gpcl_context *context, void *to, gpcl_memory to_memory, const void *from,
                      gpcl_memory from_memory, size_t bytes) {
  GPCL_TRY(gpcl_begin(context));
  GPCL_TRY(gpcl_check_memory_kind(&context->error, to_memory, "to"));
  GPCL_TRY(gpcl_check_memory_kind(&context->error, from_memory, "from"));
  if (bytes == 0)
    return GPCL_OK;
  GPCL_TRY(gpcl_check_given(&context->error, to, "to"));
  GPCL_TRY(gpcl_check_given(&context->error, from, "from"));
  if (to_memory != GPCL_MEMORY_DEVICE && from_memory != GPCL_MEMORY_DEVICE) {
    memmove(to, from, bytes);
    return GPCL_OK;
  }
  gpcl_engine *cuda;
  GPCL_TRY(enter_owner(context, true, &cuda));
  const gpcl_status status = copy_with_cuda(cuda, to, to_memory, from, from_memory, bytes);
  gpcl_engine_leave(cuda, false);
  return status;
}
