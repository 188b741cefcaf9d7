/* The test of a field against limits (PCL's PassThrough). The caller's doubles are converted to
 * order keys of the field's own type, so the kernel compares integers, exactly. */
#include "select/kernels.h"
#include "select/select.h"

/* A long double holds every double and every 64-bit integer, on x86-64 and on aarch64. */
static long double value_of_key(uint64_t key, gpcl_element element) {
  if (element.kind == GPCL_REAL)
    return gpcl_real_value(gpcl_real_of_key(key, element.size), element.size);
  return (long double)key -
         (long double)(element.kind == GPCL_SIGNED ? gpcl_sign_bit(element.size) : 0);
}

/* A binary search for the first key whose value is above `limit`, or with `or_equal` not below it.
 * False if there is none. */
static bool find_first_key(gpcl_element element, double limit, bool or_equal, uint64_t *key) {
  const uint64_t sign = gpcl_sign_bit(element.size);
  uint64_t low = element.kind == GPCL_REAL ? sign - gpcl_infinity(element.size) : 0;
  uint64_t high = sign + (element.kind == GPCL_REAL ? gpcl_infinity(element.size) : sign - 1);
  bool found = false;
  for (;;) {
    const uint64_t middle = low + (high - low) / 2;
    const long double value = value_of_key(middle, element);
    const bool passes = value > limit || (or_equal && value == limit);
    if (passes) {
      found = true;
      *key = middle;
    }
    if (middle == (passes ? low : high))
      return found;
    if (passes)
      high = middle - 1;
    else
      low = middle + 1;
  }
}

static void find_keys_inside(const gpcl_limits *limits, gpcl_test_limits_args *args) {
  const bool inclusive = !(limits->negative && limits->negative_keeps_limits);
  uint64_t past = 0;
  const bool has_first = find_first_key(args->element, limits->min, inclusive, &args->low);
  const bool has_past = find_first_key(args->element, limits->max, !inclusive, &past);
  args->high = has_past ? past - 1 : UINT64_MAX;
  if (!has_first || (has_past && past == 0)) {
    args->low = 1;
    args->high = 0;
  }
}

gpcl_status gpcl_apply_limits(gpcl_engine *engine, gpcl_source *source, const gpcl_limits *limits) {
  gpcl_test_limits_args args = {.keep_non_finite = limits->keep_non_finite};
  const gpcl_field *field = gpcl_limited_field(&source->input.cloud, limits);
  if (field) {
    args.element = gpcl_staged_element(source, field);
    find_keys_inside(limits, &args);
  }
  GPCL_TRY(gpcl_prepare_test(engine, &source->points, limits->negative, GPCL_REMOVED, &args.test));
  return gpcl_launch(engine, &gpcl_test_limits_kernel, gpcl_exactly(source->points.count), &args);
}
