#include "voxel_options.h"

#include "plan_builder.h"

#include <math.h>
#include <string.h>

static const char needs_voxel[] = "must follow --voxel";

const char *set_voxel_leaf(void *plan, const char *text) {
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

const option voxel_options[] = {
    {"--leaf", "SIZE|X,Y,Z", "a cell's edge, for all axes or for each", set_voxel_leaf}, {0}};

const option voxel_detail_options[] = {
    {"--policy", "NAME", "centroid (the default), first, nearest or uniform", set_policy},
    {"--min-points", "N", "drop voxels with fewer points", set_min_points},
    {"--origin", "X,Y,Z|min", "a corner of the grid; 0,0,0 by default, as in PCL", set_origin},
    {"--vote", "FIELD", "take a label's commonest value, not its mean", add_vote},
    {"--normalize-normals", NULL, "scale mean normals to length 1", set_normalize},
    {"--limits", "FIELD,MIN,MAX", "use only points whose field is in the limits", set_voxel_limits},
    {0}};

const char *check_voxel(const plan_step *step) {
  if (step->voxel.grid.leaf[0] == 0)
    return "needs a leaf size, as in --leaf 0.2";
  if (step->negative && !step->field[0])
    return "--negative on a voxel grid needs --limits";
  if (step->voxel.policy != GPCL_POLICY_CENTROID && step->has_merge_option)
    return "--vote and --normalize-normals need the centroid policy: the others merge nothing";
  return NULL;
}
