#include "context_options.h"

#include "console.h"

static const char *set_backend(void *target, const char *text) {
  gpcl_context_options *options = target;
  return gpcl_parse_backend(text, &options->backend) ? NULL : "is not auto, cpu, cuda or opencl";
}

static const char *set_device(void *target, const char *text) {
  gpcl_context_options *options = target;
  options->choose_device = true;
  return parse_whole_number(text, &options->device) ? NULL : "needs a number from 'gpcl info'";
}

static const char *set_threads(void *target, const char *text) {
  gpcl_context_options *options = target;
  return parse_whole_number(text, &options->threads) ? NULL : "needs a whole number";
}

const option context_options[] = {
    {"--backend", "NAME", "auto, cpu, cuda or opencl; by default $GPCL_BACKEND or auto",
     set_backend},
    {"--device", "N", "the GPU's number, as in 'gpcl info'", set_device},
    {"--threads", "N", "CPU threads", set_threads},
    {0}};

gpcl_context *open_context(gpcl_context_options options, waking when) {
  options.stay_cold = when != WAKE_MEANWHILE;
  const bool waits = when == WAKE_FIRST || options.backend > GPCL_BACKEND_AUTO;
  gpcl_context *context = gpcl_context_create(&options);
  if (context && (!waits || gpcl_warm_up(context) == GPCL_OK))
    return context;
  complain("%s", context ? gpcl_last_error(context) : "out of memory");
  gpcl_context_destroy(context);
  return NULL;
}
