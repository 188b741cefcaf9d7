#include "means.h"

#include <float.h>
#include <math.h>

typedef struct sums {
  long double values;
  long double magnitudes;
  double largest;
  double count;
} sums;

static sums add_up(const voxel_table *table, const voxel *cell, size_t offset, gpcl_type type) {
  sums total = {.count = cell->count};
  for (uint32_t i = 0, index = cell->first; i < cell->count; i++, index = table->next[index]) {
    double value = value_at(table->cloud, index, offset, type);
    total.values += value;
    total.magnitudes += fabs(value);
    if (fabs(value) > total.largest)
      total.largest = fabs(value);
  }
  return total;
}

/* How far off a mean can be if its terms are added one by one, in any order, and each step rounds
 * by at most `unit` of its result. The k-th partial sum is at most k times the largest term, and
 * at most the sum of all magnitudes. The division rounds once more. */
static double summing_error(const sums *total, double unit) {
  double n = total->count;
  if (n == 1)
    return 0;
  double partial_sums =
      fmin(total->largest * (n * (n + 1) / 2 - 1), (double)total->magnitudes * (n - 1));
  double first_order = unit * (partial_sums + (double)fabsl(total->values)) / n;
  return n * unit < 1 ? first_order / (1 - n * unit) : INFINITY;
}

/* gpcl's tolerance: 1 ulp of the largest term. For a coordinate, at least 1 ulp of min(leaf, 1). */
static double our_ulp(const voxel_table *table, size_t offset, double largest, double epsilon) {
  for (int axis = 0; axis < 3; axis++)
    if (table->xyz.axes[axis]->offset == offset)
      largest = fmax(largest, fmin((float)table->grid.leaf[axis], 1));
  return largest > 0 && isfinite(largest) ? ldexp(epsilon, ilogb(largest)) : 0;
}

expected_value expect_mean(const voxel_table *table, const voxel *cell, size_t offset,
                           gpcl_type type) {
  sums total = add_up(table, cell, offset, type);
  long double mean = total.values / total.count;
  if (!is_real_type(type)) {
    /* 64-bit integers are read as doubles. */
    double slack = total.largest < 0x1p53 ? 0 : 2 * DBL_EPSILON * total.largest;
    return (expected_value){truncl(mean), {slack, slack}};
  }
  if (cell->count == 1)
    return (expected_value){mean, {0, 0}};
  bool narrow = type == GPCL_FLOAT32;
  double epsilon = narrow ? FLT_EPSILON : DBL_EPSILON;
  double slack = summing_error(&total, (double)(LDBL_EPSILON / 2)) + /* of the sum above */
                 (narrow ? FLT_TRUE_MIN : DBL_TRUE_MIN);
  double ours = our_ulp(table, offset, total.largest, epsilon) + slack;
  bool may_overflow = total.magnitudes > (narrow ? FLT_MAX : DBL_MAX) && isfinite(mean);
  double theirs = may_overflow ? INFINITY : summing_error(&total, epsilon / 2) + slack;
  return (expected_value){mean, {ours, theirs}};
}

expected_value expect_channel(const voxel_table *table, const voxel *cell, size_t offset) {
  sums total = add_up(table, cell, offset, GPCL_UINT8);
  /* Below this, PCL's float sum is exact and its quotient cannot round up to a whole number. */
  bool is_exact = total.values < 0x1p23;
  return (expected_value){truncl(total.values / total.count),
                          {0, is_exact ? 0 : summing_error(&total, FLT_EPSILON / 2) + 1}};
}

/* An error e in a vector v moves its direction by at most 2 |e| / |v|. */
void expect_normal(const voxel_table *table, const voxel *cell, size_t offset,
                   expected_value normal[3]) {
  const double scaling_error = 4 * FLT_EPSILON; /* three squares, two sums, a root, a division */
  double mean[3], errors[LIBRARIES][3];
  for (int axis = 0; axis < 3; axis++) {
    normal[axis] = expect_mean(table, cell, offset + axis * sizeof(float), GPCL_FLOAT32);
    mean[axis] = (double)normal[axis].exact;
    for (library source = OURS; source < LIBRARIES; source++)
      errors[source][axis] = normal[axis].tolerance[source];
  }
  double length = length_of(mean);
  for (int axis = 0; axis < 3 && isfinite(length); axis++) {
    normal[axis].exact = length > 0 ? mean[axis] / length : 0;
    for (library source = OURS; source < LIBRARIES; source++) {
      double error = length_of(errors[source]);
      normal[axis].tolerance[source] = scaling_error + (error > 0 ? 2 * error / length : 0);
    }
  }
}

bool is_as_expected(double value, const expected_value *expected, library source) {
  if (!isfinite(expected->exact))
    return value == expected->exact || (isnan(value) && isnan(expected->exact));
  return isinf(expected->tolerance[source]) ||
         fabsl(value - expected->exact) <= expected->tolerance[source];
}
