// What gpcl.h promises, found by measuring every pair of points.
#pragma once

#include "core/support/cloud.h"

#include <gpcl/gpcl.h>

namespace core_test {

// The arrays of gpcl_neighbours. Distances are widened to double.
struct Rows {
  Indices indices;
  std::vector<double> distances;
  std::vector<uint32_t> counts;
  std::vector<uint32_t> begin;
};

Rows brute_nearest(const Cloud &cloud, const Cloud &queries, size_t k);
Rows brute_radius(const Cloud &cloud, const Cloud &queries, const gpcl_radius_options &options);

struct Verdict {
  Indices kept;
  Indices removed;
  gpcl_outlier_statistics statistics{};
};

Verdict brute_outliers(const Cloud &cloud, const gpcl_radius_outlier_options &options);
Verdict brute_outliers(const Cloud &cloud, const gpcl_statistical_outlier_options &options);

} // namespace core_test
