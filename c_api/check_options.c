/* Checks of grids and filter steps. */
#include "checks.h"

#include "select/select.h"

/* Finite also after rounding to `size` bytes. */
static bool is_finite(double value, uint32_t size) {
  return gpcl_is_finite(gpcl_real_bits(value, size), size);
}

gpcl_status gpcl_check_grid_spec(gpcl_error *error, const gpcl_grid_spec *spec,
                                 const gpcl_input *input) {
  GPCL_TRY(gpcl_check_given(error, spec, "the grid spec"));
  if ((unsigned)spec->anchor > GPCL_ANCHOR_GIVEN)
    return GPCL_REFUSE(error, "the grid's anchor is %d; use zero, minimum or given",
                       (int)spec->anchor);
  for (int axis = 0; axis < 3; axis++) {
    const double leaf = spec->leaf[axis];
    if (!(leaf > 0))
      return GPCL_REFUSE(error, "the leaf size in %c is %g; it must be positive", 'x' + axis, leaf);
    if (leaf < GPCL_MIN_LEAF)
      return GPCL_FAIL(error, GPCL_ERROR_LIMIT, "the leaf size in %c is %g; the limit is %g",
                       'x' + axis, leaf, GPCL_MIN_LEAF);
    if (spec->anchor == GPCL_ANCHOR_GIVEN &&
        !is_finite(spec->origin[axis], input->layout.size[axis]))
      return GPCL_REFUSE(error, "the grid's origin in %c is %g; it must be finite", 'x' + axis,
                         spec->origin[axis]);
  }
  return GPCL_OK;
}

static gpcl_status check_finite(gpcl_error *error, const double *numbers, int count,
                                const char *name) {
  for (int i = 0; numbers && i < count; i++)
    if (!isfinite(numbers[i]))
      return GPCL_REFUSE(error, "%s holds %g; every number must be finite", name, numbers[i]);
  return GPCL_OK;
}

static gpcl_status check_box(gpcl_error *error, const gpcl_box *box) {
  for (int axis = 0; axis < 3; axis++)
    if (isnan(box->min[axis]) || isnan(box->max[axis]))
      return GPCL_REFUSE(error, "the box's min or max in %c is NaN", 'x' + axis);
  GPCL_TRY(check_finite(error, box->transform, 12, "the box's transform"));
  GPCL_TRY(check_finite(error, box->translation, 3, "the box's translation"));
  GPCL_TRY(check_finite(error, box->rotation, 3, "the box's rotation"));
  return check_finite(error, box->inverse_rotation, 12, "the box's inverse_rotation");
}

static gpcl_status check_range(gpcl_error *error, const gpcl_range *range) {
  if (!(range->min >= 0 && range->max >= 0))
    return GPCL_REFUSE(error, "the range is %g to %g; a distance must be 0 or more", range->min,
                       range->max);
  return GPCL_OK;
}

static gpcl_status check_limits(gpcl_error *error, const gpcl_limits *limits,
                                const gpcl_input *input) {
  if (!limits->field || !*limits->field)
    return GPCL_OK;
  if (!gpcl_limited_field(&input->cloud, limits))
    return GPCL_REFUSE(error, "the cloud has no field \"%s\" to set limits on", limits->field);
  if (isnan(limits->min) || isnan(limits->max))
    return GPCL_REFUSE(error, "the min or max limit on field \"%s\" is NaN", limits->field);
  return GPCL_OK;
}

static gpcl_status check_voxel(gpcl_error *error, const gpcl_voxel_options *voxel,
                               const gpcl_input *input) {
  if ((unsigned)voxel->policy > GPCL_POLICY_UNIFORM)
    return GPCL_REFUSE(error, "the policy is %d; use centroid, first, nearest or uniform",
                       (int)voxel->policy);
  GPCL_TRY(gpcl_check_grid_spec(error, &voxel->grid, input));
  return check_limits(error, &voxel->limits, input);
}

static gpcl_status check_step(gpcl_error *error, const gpcl_step *step, const gpcl_input *input) {
  if (step->transform)
    return check_finite(error, step->transform, 12, "the transform");
  if (step->range)
    return check_range(error, step->range);
  if (step->box)
    return check_box(error, step->box);
  if (step->radius_outliers)
    return gpcl_check_radius_outliers(error, step->radius_outliers);
  if (step->statistical_outliers)
    return gpcl_check_statistical_outliers(error, step->statistical_outliers);
  return step->limits ? check_limits(error, step->limits, input)
                      : check_voxel(error, step->voxel, input);
}

gpcl_status gpcl_check_steps(gpcl_error *error, const gpcl_step *steps, size_t count,
                             const gpcl_input *input) {
  if (count > 0)
    GPCL_TRY(gpcl_check_given(error, steps, "the list of steps"));
  for (size_t i = 0; i < count; i++) {
    const gpcl_step *step = &steps[i];
    const int members = !!step->transform + !!step->range + !!step->box + !!step->limits +
                        !!step->voxel + !!step->radius_outliers + !!step->statistical_outliers;
    if (members != 1)
      return GPCL_REFUSE(error, "step %zu sets %d members; a step sets exactly one", i, members);
    GPCL_TRY(check_step(error, step, input));
  }
  return GPCL_OK;
}
