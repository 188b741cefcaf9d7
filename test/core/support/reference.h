// Brute-force statements of what gpcl.h promises.
#pragma once

#include "outcome.h"

namespace core_test {

Expected reference_grid(const Cloud &cloud, const gpcl_grid_spec &spec);
Expected reference_buckets(const Cloud &cloud, const gpcl_grid_spec &spec);
Expected reference_markers(const Indices &bucket_of_point);
Expected reference_compact(const Cloud &cloud, const Bytes &markers);
// Every filter is a chain of one step.
Expected reference_chain(const Cloud &cloud, const std::vector<gpcl_step> &steps);

} // namespace core_test
