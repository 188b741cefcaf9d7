// What is kept from each version of PCL. The other tests meet only the version that is installed.
#include "verify/compare.h"

#include <gtest/gtest.h>

#include <cmath>

namespace {

constexpr int kPcl1_11 = 101100, kPcl1_12 = 101200, kPcl1_14 = 101400, kPcl1_14_1 = 101401,
              kPcl1_15 = 101500;

class Screen : public testing::Test {
protected:
  Screen() {
    call.subject = "Filter<Point>";
    call.input.points = gpcl_float_cloud(&points[0][0], 3, 3);
    voxel.grid = {{1, 1, 1}, GPCL_ANCHOR_ZERO, {}};
    call.task = {gpcl_find_operation("voxel_grid"), &voxel, sizeof voxel};
  }

  known_difference reasonOn(int pcl_version) {
    call.pcl_version = pcl_version;
    return screen_call(&call);
  }

  float points[3][3] = {{0, 0, 0}, {1, 2, 3}, {4, 5, 6}};
  gpcl_voxel_options voxel{};
  gpcl_verify_call call{};
};

TEST_F(Screen, KeepsAFalselyDenseCloudFromEachVoxelGridThatBelievesIt) {
  for (const float hole : {NAN, INFINITY}) {
    points[1][2] = hole;
    call.input.is_dense = true;
    call.is_blob = false;
    EXPECT_EQ(reasonOn(kPcl1_14), KNOWN_FALSELY_DENSE_GRID);
    call.is_blob = true;
    EXPECT_EQ(reasonOn(kPcl1_14), KNOWN_NONE);
    EXPECT_EQ(reasonOn(kPcl1_14_1), KNOWN_FALSELY_DENSE_GRID);
    call.input.is_dense = false;
    EXPECT_EQ(reasonOn(kPcl1_14_1), KNOWN_NONE);
  }
}

TEST_F(Screen, KeepsFromABlobVoxelGridTheSettingsThatItsVersionIgnores) {
  call.is_blob = true;
  voxel.min_points = 2;
  EXPECT_EQ(reasonOn(kPcl1_11), KNOWN_IGNORED_SETTING);
  EXPECT_EQ(reasonOn(kPcl1_12), KNOWN_NONE);
  const std::int32_t index = 1;
  call.input.points.indices = &index;
  call.input.points.index_count = 1;
  EXPECT_EQ(reasonOn(kPcl1_14), KNOWN_IGNORED_SETTING);
  EXPECT_EQ(reasonOn(kPcl1_14_1), KNOWN_NONE);
}

TEST_F(Screen, KeepsANanFromEachRadiusFilterThatAbortsOnIt) {
  const gpcl_radius_outlier_options options{};
  call.task = {gpcl_find_operation("remove_radius_outliers"), &options, sizeof options};
  points[1][2] = NAN;
  EXPECT_EQ(reasonOn(kPcl1_14_1), KNOWN_NON_FINITE_QUERY);
  EXPECT_EQ(reasonOn(kPcl1_15), KNOWN_NONE);
  call.input.is_dense = true;
  EXPECT_EQ(reasonOn(kPcl1_15), KNOWN_NON_FINITE_QUERY);
}

} // namespace
