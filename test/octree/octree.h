// An octree under test, and the clouds and options that it is tried with.
#pragma once

#include "core/support/backends.h"

#include <gpcl/gpcl.h>

#include <cmath>

namespace core_test {

inline gpcl_octree_options at_depth(int depth, uint32_t max_leaf_points = 0, bool flat = false) {
  gpcl_octree_options options{};
  options.depth = depth;
  options.max_leaf_points = max_leaf_points;
  options.flat_leaves = flat;
  return options;
}

struct Octree {
  Octree(gpcl_context *owner, const Cloud &cloud, const gpcl_octree_options &options)
      : context(owner) {
    const gpcl_cloud view = cloud.view();
    require(gpcl_octree_build(context, &view, &options, &handle));
    info = gpcl_describe_octree(handle);
  }
  Octree(const Octree &) = delete;
  Octree &operator=(const Octree &) = delete;
  ~Octree() { gpcl_octree_destroy(handle); }

  void require(gpcl_status status) const {
    if (status != GPCL_OK)
      throw std::runtime_error(gpcl_last_error(context));
  }

  gpcl_context *context;
  gpcl_octree *handle = nullptr;
  gpcl_octree_info info{};
};

template <typename T = int32_t>
std::vector<T> copy_of(const gpcl_array &array, size_t width = 1) {
  const T *first = static_cast<const T *>(array.data);
  return std::vector<T>(first, first + array.count * width);
}

// Whole coordinates, many repeated: points on faces, and ties everywhere.
inline Cloud whole_numbers(size_t count, size_t heights) {
  Random random(7);
  std::vector<Position> positions(count);
  for (Position &position : positions)
    position = {double(random.below(17)) - 8, double(random.below(17)),
                double(random.below(heights))};
  return cloud_at(positions);
}

inline std::vector<Cloud> awkward_clouds() {
  Cloud strays = scan(xyz12(), 1300), picked = scan(xyzi32(), 300);
  strays.set_position(5, {3e38, -1e30, 0});
  strays.set_position(6, {-3e38, 1e-42, -0.0});
  picked.indices = Indices{7, 250, 7, 3, 299, 0, 41};
  return {scan(velodyne22(), 1100),
          scan(doubles32(), 400, kUtm),
          scan(mixed24(), 100),
          whole_numbers(700, 1),
          whole_numbers(700, 9),
          strays,
          picked,
          cloud_at({}),
          cloud_at({{1, 2, 3}}),
          cloud_at({{kNan, 0, 0}, {0, kInfinity, 0}}),
          cloud_at(std::vector<Position>(200, {1, -2, 3}))};
}

} // namespace core_test
