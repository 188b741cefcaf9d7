#include "filter_options.h"

#include "outlier_options.h"
#include "plan_builder.h"
#include "voxel_options.h"

#include <string.h>

/* ---- Settings of the last step ---- */

static const char needs_box[] = "must follow a --box";

static const char *set_negative(void *plan, const char *unused) {
  (void)unused;
  if (((filter_plan *)plan)->step_count == 0 || ends_with(plan, TRANSFORM))
    return "must follow the step that it turns inside out";
  last_step(plan)->negative = true;
  return NULL;
}

static const char *set_matrix(void *plan, const char *text) {
  double numbers[MATRIX_SIZE + 4] = {[MATRIX_SIZE + 3] = 1};
  size_t count = parse_numbers(text, numbers, MATRIX_SIZE + 4);
  if ((count != MATRIX_SIZE && count != MATRIX_SIZE + 4) || !all_finite(numbers, count))
    return "needs 12 or 16 finite numbers: a 3 x 4 or 4 x 4 matrix, row by row";
  const double *row = numbers + MATRIX_SIZE;
  if (row[0] != 0 || row[1] != 0 || row[2] != 0 || row[3] != 1)
    return "the last row must be 0,0,0,1; give the matrix row by row";
  memcpy(last_step(plan)->matrix, numbers, sizeof last_step(plan)->matrix);
  last_step(plan)->has_matrix = true;
  return NULL;
}

static const char *set_min(void *plan, const char *text) {
  last_step(plan)->has_corner = true;
  return read_corner(text, last_step(plan)->box.min);
}

static const char *set_max(void *plan, const char *text) {
  last_step(plan)->has_corner = true;
  return read_corner(text, last_step(plan)->box.max);
}

static const char *set_corners(void *plan, const char *text) {
  double corners[6];
  if (parse_numbers(text, corners, 6) != 6)
    return "needs six numbers: the low corner, then the high one";
  last_step(plan)->has_corner = true;
  gpcl_box *box = &last_step(plan)->box;
  memcpy(box->min, corners, sizeof box->min);
  memcpy(box->max, corners + 3, sizeof box->max);
  return NULL;
}

static const char *set_translation(void *plan, const char *text) {
  return ends_with(plan, BOX) ? read_vector(text, last_step(plan)->box.translation) : needs_box;
}

static const char *set_rotation(void *plan, const char *text) {
  return ends_with(plan, BOX) ? read_vector(text, last_step(plan)->box.rotation) : needs_box;
}

static const char *set_distances(void *plan, const char *text) {
  const char *complaint = read_interval(text, last_step(plan)->limits);
  return complaint || last_step(plan)->limits[0] >= 0 ? complaint : "a distance is at least 0";
}

/* ---- Steps of a chain ---- */

static const char *append(void *plan, step_kind kind, const char *(*set)(void *, const char *),
                          const char *text) {
  const char *complaint = add_step(plan, kind);
  return complaint ? complaint : set(plan, text);
}

static const char *append_transform(void *plan, const char *text) {
  return append(plan, TRANSFORM, set_matrix, text);
}

static const char *append_range(void *plan, const char *text) {
  return append(plan, RANGE, set_distances, text);
}

static const char *append_box(void *plan, const char *text) {
  return append(plan, BOX, set_corners, text);
}

static const char *append_pass_through(void *plan, const char *text) {
  return append(plan, PASS_THROUGH, set_field_limits, text);
}

static const char *append_voxel(void *plan, const char *text) {
  return append(plan, VOXEL, set_voxel_leaf, text);
}

/* ---- Tables ---- */

const option crop_options[] = {
    {"--min", "X,Y,Z", "the low corner, inclusive; -inf is no bound", set_min},
    {"--max", "X,Y,Z", "the high corner, inclusive; inf is no bound", set_max},
    {"--transform", "MATRIX", "test points as if moved by a 3 x 4 matrix, row by row", set_matrix},
    {0}};

const option chain_step_options[] = {
    {"--transform", "MATRIX", "move the points by a 3 x 4 matrix, row by row", append_transform},
    {"--range", "MIN,MAX", "keep points at this distance from the origin", append_range},
    {"--box", "X,Y,Z,X,Y,Z", "keep points between a low and a high corner", append_box},
    {"--pass-through", "FIELD,MIN,MAX", "keep points whose field is in the limits",
     append_pass_through},
    {"--voxel", "SIZE|X,Y,Z", "keep one point for each cell", append_voxel},
    {0}};

const option step_options[] = {
    {"--negative", NULL, "keep the points that it would drop instead", set_negative}, {0}};

const option box_pose_options[] = {
    {"--translation", "X,Y,Z", "move the box", set_translation},
    {"--rotation", "ROLL,PITCH,YAW", "turn the box, in radians", set_rotation},
    {0}};

/* ---- The whole plan ---- */

static const char *check_box(const plan_step *step) {
  for (int axis = 0; axis < 3; axis++)
    if (step->box.min[axis] > step->box.max[axis])
      return "the box's low corner is above its high corner";
  return step->has_corner ? NULL : "needs a box, as in --min -1,-1,-1 --max 1,1,1";
}

const char *check_plan(const filter_plan *plan) {
  const char *complaint = plan->step_count ? NULL : "needs a step, such as --range 1,50";
  for (size_t i = 0; i < plan->step_count && !complaint; i++) {
    if (plan->steps[i].kind == BOX)
      complaint = check_box(&plan->steps[i]);
    if (plan->steps[i].kind == VOXEL)
      complaint = check_voxel(&plan->steps[i]);
    if (plan->steps[i].kind == OUTLIERS)
      complaint = check_outliers(&plan->steps[i].outliers);
  }
  return complaint;
}
