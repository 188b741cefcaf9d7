/* The box and range tests, in vector instructions. */
#include "backend/cpu/lanes.h"
#include "select/cpu_kernels.h"
#include "select/kernels.h"

GPCL_DEFINE_GEOMETRY(lanes, gpcl_floats, gpcl_ints, gpcl_as_float)

GPCL_RULE void end_test(uint32_t i, const gpcl_test *test, gpcl_ints finite, gpcl_ints outside) {
  const gpcl_ints verdict = ((outside & 1) == (int32_t)test->negative) & GPCL_KEPT;
  const gpcl_ints non_finite = (gpcl_ints){0} + (int32_t)test->non_finite_marker;
  const gpcl_ints before = gpcl_read_markers(test->before, i);
  gpcl_store_bytes(
      test->markers + i,
      gpcl_choose(before == GPCL_KEPT, gpcl_choose(finite, verdict, non_finite), before));
}

GPCL_RULE uint32_t test_region(const gpcl_test *test, const gpcl_box_rule *box,
                               const gpcl_range_rule *range, uint32_t begin, uint32_t end) {
  uint32_t i = begin;
  for (; gpcl_suits_lanes(&test->layout) && gpcl_lanes_fit(i, end); i += GPCL_LANES) {
    gpcl_floats p[3];
    const gpcl_ints finite = gpcl_read_lanes(test->points, &test->layout, i, p);
    end_test(i, test, finite, gpcl_outside_region_lanes(p, box, range));
  }
  return i;
}

uint32_t gpcl_cpu_test_box(const void *arguments, uint32_t begin, uint32_t end) {
  const gpcl_test_box_args args = *(const gpcl_test_box_args *)arguments;
  return test_region(&args.test, &args.box, NULL, begin, end);
}

uint32_t gpcl_cpu_test_range(const void *arguments, uint32_t begin, uint32_t end) {
  const gpcl_test_range_args args = *(const gpcl_test_range_args *)arguments;
  return test_region(&args.test, NULL, &args.range, begin, end);
}
