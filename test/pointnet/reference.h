// Batches, and what gpcl.h says of them, by brute force.
#pragma once

#include <gpcl/gpcl.h>

#include <array>
#include <cstdint>
#include <vector>

namespace pointnet_test {

using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;

template <typename Value>
struct Rows {
  std::vector<Value> values;
  size_t width;
  Ints sizes; // passed to gpcl only if they differ

  size_t count() const { return values.size() / width; }
  const Value *row(size_t number) const { return &values[number * width]; }
};

using Points = Rows<float>;

struct Balls {
  Ints indices;
  Ints counts;
};

Balls expected_balls(const Points &points, const Points &centres, double radius, size_t nsample);

Ints expected_samples(const Points &points, const Ints &samples,
                      const gpcl_sampling_options &options);

// Floats are given as their bits.
Ints expected_groups(const Points &features, const Rows<int32_t> &indices,
                     gpcl_feature_layout layout);
Ints expected_gradient(const Points &features, const Rows<int32_t> &indices,
                       gpcl_feature_layout layout, const Floats &of_groups);

struct Neighbours {
  Ints indices;
  Ints distances;
};

Neighbours expected_nearest(const Points &points, const Points &queries, size_t k);
Neighbours expected_three(const Points &unknown, const Points &known, bool index_whole_batch);

// The clouds of these two are of one size.
Ints expected_interpolation(const Points &features, const Rows<int32_t> &indices,
                            gpcl_feature_layout layout, const Floats &weights);
Ints expected_weighted_gradient(const Points &features, const Rows<int32_t> &indices,
                                gpcl_feature_layout layout, const Floats &weights,
                                const Floats &of_interpolated);

// In the order of gpcl_detector_voxels. Floats are given as their bits.
enum { kVoxels, kCoordinates, kCounts, kCoordinatesOfPoint, kVoxelOfPoint, kSlotOfPoint, kResults };
using Voxels = std::array<Ints, kResults>;

Voxels expected_voxels(const Points &points, const gpcl_detector_options &options);

constexpr int32_t kNanBits = 0x7FC00000;

} // namespace pointnet_test
