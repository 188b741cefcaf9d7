#include "context/pools.h"

static void hold_everywhere(gpcl_context *context, const void *address) {
  for (int id = 0; address && id < GPCL_BACKEND_SLOTS; id++)
    for (int pool = 0; context->engines[id] && pool < GPCL_POOL_CONSTANTS; pool++)
      gpcl_pool_hold(&context->engines[id]->pools[pool], address);
}

/* An input may be the result that the last call lent. */
void gpcl_reset_pools(gpcl_context *context, const gpcl_request *request) {
  for (int id = 0; id < GPCL_BACKEND_SLOTS; id++)
    for (int pool = 0; context->engines[id] && pool < GPCL_POOL_CONSTANTS; pool++)
      gpcl_pool_reset(&context->engines[id]->pools[pool]);
  for (int i = 0; i < GPCL_MOST_INPUTS; i++)
    hold_everywhere(context, request->inputs[i].data);
}

gpcl_memory_use gpcl_get_memory_use(const gpcl_context *context) {
  gpcl_memory_use use = {0};
  for (int id = 0; context && id < GPCL_BACKEND_SLOTS; id++) {
    const gpcl_pool *pools = context->engines[id] ? context->engines[id]->pools : NULL;
    if (!pools)
      continue;
    use.scratch += pools[GPCL_POOL_SCRATCH].bytes + pools[GPCL_POOL_CONSTANTS].bytes;
    use.copies += pools[GPCL_POOL_COPIES].bytes;
    use.staging += pools[GPCL_POOL_STAGING].bytes;
    for (int pool = 0; pool < GPCL_POOL_COUNT; pool++)
      use.allocations += pools[pool].allocations;
  }
  return use;
}

static bool is_past_cap(const gpcl_context *context) {
  const size_t cap = context->settings.options.scratch_cap;
  if (cap == 0)
    return false;
  const gpcl_memory_use use = gpcl_get_memory_use(context);
  return use.scratch + use.copies + use.staging > cap;
}

static void free_unheld(gpcl_context *context) {
  for (int id = 0; id < GPCL_BACKEND_SLOTS; id++)
    if (context->engines[id])
      gpcl_engine_trim(context->engines[id], true);
}

/* The last call's lent result may keep the context over its cap. Free that block first, or this
 * call's result would reuse it, and it would never be freed. */
void gpcl_enforce_cap_before(gpcl_context *context, const gpcl_request *request) {
  if (!is_past_cap(context))
    return;
  gpcl_reset_pools(context, request);
  free_unheld(context);
}

void gpcl_enforce_cap_after(gpcl_context *context, const gpcl_request *request) {
  if (!is_past_cap(context))
    return;
  for (int i = 0; i < GPCL_MOST_RESULTS; i++)
    if (request->outputs[i].array)
      hold_everywhere(context, request->outputs[i].array->data);
  free_unheld(context);
}
