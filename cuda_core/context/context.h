/* A context, and the way a request reaches a back end. */
#ifndef GPCL_CONTEXT_CONTEXT_H
#define GPCL_CONTEXT_CONTEXT_H

#include "context/call.h"

typedef enum gpcl_log_level { GPCL_LOG_OFF, GPCL_LOG_WARN, GPCL_LOG_INFO } gpcl_log_level;

/* The options, with the environment filled in. */
typedef struct gpcl_settings {
  gpcl_context_options options;
  gpcl_backend default_backend;
  gpcl_log_level log;
} gpcl_settings;

gpcl_status gpcl_read_settings(const gpcl_context_options *options, gpcl_settings *settings,
                               gpcl_error *error);

#define GPCL_BACKEND_SLOTS (GPCL_BACKEND_OPENCL + 1)

struct gpcl_context {
  gpcl_settings settings;
  gpcl_error bad_settings; /* empty if they are good */
  gpcl_error error;
  char fallback[GPCL_MESSAGE_SIZE];
  gpcl_backend last_backend;
  gpcl_backend auto_picks; /* see testing.h */
  void *stream;
  gpcl_workers workers;
  gpcl_engine *engines[GPCL_BACKEND_SLOTS]; /* opened at first use */
};

/* Starts each public call that returns a status: clears the last error and reports bad settings. */
gpcl_status gpcl_begin(gpcl_context *context);

gpcl_status gpcl_find_engine(gpcl_context *context, gpcl_backend id, gpcl_patience patience,
                             gpcl_engine **engine);

/* What decides where an operation on host data runs fastest. */
typedef enum gpcl_workload {
  GPCL_ONE_PASS,     /* a test or a copy for each point */
  GPCL_DOWNSAMPLING, /* a voxel grid, which the CPU is tuned for */
  GPCL_BUCKETING,    /* any other ordering of the points */
  GPCL_SEARCHING     /* the neighbours of each point */
} gpcl_workload;

typedef struct gpcl_request {
  const char *name;
  gpcl_workload workload;
  size_t points;
  gpcl_span inputs[GPCL_MOST_INPUTS];
  struct gpcl_output {
    gpcl_array *array;
    size_t size; /* of an element */
    size_t alignment;
    const char *name;
  } outputs[GPCL_MOST_RESULTS];
  uint32_t *device_count;
  /* All is in device memory and every count is known, so CUDA need not be waited for. */
  bool only_queues;
  gpcl_loan workspace; /* device memory to use in place of CUDA's scratch pool */
  gpcl_status (*run)(gpcl_call *call, const void *job);
  const void *job;
} gpcl_request;

/* Picks a back end and runs the request there; under `auto`, again on the CPU if that fails. */
gpcl_status gpcl_dispatch(gpcl_context *context, const gpcl_request *request);

/* Opens the back end that large clouds would get, and records it as the last one. */
gpcl_status gpcl_wake(gpcl_context *context, gpcl_engine **engine);

#endif
