/* Filter steps as the command line gave them, and how they run on a file's cloud. */
#ifndef GPCL_COMMAND_PLAN_H
#define GPCL_COMMAND_PLAN_H

#include "io/cloud_file.h"

enum { MOST_STEPS = 16, MOST_VOTES = 8, FIELD_NAME_SIZE = 128, MATRIX_SIZE = 12 };

typedef enum step_kind { TRANSFORM, RANGE, BOX, PASS_THROUGH, VOXEL, OUTLIERS } step_kind;

/* Of the radius filter if `radius` is set, and else of the statistical one. */
typedef struct outlier_settings {
  double radius;
  bool has_min_neighbours;
  uint32_t min_neighbours;
  bool exclusive;
  uint32_t mean_k;
  bool has_multiplier;
  double multiplier;
} outlier_settings;

/* Holds no pointer into itself, so it can be copied. */
typedef struct plan_step {
  step_kind kind;
  bool negative;
  bool has_matrix; /* a transform's, or a box's */
  double matrix[MATRIX_SIZE];
  char field[FIELD_NAME_SIZE]; /* for a pass-through's or voxel grid's limits; or "" */
  double limits[2];            /* of that field, or of the range */
  bool has_corner;
  gpcl_box box;
  gpcl_voxel_options voxel;
  bool has_merge_option; /* a vote or normals, which the plan holds for all its grids */
  outlier_settings outliers;
} plan_step;

typedef struct filter_plan {
  plan_step steps[MOST_STEPS];
  size_t step_count;
  const char *votes[MOST_VOTES]; /* label fields */
  size_t vote_count;
  bool normalize_normals;
} filter_plan;

/* What one gpcl_step points to. */
typedef union step_settings {
  gpcl_range range;
  gpcl_box box;
  gpcl_limits limits;
  gpcl_voxel_options voxel;
  gpcl_radius_outlier_options radius_outliers;
  gpcl_statistical_outlier_options statistical_outliers;
} step_settings;

/* A plan fitted to one cloud's fields. It points into itself, the plan and the cloud. */
typedef struct fitted_plan {
  gpcl_cloud cloud; /* with each field's merge chosen */
  gpcl_step steps[MOST_STEPS];
  step_settings settings[MOST_STEPS];
} fitted_plan;

/* Free it even if fitting fails. */
bool fit_plan(const filter_plan *plan, const gpcl_cloud *cloud, fitted_plan *fitted,
              gpcl_io_report *report);
void free_fitted_plan(fitted_plan *fitted);

/* Runs the first `step_count` steps. `points` is lent by the context until its next call. */
bool run_steps(gpcl_context *context, const fitted_plan *fitted, size_t step_count,
               gpcl_array *points, gpcl_io_report *report);

/* `output` borrows the input's fields, and the context's memory until its next call.
 * The report's texts do not start with a path. */
bool run_plan(gpcl_context *context, const filter_plan *plan, const gpcl_cloud_file *input,
              gpcl_cloud_file *output, gpcl_io_report *report);

#endif
