// Every operation on every shape of input.
#include "support/backends.h"

namespace core_test {
namespace {

class AnyInput : public OnBackend {
protected:
  static void check_each_operation(const Cloud &cloud) {
    for (const Operation &operation : every_operation())
      check(operation, cloud);
  }
};
GPCL_RUN_ON_EVERY_BACKEND(AnyInput);

Cloud with_indices(Cloud cloud, size_t index_count) {
  Random random(index_count);
  cloud.indices = Indices(index_count);
  for (int32_t &index : *cloud.indices)
    index = static_cast<int32_t>(random.below(cloud.count));
  return cloud;
}

TEST_P(AnyInput, MayBeEmpty) {
  check_each_operation(cloud_at({}));
}

TEST_P(AnyInput, MayBeEmptyWithNullData) {
  const gpcl_cloud cloud = gpcl_float_cloud(nullptr, 0, 4);
  const gpcl_voxel_options options = voxels(1);
  gpcl_array points{};
  points.count = 99;
  gpcl_outputs outputs{};
  outputs.points = &points;
  ASSERT_EQ(gpcl_voxel_grid(context(), &cloud, &options, &outputs), GPCL_OK);
  EXPECT_EQ(gpcl_last_backend(context()), backend());
  EXPECT_EQ(points.count, 0U);
}

TEST_P(AnyInput, MayBeOnePoint) {
  check_each_operation(cloud_at({{0.3, -0.2, 0.1}}));
}

TEST_P(AnyInput, MayBeAllNan) {
  check_each_operation(cloud_at(std::vector<Position>(300, {kNan, kNan, kNan})));
}

TEST_P(AnyInput, MayEndAtAnyBoundaryOfAWarpOrTile) {
  for (const size_t count : kBoundarySizes)
    check_each_operation(scan(xyzi16(), count));
}

TEST_P(AnyInput, MayHaveAnyLayout) {
  for (const Layout &layout : every_layout())
    check_each_operation(scan(layout, 601));
}

TEST_P(AnyInput, MayHavePaddedRows) {
  check_each_operation(scan(xyzi16(), 600).in_padded_rows(100, 32));
  check_each_operation(scan(velodyne22(), 600).in_padded_rows(75, 5));
  check_each_operation(scan(xyz12(), 60).in_padded_rows(1, 4));
}

TEST_P(AnyInput, MayBeRepeatedAndUnsortedIndices) {
  check_each_operation(with_indices(scan(xyzi32(), 900), 300));
  check_each_operation(with_indices(scan(xyzi16(), 200), 2500));
}

TEST_P(AnyInput, MayBeIndicesIntoPaddedRows) {
  check_each_operation(with_indices(scan(velodyne22(), 600).in_padded_rows(50, 3), 700));
}

TEST_P(AnyInput, MayBeAnEmptyListOfIndices) {
  check_each_operation(with_indices(scan(xyzi16(), 100), 0));
}

TEST_P(AnyInput, MayBeLarge) {
  check_each_operation(scan(xyzi16(), kLarge));
}

TEST_P(AnyInput, MayBeALargeListOfIndicesIntoPaddedRows) {
  const Cloud cloud = with_indices(scan(velodyne22(), 64 * 1800).in_padded_rows(1800, 7), kLarge);
  check(voxel_grid(voxels(0.3)), cloud);
  check(crop_box(box_between({-5, -5, -1}, {5, 5, 1})), cloud);
}

} // namespace
} // namespace core_test
