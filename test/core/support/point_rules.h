// What the filters do to one point, each rounding as gpcl.h states it.
#pragma once

#include "cloud.h"

namespace core_test {

// Whole numbers for x, y and z, held as doubles because a far point's cell fits no integer.
using Cell = std::array<double, 3>;

// `spec` has its origin filled in.
Cell cell_of(const Cloud &cloud, size_t i, const gpcl_grid_spec &spec);
double distance_to_centre(const Cloud &cloud, size_t i, const gpcl_grid_spec &spec,
                          gpcl_policy policy);

void apply_transform(Cloud &cloud, size_t i, const double *matrix);

// For points with a finite position.
bool passes(const Cloud &cloud, size_t i, const gpcl_box &box);
bool passes(const Cloud &cloud, size_t i, const gpcl_range &range);
bool passes(const Cloud &cloud, size_t i, const gpcl_limits &limits);

} // namespace core_test
