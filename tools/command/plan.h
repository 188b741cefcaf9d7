/* Filter steps as the command line gave them, and how they run on a file's cloud. */
#ifndef GPCL_COMMAND_PLAN_H
#define GPCL_COMMAND_PLAN_H

#include "io/merge_choices.h"
#include "reading.h"
#include "task_options.h"

enum { MOST_STEPS = 16 };

typedef struct plan_step {
  task_reader reader;
  bool has_merge_option; /* it was followed by --vote or --normalize-normals */
} plan_step;

typedef struct filter_plan {
  plan_step steps[MOST_STEPS];
  size_t step_count;
  io_merge_choices merges;  /* for all of its voxel grids */
  bool keeps_organized;     /* a dropped point stays in its place, with a position of NaN */
  const char *surface_path; /* for normals; may be NULL */
  gpcl_cloud_file surface;
} filter_plan;

void free_plan(filter_plan *plan);

/* Whether that operation is its only step. */
bool is_plan_of(const filter_plan *plan, const char *operation_name);

/* Reads the surface, if the plan has one. As read_input() does. */
bool read_surface(filter_plan *plan, const gpcl_read_options *options, const char *output);
/* NULL if it has none. */
const gpcl_cloud *surface_of(const filter_plan *plan);

/* The steps that move points; all others drop or merge them. */
size_t count_transforms(const filter_plan *plan);

/* A plan fitted to one cloud's fields. It points into itself, the plan and the cloud. */
typedef struct fitted_plan {
  gpcl_cloud cloud; /* with each field's merge rule chosen */
  gpcl_task tasks[MOST_STEPS];
  gpcl_plane planes[MOST_STEPS]; /* a step that seeks a plane puts it here */
} fitted_plan;

/* Free it even if fitting fails. */
bool fit_plan(const filter_plan *plan, const gpcl_cloud_file *file, fitted_plan *fitted,
              gpcl_io_report *report);
void free_fitted_plan(fitted_plan *fitted);

/* Runs the first `step_count` steps. `points` is lent by the context until its next call. */
bool run_steps(gpcl_context *context, const fitted_plan *fitted, size_t step_count,
               gpcl_array *points, gpcl_io_report *report);

/* `output` borrows the input's fields, and the context's memory until its next call. If the plan
 * keeps the cloud organised, it changes the input's points instead, and borrows those. `planes` is
 * as in a fitted plan. The report's texts do not start with a path. */
bool run_plan(gpcl_context *context, const filter_plan *plan, gpcl_cloud_file *input,
              gpcl_cloud_file *output, gpcl_plane planes[MOST_STEPS], gpcl_io_report *report);

#endif
