/* Runs a task on one file, or on a folder of files with one shared context. */
#ifndef GPCL_COMMAND_BATCH_H
#define GPCL_COMMAND_BATCH_H

#include "jobs.h"
#include "reading.h"

typedef struct batch_settings {
  gpcl_context_options context;
  gpcl_read_options reading; /* the target of read_options, for a task that reads scans */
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
  bool adds_fields;
  /* Whether a GPU would save more time than its start takes. NULL if no context is needed. */
  bool (*repays_waking)(const job_list *list);
  /* Prints its own errors and warnings. */
  bool (*run)(void *work, gpcl_context *context, const job *files);
  /* Finishes the summary line, which starts with the output's name. `backends` is such as
   * " on cpu and cuda". */
  void (*summarize)(const void *work, const char *backends);
} batch_task;

/* A `repays_waking` for work on scans. */
bool has_many_bytes(const job_list *list);

/* Reads the job's input for the library to work on, as read_input() does. */
bool read_job(const batch_settings *settings, const job *files, gpcl_cloud_file *input);

/* Warns of the files in the folder that the list leaves out, if there are any. */
void warn_of_skipped(const char *folder, const job_list *list);

/* `operands` are IN and OUT. */
exit_code run_batch(const command *self, const batch_settings *settings, char **operands,
                    const batch_task *task, void *work);

#endif
