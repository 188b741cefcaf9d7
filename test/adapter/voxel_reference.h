// Exact voxels, to judge means by: PCL's own float sums are too far off.
#pragma once

#include "subject.h"

#include <gtest/gtest.h>

#include <vector>

namespace adapter_test {

// For each voxel in cell order, its points in input order.
using Voxels = std::vector<std::vector<int>>;

Voxels findVoxels(const Message &input, const Job &job);

// Whether PCL's centroids are those of `voxels`, up to its rounding. This ties the reference's
// membership, count and order to PCL's.
testing::AssertionResult arePclsVoxels(const Message &input, const Voxels &voxels,
                                       const Message &centroids);

// Whether each element of `field` is within 1 ulp of its voxel's mean; for an integer, truncated.
testing::AssertionResult holdsMeans(const Message &input, const Job &job, const Voxels &voxels,
                                    const Message &centroids, const Field &field);

} // namespace adapter_test
