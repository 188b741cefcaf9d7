/* Checks of the options that several operations share. */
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
        !is_finite(spec->origin[axis], input ? input->layout.size[axis] : sizeof(double)))
      return GPCL_REFUSE(error, "the grid's origin in %c is %g; it must be finite", 'x' + axis,
                         spec->origin[axis]);
  }
  return GPCL_OK;
}

gpcl_status gpcl_check_limits(gpcl_error *error, const gpcl_limits *limits,
                              const gpcl_input *input) {
  if (!limits->field || !*limits->field)
    return GPCL_OK;
  if (input && !gpcl_limited_field(&input->cloud, limits))
    return GPCL_REFUSE(error, "the cloud has no field \"%s\" to set limits on", limits->field);
  if (isnan(limits->min) || isnan(limits->max))
    return GPCL_REFUSE(error, "the min or max limit on field \"%s\" is NaN", limits->field);
  return GPCL_OK;
}
