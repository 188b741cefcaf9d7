#include "context_options.h"

#include <gpcl/gpcl.h>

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
