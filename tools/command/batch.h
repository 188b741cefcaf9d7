/* Reads, filters and writes one file, or a folder of them through one context. */
#ifndef GPCL_COMMAND_BATCH_H
#define GPCL_COMMAND_BATCH_H

#include "jobs.h"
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

/* Ends a summary's line with the back ends that are set in `ran_on`. */
void print_backends(const bool ran_on[GPCL_BACKEND_OPENCL + 1]);

/* Complains and gives NULL on failure. A named back end that is absent then fails once, not once
 * for each file. */
gpcl_context *open_context(const batch_settings *settings, bool stay_cold);

/* Complains if the job's output is also another's. */
bool has_rival(const job *files);

exit_code run_batch(const command *self, const batch_settings *settings, const char *input,
                    const char *output);

#endif
