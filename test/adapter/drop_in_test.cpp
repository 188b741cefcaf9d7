// What nodes do to a filter object. Built with PCL_NO_PRECOMPILE, as nodes with their own types
// are.
#include "on_backend.h"

#include <gpcl/filters/chain.h>
#include <gpcl/filters/crop_box.h>
#include <gpcl/filters/passthrough.h>
#include <gpcl/filters/uniform_sampling.h>
#include <gpcl/filters/voxel_grid.h>

#include <pcl/common/transforms.h>

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>

namespace {

using Point = pcl::PointXYZ;
using Cloud = pcl::PointCloud<Point>;

Cloud::Ptr randomCloud(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> coordinate(-3, 3);
  Cloud::Ptr cloud(new Cloud);
  cloud->resize(count);
  for (Point &point : *cloud)
    point = {coordinate(random), coordinate(random), coordinate(random)};
  return cloud;
}

std::vector<float> coordinates(const Cloud &cloud) {
  const auto *first = reinterpret_cast<const float *>(cloud.points.data());
  return {first, first + 4 * cloud.size()};
}

template <typename Filter>
Cloud filtered(Filter &filter, const Cloud::ConstPtr &input) {
  Cloud output;
  filter.setInputCloud(input);
  filter.filter(output);
  return output;
}

std::size_t pclVoxelCount(const Cloud::ConstPtr &input) {
  pcl::VoxelGrid<Point> voxel;
  voxel.setLeafSize(1, 1, 1);
  return filtered(voxel, input).size();
}

class FilterObject : public adapter_test::OnBackend {
protected:
  FilterObject() {
    voxel.setLeafSize(1, 1, 1);
    voxel.setBackend(GetParam());
  }

  gpcl::VoxelGrid<Point> voxel;
  Cloud::Ptr input = randomCloud(500);
};
GPCL_ON_EVERY_BACKEND(FilterObject);

TEST_P(FilterObject, RemembersItsOwnBackendAndError) {
  gpcl::VoxelGrid<Point> unset;
  unset.setBackend(GetParam());
  EXPECT_EQ(voxel.getLastBackend(), GPCL_BACKEND_DEFAULT);
  EXPECT_TRUE(voxel.warmUp());
  EXPECT_EQ(filtered(voxel, input).size(), pclVoxelCount(input));
  EXPECT_TRUE(filtered(unset, input).empty());
  EXPECT_NE(unset.getLastError().find("leaf"), std::string::npos);
  EXPECT_EQ(voxel.getLastBackend(), GetParam());
  EXPECT_EQ(voxel.getLastError() + voxel.getLastFallback(), "");
}

TEST_P(FilterObject, RunsThroughPclsPointerTypesAndAsACopy) {
  const gpcl::VoxelGrid<Point>::Ptr copy(new gpcl::VoxelGrid<Point>(voxel));
  const pcl::Filter<Point>::Ptr base = copy;
  EXPECT_EQ(filtered(*base, input).size(), pclVoxelCount(input));
  EXPECT_EQ(copy->getLastBackend(), GetParam());
}

TEST_P(FilterObject, CopiesHeaderAndSensorPose) {
  input->header.stamp = 17;
  input->sensor_origin_ = {1, 2, 3, 0};
  input->sensor_orientation_ = {0, 1, 0, 0};
  const Cloud output = filtered(voxel, input);
  EXPECT_EQ(output.header.stamp, 17u);
  EXPECT_EQ(output.sensor_origin_[2], 3);
  EXPECT_EQ(output.sensor_orientation_.x(), 1);
}

TEST_P(FilterObject, FollowsACloudThatIsRefilled) {
  voxel.setInputCloud(input);
  Cloud output;
  for (const std::size_t count : {300, 300, 40, 900}) {
    *input = *randomCloud(count);
    input->back().x = 100 + output.size();
    voxel.filter(output);
    EXPECT_EQ(output.size(), pclVoxelCount(input));
  }
}

TEST_P(FilterObject, ListsEveryIndexAfterAnotherFilterSpoiledItsList) {
  for (const std::size_t count : {500, 200, 700, 700}) {
    gpcl::VoxelGrid<Point> fresh = voxel;
    filtered(fresh, randomCloud(count));
    pcl::Indices all(count);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(*fresh.getIndices(), all);
    if (count == 700)
      fresh.getIndices()->erase(fresh.getIndices()->begin() + 5);
  }
}

struct ReadsItsIndices : gpcl::VoxelGrid<Point> {
  void applyFilter(Cloud &output) override { output = Cloud(*input_, *indices_); }
};

TEST_P(FilterObject, ASubclassReadsEveryIndexAfterAnotherFilterEditedItsList) {
  {
    gpcl::VoxelGrid<Point> earlier = voxel;
    filtered(earlier, input);
    earlier.getIndices()->at(5) = 0;
  }
  ReadsItsIndices subclass;
  EXPECT_EQ(coordinates(filtered(subclass, input)), coordinates(*input));
}

// A user's globals, with names that would also suit a filter's helpers.
constexpr int Access = 1, applyToCloud = 1, lastCallReport = 1, pickPoints = 1, reportFailure = 1,
              runMapping = 1;
constexpr int fillCloud = 1, runPcl = 1; // release 0.1's CropBox already hides these

struct UsesGlobalsInVoxelGrid : gpcl::VoxelGrid<Point> {
  static_assert(Access + fillCloud + lastCallReport + pickPoints + reportFailure + runMapping +
                        runPcl ==
                    7,
                "");
  using gpcl::VoxelGrid<Point>::attemptOrReport;
};

struct UsesGlobalsInCropBox : gpcl::CropBox<Point> {
  static_assert(Access + applyToCloud + lastCallReport + reportFailure + runMapping == 5, "");
};

TEST(Subclass, KeepsItsGlobalsAndTheProtectedMembersOfRelease01) {
  UsesGlobalsInVoxelGrid subclass;
  EXPECT_FALSE(
      subclass.attemptOrReport([](auto & /*workspace*/) { throw std::range_error("no"); }));
  EXPECT_EQ(subclass.getLastError(), "no");
  EXPECT_TRUE(subclass.attemptOrReport([](auto & /*workspace*/) {}));
}

TEST_P(FilterObject, KeepsAHeaderlessInputWhenItFailsInPlaceThroughTheBaseClass) {
  const Cloud before = *input;
  voxel.setLeafSize(0, 0, 0);
  voxel.setInputCloud(input);
  static_cast<pcl::Filter<Point> &>(voxel).filter(*input);
  EXPECT_EQ(coordinates(*input), coordinates(before));
}

class ThrowsOnce : public gpcl::VoxelGrid<Point> {
  void applyFilter(Cloud &output) override {
    if (!std::exchange(has_thrown_, true))
      throw std::logic_error("the subclass's own");
    gpcl::VoxelGrid<Point>::applyFilter(output);
  }

  bool has_thrown_ = false;
};

TEST_P(FilterObject, ForgetsTheOutputOfACallThatASubclassAbandoned) {
  const Cloud before = *input;
  ThrowsOnce filter;
  filter.setInputCloud(input);
  Cloud output;
  EXPECT_THROW(filter.filter(output), std::logic_error);
  filter.setLeafSize(0, 0, 0);
  static_cast<pcl::Filter<Point> &>(filter).filter(*input);
  EXPECT_EQ(coordinates(*input), coordinates(before));
}

TEST_P(FilterObject, ReportsAMissingInput) {
  voxel.filter(*input);
  EXPECT_NE(voxel.getLastError().find("setInputCloud"), std::string::npos);
  EXPECT_EQ(input->size(), 500u);
}

class KeepsOddIndices : public gpcl::CropBox<Point> {
  using gpcl::CropBox<Point>::applyFilter;

  void applyFilter(pcl::Indices &indices) override {
    gpcl::CropBox<Point>::applyFilter(indices);
    indices.erase(std::remove_if(indices.begin(), indices.end(), [](int i) { return i % 2 == 0; }),
                  indices.end());
  }
};

TEST_P(FilterObject, BuildsItsCloudFromASubclassesIndices) {
  KeepsOddIndices odd;
  odd.setBackend(GetParam());
  odd.setInputCloud(input);
  pcl::Indices kept;
  odd.filter(kept);
  ASSERT_FALSE(kept.empty());
  const Cloud expected(*input, kept);
  odd.filter(*input);
  EXPECT_EQ(coordinates(*input), coordinates(expected));
  EXPECT_EQ(odd.getLastBackend(), GetParam());
}

TEST_P(FilterObject, ChainGivesWhatTheFiltersGiveInTurn) {
  const Eigen::Affine3f pose = pcl::getTransformation(0.5f, 0, -0.2f, 0.1f, 0.2f, 0.3f);
  pcl::CropBox<Point> crop;
  crop.setMax({2, 3, 2, 1});
  crop.setRotation({0, 0, 0.7f});
  pcl::PassThrough<Point> pass;
  pass.setFilterFieldName("z");
  pass.setFilterLimits(-0.6f, 1.7f);
  const Cloud::Ptr expected(new Cloud);
  pcl::transformPointCloud(*input, *expected, pose);
  *expected = filtered(crop, expected);
  *expected = filtered(pass, expected);
  *expected = filtered(voxel, expected);

  gpcl::Chain chain;
  chain.transform(pose).cropBox(gpcl::boxOf(crop)).passThrough("z", -0.6, 1.7).voxelGrid(1);
  chain.setBackend(GetParam());
  ASSERT_TRUE(chain.filter(*input, *input)) << chain.getLastError();
  EXPECT_EQ(chain.getLastBackend(), GetParam());
  EXPECT_EQ(coordinates(*input), coordinates(*expected));
}

gpcl_memory_use pooledMemory() {
  return gpcl_get_memory_use(gpcl::detail::Lease().workspace().context);
}

TEST_P(FilterObject, NewFiltersReuseThePoolsMemory) {
  Cloud output = filtered(voxel, input);
  const Point *storage = output.points.data();
  const std::uint64_t allocations = pooledMemory().allocations;
  gpcl::VoxelGrid<Point> fresh = voxel;
  fresh.filter(output);
  EXPECT_GT(allocations, 0u);
  EXPECT_EQ(pooledMemory().allocations, allocations);
  EXPECT_EQ(output.points.data(), storage);
}

TEST_P(FilterObject, PoolGivesUpMemoryPastItsCapAndOnRequest) {
  constexpr std::size_t kCap = 1 << 20;
  gpcl::setScratchCap(kCap);
  filtered(voxel, randomCloud(300000));
  filtered(voxel, input);
  const gpcl_memory_use use = pooledMemory();
  gpcl::setScratchCap(gpcl::detail::kDefaultScratchCap);
  EXPECT_LE(use.scratch + use.copies + use.staging, kCap);
  filtered(voxel, input);
  gpcl::releaseContexts();
  EXPECT_EQ(pooledMemory().allocations, 0u);
}

// Exits with 0 only if `auto` gives PCL's number of voxels, on a cloud large enough for threads.
void filterAndExit() {
  const Cloud::Ptr input = randomCloud(100000);
  gpcl::VoxelGrid<Point> voxel;
  voxel.setBackend(GPCL_BACKEND_AUTO);
  voxel.setLeafSize(1, 1, 1);
  std::_Exit(filtered(voxel, input).size() == pclVoxelCount(input) ? 0 : 1);
}

TEST_P(FilterObject, AutoServesAChildAfterFork) {
  filtered(voxel, randomCloud(100000));
  ASSERT_EQ(voxel.getLastBackend(), GetParam());
  EXPECT_EXIT(filterAndExit(), testing::ExitedWithCode(0), "");
}

TEST(Process, FiltersAfterStaticObjectsAreDestroyed) {
  const auto exit_with_a_global_filter = [] {
    std::atexit(filterAndExit);
    static gpcl::UniformSampling<Point> global;
    global.setRadiusSearch(1);
    filtered(global, randomCloud(100000));
    std::exit(2);
  };
  EXPECT_EXIT(exit_with_a_global_filter(), testing::ExitedWithCode(0), "");
}

TEST(Manual, ItsChainRunsAsWritten) {
  const Eigen::Affine3f sensor_to_base(Eigen::Translation3f(0, 0, 10));
  const Cloud::Ptr scan(new Cloud);
  // Two points that share a voxel, and then one for each step to drop.
  for (const Point &point : {Point(5, 0, -9), Point(5.125f, 0, -9), Point(90, 0, -9),
                             Point(1.5f, 0, -9), Point(5, 0, 0)})
    scan->push_back(point);
  Cloud filtered;
#include "pcl_1.inc"
  EXPECT_EQ(coordinates(filtered), (std::vector<float>{5.0625f, 0, 1, 1}));
}

} // namespace
