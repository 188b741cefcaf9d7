#include "context/result.h"

#include "context/buffer.h"

bool gpcl_overlaps_input(const gpcl_call *call, const gpcl_result *result) {
  const uintptr_t begin = (uintptr_t)result->array->data;
  const uintptr_t end =
      begin + GPCL_MIN(result->array->capacity, result->extent.most) * result->size;
  for (int i = 0; i < GPCL_MOST_INPUTS; i++) {
    const uintptr_t input = (uintptr_t)call->inputs[i].data;
    if (call->inputs[i].memory != GPCL_MEMORY_BUFFER && input < end &&
        begin < input + call->inputs[i].bytes)
      return true;
  }
  return false;
}

bool gpcl_may_write_early(const gpcl_call *call, const gpcl_result *result, size_t count) {
  return !gpcl_is_lent(result) && result->array->capacity >= count &&
         !gpcl_overlaps_input(call, result);
}

/* A wrong pointer would fault the device, and with it every other user of it in the process. */
static gpcl_status append(gpcl_call *call, const gpcl_result *result) {
  const gpcl_array *array = result->array;
  const size_t bytes = GPCL_MIN(array->capacity, result->extent.most) * result->size;
  if (call->cuda)
    GPCL_TRY(call->cuda->table->check_memory(call->cuda, result->name, array->data, bytes,
                                             array->memory));
  call->results[call->result_count++] = *result;
  return GPCL_OK;
}

gpcl_status gpcl_add_result(gpcl_call *call, gpcl_array *array, const char *name, uint32_t size,
                            gpcl_extent extent, void *pointer) {
  const size_t bytes = (size_t)extent.most * size;
  if (!array)
    return gpcl_take(call->engine, GPCL_POOL_SCRATCH, bytes, pointer);
  gpcl_result result = {.array = array, .name = name, .size = size, .extent = extent};
  const bool is_buffer = array->memory == GPCL_MEMORY_BUFFER;
  if (is_buffer && !extent.actual)
    GPCL_TRY(gpcl_begin_buffer_write(call, array->data, bytes, &result.data));
  else if (!is_buffer && gpcl_engine_reaches(call, array->memory) &&
           gpcl_may_write_early(call, &result, extent.most))
    result.data = array->data;
  else
    GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_COPIES, bytes, &result.data));
  memcpy(pointer, &result.data, sizeof result.data);
  return append(call, &result);
}

/* NOLINTBEGIN(readability-non-const-parameter): a result's data is writable. */
gpcl_status gpcl_add_picked_points(gpcl_call *call, gpcl_array *array, const gpcl_input *input,
                                   uint32_t *indices, gpcl_extent extent) {
  /* NOLINTEND(readability-non-const-parameter) */
  return append(call, &(gpcl_result){.array = array,
                                     .name = "points",
                                     .size = (uint32_t)input->cloud.stride,
                                     .extent = extent,
                                     .data = indices,
                                     .picked_from = input});
}

gpcl_status gpcl_add_summary(gpcl_call *call, uint32_t bytes, void *pointer) {
  call->summary = (gpcl_summary){.bytes = bytes};
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_SCRATCH, bytes, &call->summary.data));
  memcpy(pointer, &call->summary.data, sizeof call->summary.data);
  return GPCL_OK;
}
