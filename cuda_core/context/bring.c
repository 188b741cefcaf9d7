#include "context/bring.h"

#include "context/buffer.h"

gpcl_status gpcl_bring_to_host(gpcl_call *call, const void *data, size_t bytes, gpcl_memory memory,
                               void *pointer) {
  if (memory == GPCL_MEMORY_BUFFER) {
    gpcl_call on_host = {.engine = call->host, .host = call->host, .cuda = call->cuda};
    GPCL_TRY(gpcl_read_buffer(&on_host, data, &data));
  } else if (memory == GPCL_MEMORY_DEVICE) {
    void *copy;
    GPCL_TRY(gpcl_take(call->host, GPCL_POOL_COPIES, bytes, &copy));
    GPCL_TRY(gpcl_read_back(call->cuda, copy, data, bytes));
    data = copy;
  }
  memcpy(pointer, &data, sizeof data);
  return GPCL_OK;
}

gpcl_status gpcl_bring_to_engine(gpcl_call *call, const void *data, size_t bytes,
                                 gpcl_memory memory, void *pointer) {
  if (memory == GPCL_MEMORY_BUFFER) {
    GPCL_TRY(gpcl_read_buffer(call, data, &data));
  } else if (!gpcl_engine_reaches(call, memory)) {
    GPCL_TRY(gpcl_bring_to_host(call, data, bytes, memory, &data));
    if (call->engine != call->host) {
      void *copy;
      GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_COPIES, bytes, &copy));
      GPCL_TRY(gpcl_transfer(call->engine, GPCL_TO_ENGINE, copy, data, bytes));
      data = copy;
    }
  }
  memcpy(pointer, &data, sizeof data);
  return GPCL_OK;
}
