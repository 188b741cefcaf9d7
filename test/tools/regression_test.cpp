// The command on each back end, against the outputs that write_pcl_outputs.cpp saved in data/pcl.
#include "process.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tools_test {
namespace {

// PCL sums in float. On these scans that costs less than this share of max(|value|, 1).
constexpr double pcl_sum_error = 3 * FLT_EPSILON;

void expect_same_means(const Cloud &ours, const Cloud &pcl, const gpcl_field &field) {
  if (field.type != GPCL_FLOAT32 || io_is_color(&field)) {
    EXPECT_TRUE(ours.bytes(field.name) == pcl.bytes(field.name)) << field.name;
    return;
  }
  const Numbers got = ours.values(field.name), expected = pcl.values(field.name);
  for (size_t i = 0; i < expected.size(); i++)
    ASSERT_NEAR(got[i], expected[i], pcl_sum_error * std::max(std::abs(expected[i]), 1.0))
        << field.name << " of voxel " << i;
}

class Regression : public FileTest, public testing::WithParamInterface<gpcl_backend> {
protected:
  void SetUp() override {
    gpcl_device_info device = {};
    if (!gpcl_describe_device(GetParam(), 0, &device) || !device.usable)
      GTEST_SKIP() << device.detail;
  }

  void expect_as_pcl(const std::string &scan, const std::string &command,
                     const std::string &options) const {
    const std::string backend = gpcl_backend_name(GetParam());
    const Outcome outcome = run_gpcl(
        {command, "data/" + scan + ".pcd", path("out.pcd"), "--backend", backend}, options);
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    ASSERT_TRUE(contains(outcome.err, " on " + backend + "\n"));
    const Cloud ours(path("out.pcd")), pcl("data/pcl/" + scan + "_" + command + ".pcd");
    ASSERT_GT(pcl.cloud.count, 100u);
    ASSERT_EQ(ours.cloud.count, pcl.cloud.count);
    for (size_t i = 0; i < pcl.cloud.field_count; i++) {
      const gpcl_field &field = pcl.cloud.fields[i];
      if (command == "crop")
        EXPECT_TRUE(ours.bytes(field.name) == pcl.bytes(field.name)) << field.name;
      else
        expect_same_means(ours, pcl, field);
    }
  }
};

TEST_P(Regression, VoxelOnUnalignedDriverPointsWithZeroReturns) {
  expect_as_pcl("driver", "voxel", "--leaf 0.5");
}

TEST_P(Regression, VoxelWithLimitsAndMinimumOnAnOrganisedScan) {
  expect_as_pcl("organized", "voxel", "--leaf 1,1,0.4 --min-points 2 --limits z,-1.7,3");
}

TEST_P(Regression, VoxelWithColourNormalsAndLabels) {
  expect_as_pcl("colored", "voxel", "--leaf 1 --vote label --normalize-normals");
}

TEST_P(Regression, CropByATurnedBoxKeepsEveryDriverField) {
  expect_as_pcl("driver", "crop",
                "--min -12,-6,-2 --max 9,8,1 --translation 2,-1,0.25 --rotation 0.05,-0.02,0.6");
}

TEST_P(Regression, NegativeCropWithATransformDropsNans) {
  expect_as_pcl("organized", "crop",
                "--min -15,-10,-3 --max 15,10,1 --negative "
                "--transform 0.8,-0.6,0,1,0.6,0.8,0,-2,0,0,1,0.5");
}

TEST_P(Regression, CropKeepsColourBits) {
  expect_as_pcl("colored", "crop", "--min 0,-8,-1.7 --max 30,8,2");
}

TEST_P(Regression, ChainIsPclsFiltersOneAfterAnother) {
  expect_as_pcl("organized", "chain",
                "--box -25,-25,-2,25,25,4 --pass-through intensity,0.15,0.6 --voxel 0.7");
}

INSTANTIATE_TEST_SUITE_P(Backends, Regression,
                         testing::Values(GPCL_BACKEND_CPU, GPCL_BACKEND_CUDA, GPCL_BACKEND_OPENCL),
                         [](const auto &each) { return gpcl_backend_name(each.param); });

} // namespace
} // namespace tools_test
