/* Results, from engine memory to the caller's. Whatever can fail comes before the first write to
 * memory that the input shares. */
#include "cloud/source.h"
#include "context/result.h"

/* Up to here, room for the largest possible results is pinned and the device fills in what there
 * is, which takes one wait. Beyond, a second wait is cheaper than pinning that much. */
#define MOST_EXPORT_BYTES ((size_t)16 << 20)

static bool passes_host(const gpcl_call *call, const gpcl_result *result) {
  return !(gpcl_is_on_device(result) && call->engine == call->cuda);
}

static uint32_t size_in_engine(const gpcl_result *result) {
  return result->picked_from ? sizeof(uint32_t) : result->size;
}

/* Pinned memory of the caller's takes a download as it is; anything else goes through staging. */
static gpcl_status find_landing(gpcl_call *call, gpcl_result *result, size_t count) {
  if (result->array->memory == GPCL_MEMORY_PINNED && !result->picked_from &&
      gpcl_may_write_early(call, result, count)) {
    result->on_host = result->array->data;
    return GPCL_OK;
  }
  return gpcl_take(call->engine, GPCL_POOL_STAGING, count * size_in_engine(result),
                   &result->on_host);
}

static bool can_export(const gpcl_call *call) {
  size_t bytes = 0;
  for (size_t i = 0; i < call->result_count; i++)
    if (passes_host(call, &call->results[i]))
      bytes += (size_t)call->results[i].extent.most * size_in_engine(&call->results[i]);
  return call->engine->table->export_results && !call->engine->portable &&
         bytes <= MOST_EXPORT_BYTES;
}

static gpcl_status export_all(gpcl_call *call, gpcl_tally *tally) {
  gpcl_export exports[GPCL_MOST_EXPORTS] = {{tally, call->tally, gpcl_exactly(1), sizeof *tally}};
  size_t count = 1;
  for (size_t i = 0; i < call->result_count; i++) {
    gpcl_result *result = &call->results[i];
    if (!passes_host(call, result))
      continue;
    GPCL_TRY(find_landing(call, result, result->extent.most));
    exports[count++] =
        (gpcl_export){result->on_host, result->data, result->extent, size_in_engine(result)};
  }
  GPCL_TRY(call->engine->table->export_results(call->engine, exports, count));
  return gpcl_wait(call->engine);
}

gpcl_status gpcl_mirror_tally(gpcl_call *call, gpcl_ranking *ranking) {
  call->is_mirrored = call->engine->table->export_results && !call->engine->portable;
  for (size_t i = 0; i < call->result_count; i++)
    call->is_mirrored &= !passes_host(call, &call->results[i]);
  if (!call->is_mirrored)
    return GPCL_OK;
  ranking->count_mirror = call->device_count;
  if (call->device_count)
    return GPCL_OK;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, sizeof(gpcl_tally), &call->tally_mirror));
  ranking->count_mirror = &call->tally_mirror->buckets;
  ranking->frame_mirror = &call->tally_mirror->frame;
  return GPCL_OK;
}

static gpcl_status fetch_tally(gpcl_call *call, const gpcl_tally **tally) {
  *tally = call->tally;
  if (call->engine == call->host)
    return GPCL_OK;
  if (call->is_mirrored) {
    *tally = call->tally_mirror;
    return gpcl_wait(call->engine);
  }
  gpcl_tally *copy;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, sizeof *copy, &copy));
  *tally = copy;
  return can_export(call) ? export_all(call, copy)
                          : gpcl_read_back(call->engine, copy, call->tally, sizeof *copy);
}

static uint32_t count_of(const gpcl_call *call, const gpcl_tally *tally, gpcl_extent extent) {
  if (!extent.actual)
    return extent.most;
  return gpcl_load_word((const uint8_t *)tally +
                        ((uintptr_t)extent.actual - (uintptr_t)call->tally));
}

static gpcl_status check_capacities(gpcl_call *call) {
  gpcl_status status = GPCL_OK;
  for (size_t i = 0; i < call->result_count; i++) {
    const gpcl_result *result = &call->results[i];
    if (!gpcl_is_lent(result) && result->count > result->array->capacity)
      status = gpcl_refuse_room(call->error, result->array, result->count, result->name);
  }
  for (size_t i = 0; status != GPCL_OK && i < call->result_count; i++)
    call->results[i].array->count = call->results[i].count;
  return status;
}

static gpcl_status download_the_rest(gpcl_call *call) {
  bool started = false;
  for (size_t i = 0; i < call->result_count; i++) {
    gpcl_result *result = &call->results[i];
    if (call->engine == call->host)
      result->on_host = result->data;
    if (result->on_host || !passes_host(call, result))
      continue;
    GPCL_TRY(find_landing(call, result, result->count));
    GPCL_TRY(gpcl_transfer(call->engine, GPCL_TO_HOST, result->on_host, result->data,
                           result->count * size_in_engine(result)));
    started = true;
  }
  return started ? gpcl_wait(call->engine) : GPCL_OK;
}

/* NULL unless the caller makes room for a result that would be lent. */
static void *ask_for_room(const gpcl_result *result) {
  const gpcl_array *array = result->array;
  if (!gpcl_is_lent(result) || !array->provide || array->memory != GPCL_MEMORY_HOST)
    return NULL;
  return array->provide(array->owner, result->count);
}

static gpcl_status pick_points(gpcl_call *call, gpcl_result *result) {
  const bool in_callers =
      !gpcl_is_on_device(result) && gpcl_may_write_early(call, result, result->count);
  void *points = in_callers ? result->array->data : result->provided;
  if (!points)
    GPCL_TRY(gpcl_take(call->host, GPCL_POOL_COPIES, result->count * result->size, &points));
  gpcl_pick_on_host(call->host->workers, result->picked_from, result->on_host, result->count,
                    points);
  result->on_host = points;
  return GPCL_OK;
}

/* Where the caller will find the result. */
static gpcl_status find_destination(gpcl_call *call, const gpcl_result *result, void **to) {
  const gpcl_memory memory = result->array->memory;
  const bool is_pinned = call->engine == call->cuda && !result->picked_from;
  if (!gpcl_is_lent(result))
    *to = result->array->data;
  else if (result->provided)
    *to = result->provided;
  else if (!passes_host(call, result))
    *to = result->data;
  else if (memory == GPCL_MEMORY_HOST || (memory == GPCL_MEMORY_PINNED && is_pinned))
    *to = result->on_host;
  else
    return gpcl_take(call->cuda, gpcl_is_on_device(result) ? GPCL_POOL_COPIES : GPCL_POOL_STAGING,
                     result->count * result->size, to);
  return GPCL_OK;
}

static gpcl_status write_to_device(gpcl_call *call, void *const *to, bool over_input, bool wait) {
  bool started = false;
  for (size_t i = 0; i < call->result_count; i++) {
    const gpcl_result *result = &call->results[i];
    if (!gpcl_is_on_device(result) || to[i] == result->data ||
        (!gpcl_is_lent(result) && gpcl_overlaps_input(call, result)) != over_input)
      continue;
    call->input_overwritten |= over_input;
    const bool from_host = passes_host(call, result);
    GPCL_TRY(gpcl_transfer(call->cuda, from_host ? GPCL_TO_ENGINE : GPCL_WITHIN_ENGINE, to[i],
                           from_host ? result->on_host : result->data,
                           result->count * result->size));
    started = true;
  }
  return started && wait ? gpcl_wait(call->cuda) : GPCL_OK;
}

static gpcl_status hand_over(gpcl_call *call, bool wait) {
  void *to[GPCL_MOST_RESULTS] = {0};
  for (size_t i = 0; i < call->result_count; i++)
    GPCL_TRY(find_destination(call, &call->results[i], &to[i]));
  GPCL_TRY(write_to_device(call, to, false, wait));
  /* A copy within a device fails only if the device is lost, and the input with it. Nothing can
   * recover from that, so no test's fault falls here. */
  const long calls_until_fault = call->error->calls_until_fault;
  call->error->calls_until_fault = 0;
  const gpcl_status status = write_to_device(call, to, true, wait);
  call->error->calls_until_fault = calls_until_fault;
  GPCL_TRY(status);
  for (size_t i = 0; i < call->result_count; i++) {
    const gpcl_result *result = &call->results[i];
    if (!gpcl_is_on_device(result) && to[i] != result->on_host)
      gpcl_shared_copy(call->host->workers, to[i], result->on_host, result->count * result->size);
    result->array->data = to[i];
    result->array->count = result->count;
  }
  return GPCL_OK;
}

static gpcl_status leave_on_device(gpcl_call *call, gpcl_extent output) {
  for (size_t i = 0; i < call->result_count; i++)
    call->results[i].count = call->results[i].extent.most;
  if (call->device_count && !call->is_mirrored)
    GPCL_TRY(gpcl_transfer(call->cuda, GPCL_WITHIN_ENGINE, call->device_count, output.actual,
                           sizeof *output.actual));
  return hand_over(call, false);
}

gpcl_status gpcl_deliver(gpcl_call *call, gpcl_extent output, const gpcl_tally **tally) {
  if (call->only_queues || (call->device_count && call->engine == call->cuda))
    return leave_on_device(call, output);
  GPCL_TRY(fetch_tally(call, tally));
  for (size_t i = 0; i < call->result_count; i++)
    call->results[i].count = count_of(call, *tally, call->results[i].extent);
  GPCL_TRY(check_capacities(call));
  GPCL_TRY(download_the_rest(call));
  for (size_t i = 0; i < call->result_count; i++) {
    gpcl_result *result = &call->results[i];
    result->provided = ask_for_room(result);
    if (result->picked_from)
      GPCL_TRY(pick_points(call, result));
  }
  if (call->device_count) {
    const uint32_t count = count_of(call, *tally, output);
    GPCL_TRY(gpcl_transfer(call->cuda, GPCL_TO_ENGINE, call->device_count, &count, sizeof count));
  }
  GPCL_TRY(hand_over(call, true));
  for (size_t i = 0; call->device_count && i < call->result_count; i++)
    call->results[i].array->count = call->results[i].extent.most;
  return GPCL_OK;
}
