/* Runs a task on one file, or on a folder of files with one shared context. */
#ifndef GPCL_COMMAND_BATCH_H
#define GPCL_COMMAND_BATCH_H

#include "io/cloud_file.h"
#include "jobs.h"
#include "options.h"

typedef struct batch_settings {
  gpcl_context_options context;
  gpcl_encoding encoding;
  const char *ending; /* of scans written into a folder; NULL for the default */
  bool quiet;
} batch_settings;

/* The target is a batch_settings. */
extern const option batch_options[];

/* Each function gets the `work` that run_batch() was given. */
typedef struct batch_task {
  bool reads_frames; /* .gpc files, and not scans */
  bool writes_frames;
  /* Whether a GPU would save more time than its start takes. NULL if no context is needed. */
  bool (*repays_waking)(const job_list *list);
  /* Prints its own errors and warnings. */
  bool (*run)(void *work, gpcl_context *context, const job *files);
  /* Finishes the summary line, which starts with the output's name. `backends` is such as
   * " on cpu and cuda". */
  void (*summarize)(const void *work, const char *backends);
} batch_task;

/* `operands` are IN and OUT. */
exit_code run_batch(const command *self, const batch_settings *settings, char **operands,
                    const batch_task *task, void *work);

#endif
