/* Turns the operands of `gpcl decode` into pairs of files. */
#ifndef GPCL_COMMAND_FRAME_JOBS_H
#define GPCL_COMMAND_FRAME_JOBS_H

#include "jobs.h"

/* As list_jobs(), but takes a folder's .gpc files. */
bool list_frame_jobs(const char *input, const char *output, const char *ending, job_list *list);

#endif
