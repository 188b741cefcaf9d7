/* What the commands that run a plan on files share: the filters, chain, clusters and normals. */
#ifndef GPCL_COMMAND_PLAN_COMMAND_H
#define GPCL_COMMAND_PLAN_COMMAND_H

#include "batch.h"
#include "plan.h"

/* The first member of such a command's work. */
typedef struct plan_work {
  batch_settings batch;
  filter_plan plan;
} plan_work;

/* Reads the command line into `work`, which is zeroed, checks the plan, and runs the task. The
 * target of `own_options`, which may be NULL, is `work`. */
exit_code run_plan_command(const command *self, char **arguments, const option *own_options,
                           const batch_task *task, plan_work *work);

#endif
