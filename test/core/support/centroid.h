// The merge rules, from exact sums.
#pragma once

#include "outcome.h"

namespace core_test {

// Appends the centroid of the points `members` to the expected "points".
void expect_centroid(const Cloud &cloud, const Indices &members, const gpcl_voxel_options &options,
                     Expected &expected);

} // namespace core_test
