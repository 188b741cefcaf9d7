// The k-d tree that PCL searches with.
#pragma once

#include "timing.h"
#include "voxel/clouds.h"

namespace bench {

Call buildKdTreeFlann(const Points &points);

} // namespace bench
