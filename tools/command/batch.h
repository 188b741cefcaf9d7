/* Reads, filters and writes one file, or a folder of them through one context. */
#ifndef GPCL_COMMAND_BATCH_H
#define GPCL_COMMAND_BATCH_H

#include "options.h"
#include "plan.h"

typedef struct batch_settings {
  filter_plan plan; /* with no steps, files are only converted */
  gpcl_context_options context;
  gpcl_encoding encoding;
  const char *ending; /* of outputs in a folder; NULL keeps each input's */
  bool quiet;
} batch_settings;

/* The target is a batch_settings. */
extern const option batch_options[];

exit_code run_batch(const command *self, const batch_settings *settings, const char *input,
                    const char *output);

#endif
