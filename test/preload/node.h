// What the cases of node.cpp are made of: a scan, PCL's filters set up for it, and their results as
// numbers.
#pragma once

#include <pcl/conversions.h>
#include <pcl/filters/crop_box.h>
#include <pcl/filters/passthrough.h>
#include <pcl/filters/radius_outlier_removal.h>
#include <pcl/filters/statistical_outlier_removal.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/point_types.h>

#include <cstring>
#include <random>
#include <utility>
#include <vector>

#ifdef PCL_NO_PRECOMPILE
struct EIGEN_ALIGN16 Point {
  PCL_ADD_POINT4D;
  float intensity;
};
POINT_CLOUD_REGISTER_POINT_STRUCT(Point, (float, x, x)(float, y, y)(float, z, z)(float, intensity,
                                                                                 intensity))
#else
using Point = pcl::PointXYZI;
#endif

namespace node {

using Cloud = pcl::PointCloud<Point>;
using Blob = pcl::PCLPointCloud2;
using Numbers = std::vector<double>;

// Multiples of 1/64 add exactly, so PCL's float sums have no rounding error.
inline Cloud::Ptr makeScan(std::size_t count = 3000) {
  std::mt19937 random(7);
  const auto draw = [&](unsigned steps) { return static_cast<float>(random() % steps) / 64; };
  Cloud::Ptr cloud(new Cloud);
  cloud->points.resize(count);
  for (Point &point : *cloud) {
    point.x = draw(1024) - 8;
    point.y = draw(1024) - 8;
    point.z = draw(128) - 1;
    point.intensity = draw(4096);
  }
  cloud->width = count / 10;
  cloud->height = 10;
  cloud->header.seq = 42;
  return cloud;
}

inline Blob::Ptr makeBlob() {
  Blob::Ptr blob(new Blob);
  pcl::toPCLPointCloud2(*makeScan(), *blob);
  return blob;
}

// A typed point lies in memory as it does in its blob.
template <typename AnyCloud>
Numbers describe(const AnyCloud &cloud, const void *data, std::size_t count) {
  Numbers numbers = {1.0 * cloud.width, 1.0 * cloud.height, 1.0 * cloud.is_dense,
                     1.0 * cloud.header.seq};
  for (std::size_t i = 0; i < count; ++i) {
    Point point;
    std::memcpy(static_cast<void *>(&point), static_cast<const char *>(data) + i * sizeof point,
                sizeof point);
    numbers.insert(numbers.end(), {point.x, point.y, point.z, point.intensity});
  }
  return numbers;
}

inline Numbers numbersOf(const Cloud &cloud) {
  return describe(cloud, cloud.points.data(), cloud.size());
}
inline Numbers numbersOf(const Blob &blob) {
  return describe(blob, blob.data.data(), blob.data.size() / sizeof(Point));
}
inline Numbers numbersOf(const std::vector<int> &indices) {
  return {indices.begin(), indices.end()};
}

// Through the vtable: the compiler cannot see the filter's class.
template <typename Output, typename Filter>
Numbers outputOf(Filter &&filter) {
  auto *volatile unknown = &filter;
  Output output;
  unknown->filter(output);
  return numbersOf(output);
}

template <typename PointT, typename Input>
pcl::VoxelGrid<PointT> voxelGrid(const Input &input, float leaf = 0.5f) {
  pcl::VoxelGrid<PointT> filter;
  filter.setInputCloud(input);
  filter.setLeafSize(leaf, leaf, leaf);
  return filter;
}

template <typename Filter, typename Input>
Filter cropBox(const Input &input) {
  Filter filter(true);
  filter.setInputCloud(input);
  filter.setMin({-3, -4, -0.5f, 1});
  filter.setMax({5, 2, 0.75f, 1});
  return filter;
}

template <typename PointT, typename Input>
pcl::PassThrough<PointT> passThrough(const Input &input, const char *field = "intensity") {
  pcl::PassThrough<PointT> filter;
  filter.setInputCloud(input);
  filter.setFilterFieldName(field);
  filter.setFilterLimits(10, 30);
  return filter;
}

// PCL would assume that a cloud with several rows comes from a pinhole camera.
template <typename Pointer>
Pointer inOneRow(Pointer cloud) {
  cloud->width *= std::exchange(cloud->height, 1);
  return cloud;
}

template <typename PointT, typename Input>
pcl::RadiusOutlierRemoval<PointT> radiusOutliers(const Input &input) {
  pcl::RadiusOutlierRemoval<PointT> filter;
  filter.setInputCloud(inOneRow(input));
  filter.setRadiusSearch(0.5);
  filter.setMinNeighborsInRadius(3);
  return filter;
}

template <typename Filter, typename Input>
Filter statisticalOutliers(const Input &input) {
  Filter filter;
  filter.setInputCloud(inOneRow(input));
  filter.setMeanK(6);
  filter.setStddevMulThresh(0.5);
  return filter;
}

} // namespace node
