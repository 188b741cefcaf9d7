// The adapter's own code under the sanitizers: this file is instrumented in every sanitized build.
#include <gpcl/filters/crop_box.h>
#include <gpcl/filters/voxel_grid.h>

#include <gtest/gtest.h>

#include <random>
#include <thread>
#include <vector>

namespace {

using Point = pcl::PointXYZI;
using Cloud = pcl::PointCloud<Point>;

Cloud::Ptr seededCloud(unsigned seed, std::size_t count) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> coordinate(-8, 8);
  auto cloud = pcl::make_shared<Cloud>();
  cloud->resize(count);
  for (Point &point : *cloud)
    point.getVector3fMap() << coordinate(random), coordinate(random), coordinate(random);
  return cloud;
}

// Crops into a reused cloud, then thins that in place, with filters made for the call.
template <typename CropBox, typename VoxelGrid>
void cropAndThin(const Cloud::Ptr &input, const Cloud::Ptr &output) {
  CropBox crop;
  crop.setMin({-6, -6, -6, 1});
  crop.setMax({6, 6, 6, 1});
  crop.setInputCloud(input);
  crop.filter(*output);
  VoxelGrid voxel;
  voxel.setLeafSize(1, 1, 1);
  voxel.setInputCloud(output);
  voxel.filter(*output);
}

void filterScans(unsigned seed) {
  const auto ours = pcl::make_shared<Cloud>(), theirs = pcl::make_shared<Cloud>();
  for (const std::size_t count : {300, 26000, 50, 4000}) {
    const Cloud::Ptr input = seededCloud(seed, count);
    cropAndThin<gpcl::CropBox<Point>, gpcl::VoxelGrid<Point>>(input, ours);
    cropAndThin<pcl::CropBox<Point>, pcl::VoxelGrid<Point>>(input, theirs);
    ASSERT_EQ(ours->size(), theirs->size());
    for (std::size_t i = 0; i < ours->size(); ++i)
      ASSERT_LT(((*ours)[i].getVector3fMap() - (*theirs)[i].getVector3fMap()).norm(), 1e-5f);
  }
}

TEST(Threads, SixteenWithTheirOwnFiltersGetPclsClouds) {
  constexpr unsigned kThreads = 16;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (unsigned seed = 0; seed < kThreads; ++seed)
    threads.emplace_back(filterScans, seed);
  for (std::thread &thread : threads)
    thread.join();
}

} // namespace
