// The subjects that have every filter. PCL_NO_PRECOMPILE is not set, and no impl header is
// included: that LidarPoint links is part of the test.
#include "driver.h"

#include <gpcl/filters/passthrough.h>
#include <gpcl/filters/radius_outlier_removal.h>
#include <gpcl/filters/statistical_outlier_removal.h>
#include <gpcl/filters/uniform_sampling.h>

struct EIGEN_ALIGN16 LidarPoint {
  PCL_ADD_POINT4D
  std::uint8_t intensity = 0;
  std::uint16_t ring = 7;
  double time = 0;
};

// clang-format off
POINT_CLOUD_REGISTER_POINT_STRUCT(LidarPoint,
  (float, x, x)(float, y, y)(float, z, z)
  (std::uint8_t, intensity, intensity)(std::uint16_t, ring, ring)(double, time, time))
// clang-format on

namespace adapter_test {
namespace {

template <typename PointT>
Subject::Runs runsOf(Subject::Run uniform_sampling) {
  return {drive<pcl::VoxelGrid, gpcl::VoxelGrid, PointT>,
          drive<pcl::CropBox, gpcl::CropBox, PointT>,
          drive<pcl::PassThrough, gpcl::PassThrough, PointT>, uniform_sampling};
}

template <typename PointT>
Subject typedSubject(const char *name) {
  return {name, prototypeOf<PointT>(), false,
          runsOf<PointT>(drive<pcl::UniformSampling, gpcl::UniformSampling, PointT>)};
}

template <typename PointT>
Subject withOutlierFilters(Subject subject) {
  subject.runs[static_cast<int>(Filter::kRadiusOutliers)] =
      drive<pcl::RadiusOutlierRemoval, gpcl::RadiusOutlierRemoval, PointT>;
  subject.runs[static_cast<int>(Filter::kStatisticalOutliers)] =
      drive<pcl::StatisticalOutlierRemoval, gpcl::StatisticalOutlierRemoval, PointT>;
  return subject;
}

Subject makeLidarSubject() {
  Subject subject = typedSubject<LidarPoint>("LidarPoint");
  const float one = 1; // the fourth coordinate, which PCL's own types set in their constructors
  std::memcpy(&subject.prototype.data[3 * sizeof one], &one, sizeof one);
  return subject;
}

} // namespace

const Subject &xyzi() {
  static const Subject subject =
      withOutlierFilters<pcl::PointXYZI>(typedSubject<pcl::PointXYZI>("PointXYZI"));
  return subject;
}

const Subject &lidarPoint() {
  static const Subject subject = makeLidarSubject();
  return subject;
}

const Subject &blob() {
  static const Subject subject = withOutlierFilters<pcl::PCLPointCloud2>(
      {"PCLPointCloud2",
       packedPrototype({{"x"}, {"y"}, {"z"}, {"intensity"}, {"ring", 0, GPCL_UINT16}, {"time"}}),
       true, runsOf<pcl::PCLPointCloud2>(nullptr)});
  return subject;
}

int pclVersion() {
  return PCL_VERSION;
}

} // namespace adapter_test
