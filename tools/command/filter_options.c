#include "filter_options.h"

#include "outlier_options.h"

#include <math.h>
#include <string.h>

plan_step *last_step(filter_plan *plan) {
  return &plan->steps[plan->step_count - 1];
}

bool ends_with(const filter_plan *plan, step_kind kind) {
  return plan->step_count > 0 && plan->steps[plan->step_count - 1].kind == kind;
}

const char *add_step(filter_plan *plan, step_kind kind) {
  if (plan->step_count == MOST_STEPS)
    return "is one step too many for a chain";
  plan->steps[plan->step_count++] = (plan_step){
      .kind = kind,
      .box = {.min = {-INFINITY, -INFINITY, -INFINITY}, .max = {INFINITY, INFINITY, INFINITY}}};
  return NULL;
}

/* ---- Values ---- */

static bool all_finite(const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!isfinite(numbers[i]))
      return false;
  return true;
}

static const char *read_corner(const char *text, double corner[3]) {
  return parse_numbers(text, corner, 3) == 3 ? NULL : "needs three numbers, as in -1,-1,0.5";
}

static const char *read_vector(const char *text, double vector[3]) {
  return !read_corner(text, vector) && all_finite(vector, 3)
             ? NULL
             : "needs three finite numbers, as in -1,-1,0.5";
}

static const char *read_interval(const char *text, double limits[2]) {
  if (parse_numbers(text, limits, 2) != 2)
    return "needs two numbers as its limits, as in 0.5,40";
  return limits[0] <= limits[1] ? NULL : "the lower limit is above the upper one";
}

/* ---- Settings of the last step ---- */

static const char needs_box[] = "must follow a --box";
static const char needs_voxel[] = "must follow --voxel";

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

static const char *set_field_limits(void *plan, const char *text) {
  plan_step *step = last_step(plan);
  size_t length = strcspn(text, ",");
  if (length == 0 || length >= sizeof step->field || !text[length])
    return "needs a field and two numbers, as in z,-1,3";
  memcpy(step->field, text, length);
  step->field[length] = '\0';
  return read_interval(text + length + 1, step->limits);
}

static const char *set_leaf(void *plan, const char *text) {
  double *leaf = last_step(plan)->voxel.grid.leaf;
  size_t count = parse_numbers(text, leaf, 3);
  if (count == 1)
    leaf[1] = leaf[2] = leaf[0];
  bool positive = fmin(leaf[0], fmin(leaf[1], leaf[2])) >= GPCL_MIN_LEAF;
  return (count == 1 || count == 3) && positive && all_finite(leaf, 3)
             ? NULL
             : "a leaf is one positive number or three, finite and at least 1e-18, as in 0.2 or "
               "0.2,0.2,1";
}

static const char *set_policy(void *plan, const char *text) {
  static const char *const names[] = {"centroid", "first", "nearest", "uniform"};
  if (!ends_with(plan, VOXEL))
    return needs_voxel;
  for (gpcl_policy policy = GPCL_POLICY_CENTROID; policy <= GPCL_POLICY_UNIFORM; policy++)
    if (strcmp(text, names[policy]) == 0) {
      last_step(plan)->voxel.policy = policy;
      return NULL;
    }
  return "is not centroid, first, nearest or uniform";
}

static const char *set_min_points(void *plan, const char *text) {
  int count;
  if (!ends_with(plan, VOXEL))
    return needs_voxel;
  if (!parse_whole_number(text, &count))
    return "needs a whole number";
  last_step(plan)->voxel.min_points = count;
  return NULL;
}

static const char *set_origin(void *plan, const char *text) {
  if (!ends_with(plan, VOXEL))
    return needs_voxel;
  gpcl_grid_spec *grid = &last_step(plan)->voxel.grid;
  grid->anchor = strcmp(text, "min") == 0 ? GPCL_ANCHOR_MINIMUM : GPCL_ANCHOR_GIVEN;
  return grid->anchor == GPCL_ANCHOR_GIVEN ? read_vector(text, grid->origin) : NULL;
}

static const char *set_voxel_limits(void *plan, const char *text) {
  if (!ends_with(plan, VOXEL))
    return needs_voxel;
  return last_step(plan)->field[0] ? "a voxel grid limits one field; 'gpcl chain' can limit more"
                                   : set_field_limits(plan, text);
}

static const char *add_vote(void *target, const char *text) {
  filter_plan *plan = target;
  if (!ends_with(plan, VOXEL))
    return needs_voxel;
  if (plan->vote_count == MOST_VOTES)
    return "is one vote too many";
  plan->votes[plan->vote_count++] = text;
  last_step(plan)->has_merge_option = true;
  return NULL;
}

static const char *set_normalize(void *target, const char *unused) {
  (void)unused;
  filter_plan *plan = target;
  if (!ends_with(plan, VOXEL))
    return needs_voxel;
  plan->normalize_normals = true;
  last_step(plan)->has_merge_option = true;
  return NULL;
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
  return append(plan, VOXEL, set_leaf, text);
}

/* ---- Tables ---- */

const option voxel_options[] = {
    {"--leaf", "SIZE|X,Y,Z", "a cell's edge, for all axes or for each", set_leaf}, {0}};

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

const option voxel_detail_options[] = {
    {"--policy", "NAME", "centroid (the default), first, nearest or uniform", set_policy},
    {"--min-points", "N", "drop voxels with fewer points", set_min_points},
    {"--origin", "X,Y,Z|min", "a corner of the grid; 0,0,0 by default, as in PCL", set_origin},
    {"--vote", "FIELD", "take a label's commonest value, not its mean", add_vote},
    {"--normalize-normals", NULL, "scale mean normals to length 1", set_normalize},
    {"--limits", "FIELD,MIN,MAX", "use only points whose field is in the limits", set_voxel_limits},
    {0}};

/* ---- The whole plan ---- */

static const char *check_box(const plan_step *step) {
  for (int axis = 0; axis < 3; axis++)
    if (step->box.min[axis] > step->box.max[axis])
      return "the box's low corner is above its high corner";
  return step->has_corner ? NULL : "needs a box, as in --min -1,-1,-1 --max 1,1,1";
}

static const char *check_voxel(const plan_step *step) {
  if (step->voxel.grid.leaf[0] == 0)
    return "needs a leaf size, as in --leaf 0.2";
  if (step->negative && !step->field[0])
    return "--negative on a voxel grid needs --limits";
  if (step->voxel.policy != GPCL_POLICY_CENTROID && step->has_merge_option)
    return "--vote and --normalize-normals need the centroid policy: the others merge nothing";
  return NULL;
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
