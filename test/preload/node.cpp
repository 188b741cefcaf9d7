// Stands for a user's node: it knows PCL alone. It runs the cases named on its command line, and
// prints a line of results for each.
#include <pcl/conversions.h>
#include <pcl/filters/crop_box.h>
#include <pcl/filters/passthrough.h>
#include <pcl/filters/radius_outlier_removal.h>
#include <pcl/filters/statistical_outlier_removal.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/point_types.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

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

namespace {

using Cloud = pcl::PointCloud<Point>;
using Blob = pcl::PCLPointCloud2;
using Numbers = std::vector<double>;

// Multiples of 1/64 add exactly, so PCL's means are as good as gpcl's.
Cloud::Ptr makeScan(std::size_t count = 3000) {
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

Blob::Ptr makeBlob() {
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

Numbers numbersOf(const Cloud &cloud) {
  return describe(cloud, cloud.points.data(), cloud.size());
}
Numbers numbersOf(const Blob &blob) {
  return describe(blob, blob.data.data(), blob.data.size() / sizeof(Point));
}
Numbers numbersOf(const std::vector<int> &indices) {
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

// PCL would take a cloud in rows for a camera's.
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

struct FixedStatistics : pcl::StatisticalOutlierRemoval<Blob> {
  void generateStatistics(double &mean, double &variance, double &deviation,
                          std::vector<float> &distances) override {
    StatisticalOutlierRemoval::generateStatistics(mean, variance, deviation, distances);
    mean = 0.5;
  }
};

Numbers voxelInPlace() {
  const Cloud::Ptr cloud = makeScan();
  voxelGrid<Point>(cloud).filter(*cloud);
  return numbersOf(*cloud);
}

Numbers voxelIntoGrowingCloud() {
  Cloud output = *makeScan(10);
  for (const std::size_t count : {100, 3000, 50, 9000})
    voxelGrid<Point>(makeScan(count)).filter(output);
  return numbersOf(output);
}

Numbers voxelIntoRoomyCloud() {
  Cloud output = *makeScan(5000);
  output.header.seq = 1;
  voxelGrid<Point>(makeScan()).filter(output);
  return numbersOf(output);
}

Numbers voxelLayout() {
  auto filter = voxelGrid<Point>(makeScan());
  filter.setSaveLeafLayout(true);
  outputOf<Cloud>(filter);
  return numbersOf(filter.getLeafLayout());
}

Numbers cropOrganized() {
  auto filter = cropBox<pcl::CropBox<Point>>(makeScan());
  filter.setKeepOrganized(true);
  filter.setUserFilterValue(-99);
  return outputOf<Cloud>(filter);
}

Numbers cropRemoved() {
  auto filter = cropBox<pcl::CropBox<Point>>(makeScan());
  filter.setIndices(pcl::IndicesPtr(new pcl::Indices{5, 1, 70, 900, 33, 2, 2999, 8}));
  outputOf<pcl::Indices>(filter);
  return numbersOf(*filter.getRemovedIndices());
}

struct FirstTenInBox : pcl::CropBox<Blob> {
  using CropBox::applyFilter;
  using CropBox::CropBox;
  void applyFilter(pcl::Indices &indices) override {
    CropBox::applyFilter(indices);
    indices.resize(10);
  }
};

Numbers voxelBlob() {
  return outputOf<Blob>(voxelGrid<Blob>(makeBlob()));
}

// Their first calls come at the same moment.
Numbers manyThreads() {
  std::vector<Numbers> results(8);
  std::vector<std::thread> threads(results.size());
  for (std::size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::thread([&, i] { results[i] = i % 2 ? voxelBlob() : voxelInPlace(); });
  Numbers all;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i].join();
    all.insert(all.end(), results[i].begin(), results[i].end());
  }
  return all;
}

Numbers afterFork() {
  const Numbers expected = voxelBlob();
  const pid_t child = fork();
  if (child == 0)
    _exit(voxelBlob() == expected ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return {1.0 * status};
}

struct ThrowingBox : pcl::CropBox<Blob> {
  using CropBox::applyFilter;
  using CropBox::CropBox;
  void applyFilter(pcl::Indices & /*indices*/) override { throw std::range_error("no box"); }
};

Numbers exceptionThroughPcl() {
  try {
    return outputOf<Blob>(cropBox<ThrowingBox>(makeBlob()));
  } catch (const std::range_error &) {
    return {-1};
  }
}

const std::map<std::string, Numbers (*)()> &cases() {
  using pcl::CropBox;
  using pcl::Indices;
  using pcl::StatisticalOutlierRemoval;
  static const std::map<std::string, Numbers (*)()> all = {
      {"voxel", [] { return outputOf<Cloud>(voxelGrid<Point>(makeScan())); }},
      {"voxel_in_place", voxelInPlace},
      {"voxel_growing", voxelIntoGrowingCloud},
      {"voxel_roomy", voxelIntoRoomyCloud},
      {"voxel_layout", voxelLayout},
      {"voxel_blob", voxelBlob},
      {"crop", [] { return outputOf<Cloud>(cropBox<CropBox<Point>>(makeScan())); }},
      {"crop_organized", cropOrganized},
      {"crop_removed", cropRemoved},
      {"crop_blob", [] { return outputOf<Blob>(cropBox<CropBox<Blob>>(makeBlob())); }},
      {"crop_blob_indices", [] { return outputOf<Indices>(cropBox<CropBox<Blob>>(makeBlob())); }},
      {"crop_subclass", [] { return outputOf<Blob>(cropBox<FirstTenInBox>(makeBlob())); }},
      {"pass", [] { return outputOf<Cloud>(passThrough<Point>(makeScan())); }},
      {"pass_indices", [] { return outputOf<Indices>(passThrough<Point>(makeScan())); }},
      {"pass_blob", [] { return outputOf<Blob>(passThrough<Blob>(makeBlob())); }},
      {"pass_unknown_field",
       [] { return outputOf<Cloud>(passThrough<Point>(makeScan(), "ring")); }},
      {"radius", [] { return outputOf<Cloud>(radiusOutliers<Point>(makeScan())); }},
      {"radius_blob", [] { return outputOf<Blob>(radiusOutliers<Blob>(makeBlob())); }},
      {"radius_blob_indices", [] { return outputOf<Indices>(radiusOutliers<Blob>(makeBlob())); }},
      {"statistical",
       [] {
         return outputOf<Cloud>(statisticalOutliers<StatisticalOutlierRemoval<Point>>(makeScan()));
       }},
      {"statistical_blob",
       [] {
         return outputOf<Blob>(statisticalOutliers<StatisticalOutlierRemoval<Blob>>(makeBlob()));
       }},
      {"statistical_subclass",
       [] { return outputOf<Blob>(statisticalOutliers<FixedStatistics>(makeBlob())); }},
      {"threads", manyThreads},
      {"fork", afterFork},
      {"exception", exceptionThroughPcl}};
  return all;
}

} // namespace

// Also the entry point of the plugin that is built from this file.
int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): a crash fails the test
  for (int i = 1; i < argc; ++i) {
    const Numbers numbers = cases().at(argv[i])();
    std::printf("%s", argv[i]);
    for (const double number : numbers)
      std::printf(" %.9g", number);
    std::printf("\n");
    std::fflush(stdout);
  }
  return 0;
}
