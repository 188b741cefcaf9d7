/* A context's options, and the GPCL_ environment variables. */
#ifndef GPCL_CONTEXT_SETTINGS_H
#define GPCL_CONTEXT_SETTINGS_H

#include "common/error.h"

typedef enum gpcl_log_level { GPCL_LOG_OFF, GPCL_LOG_WARN, GPCL_LOG_INFO } gpcl_log_level;

/* The options, with the environment filled in. */
typedef struct gpcl_settings {
  gpcl_context_options options;
  gpcl_backend default_backend;
  gpcl_log_level log;
} gpcl_settings;

gpcl_status gpcl_read_settings(const gpcl_context_options *options, gpcl_settings *settings,
                               gpcl_error *error);

#endif
