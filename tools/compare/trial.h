/* Compares gpcl with its reference on one file. */
#ifndef GPCL_COMPARE_TRIAL_H
#define GPCL_COMPARE_TRIAL_H

#include "command/plan.h"
#include "node_call.h"
#include "pcl_module.h"
#include "verdict.h"

enum { MOST_IGNORED = 16 };

typedef struct trial_settings {
  filter_plan plan;
  node_call node;
  gpcl_read_options reading;
  gpcl_context *context;
  const pcl_module *pcl; /* NULL with saved outputs */
  int repeats;
  const char *ignored[MOST_IGNORED]; /* fields of saved outputs */
  size_t ignored_count;
  bool draws;
} trial_settings;

/* Returns NULL, or why PCL has nothing like the plan. */
const char *check_pcl_can_run(const filter_plan *plan);

/* Fills in the verdict on `file->path`. `saved` is the path of its saved output. */
void run_trial(const trial_settings *settings, const char *saved, verdict *file);

#endif
