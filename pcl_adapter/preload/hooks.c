/* The definitions that displace PCL's. They read nothing of an object but its vtable pointer, so
 * they suit every version of PCL. Hooks.cmake lists them. */
#include "binding.h"
#include "log.h"

#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

static void apply_filter(hook *self, void *filter, void *output) {
  const binding bound = bind_hook(self, filter);
  preload_call call = {
      .filter = filter, .output = output, .original = (pcl_member *)bound.original};
  if (bound.handler && bound.handler(&call)) {
    log_line(LOG_INFO, "took %s on %s", self->label, call.outcome);
    return;
  }
  if (call.outcome[0])
    log_line(LOG_WARN, "handed %s to PCL: %s", self->label, call.outcome);
  call.original(filter, output);
}

/* Every filter() calls PCLBase::initCompute() first, in libpcl_common, so no way of linking
 * libpcl_filters hides that call. Binding it gives the object's vtable its hooks. */
static bool init_compute(hook *self, void *object) {
  return ((bool (*)(void *))bind_hook(self, object).original)(object);
}

#define GPCL_HOOK(name, Filter, PointT, Output, inlined)                                           \
  EXPORTED pcl_member name;                                                                        \
  static hook hook##name = {.symbol = #name,                                                       \
                            .handler_symbol = "gpcl" #name,                                        \
                            .label = "pcl::" #Filter "<pcl::" #PointT ">",                         \
                            .replacement = (name),                                                 \
                            .is_inline = (inlined)};                                               \
  void name(void *filter, void *output) {                                                          \
    apply_filter(&hook##name, filter, output);                                                     \
  }
#define GPCL_WATCH(name)                                                                           \
  static hook hook##name = {.symbol = #name};                                                      \
  EXPORTED bool name(void *object) {                                                               \
    return init_compute(&hook##name, object);                                                      \
  }
#include "hook_list.h"
#undef GPCL_HOOK
#undef GPCL_WATCH

#define GPCL_HOOK(name, ...) &hook##name,
#define GPCL_WATCH(name)
hook *const filter_hooks[] = {
#include "hook_list.h"
    NULL};
