// libgpcl_compare_pcl.so: runs one step with the installed PCL's own filters. To add a filter, add
// a case to runFilter(); a selecting one is a few lines, as runUniformSampling() shows.
#include "pcl_module.h"

#include "pcl_points.h"
#include "pcl_voxel_grid.h"

#include <pcl/common/transforms.h>
#include <pcl/filters/crop_box.h>
#include <pcl/filters/passthrough.h>
#include <pcl/filters/radius_outlier_removal.h>
#include <pcl/filters/statistical_outlier_removal.h>
#include <pcl/filters/uniform_sampling.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <string>

namespace compare {
namespace {

// As large as PointXYZI. The label says which point of the file it is.
using Numbered = pcl::PointXYZL;

pcl::PointCloud<Numbered>::Ptr loadNumbered(const Run &run) {
  return run.load<Numbered>([](Numbered &point, std::size_t index) { point.label = index; });
}

// The command drops the others, and PCL's radius filter aborts on them.
pcl::PointCloud<Numbered>::Ptr loadFinite(const Run &run) {
  auto cloud = loadNumbered(run);
  const auto is_lost = [](const Numbered &point) { return !point.getVector3fMap().allFinite(); };
  cloud->erase(std::remove_if(cloud->begin(), cloud->end(), is_lost), cloud->end());
  return cloud;
}

void select(Run &run, pcl::Filter<Numbered> &filter, const pcl::PointCloud<Numbered>::Ptr &cloud) {
  filter.setInputCloud(cloud);
  auto kept = run.makeOutput<Numbered>();
  run.time([&] { filter.filter(kept); });
  for (const Numbered &point : kept)
    run.keep(point.label);
}

Eigen::Affine3f affineOf(const double *rows) {
  Eigen::Affine3f transform = Eigen::Affine3f::Identity();
  for (int i = 0; rows && i < 12; ++i)
    transform(i / 4, i % 4) = rows[i];
  return transform;
}

void runCropBox(Run &run) {
  const gpcl_box &box = run.options<gpcl_box>();
  pcl::CropBox<Numbered> filter;
  filter.setMin(Eigen::Vector4f(box.min[0], box.min[1], box.min[2], 1));
  filter.setMax(Eigen::Vector4f(box.max[0], box.max[1], box.max[2], 1));
  filter.setTranslation(
      Eigen::Vector3f(box.translation[0], box.translation[1], box.translation[2]));
  filter.setRotation(Eigen::Vector3f(box.rotation[0], box.rotation[1], box.rotation[2]));
  filter.setTransform(affineOf(box.transform));
  filter.setNegative(box.negative);
  select(run, filter, loadNumbered(run));
}

void runUniformSampling(Run &run) {
  pcl::UniformSampling<Numbered> filter;
  filter.setRadiusSearch(run.options<gpcl_voxel_options>().grid.leaf[0]);
  select(run, filter, loadNumbered(run));
}

void runRadiusOutliers(Run &run) {
  const gpcl_radius_outlier_options &options = run.options<gpcl_radius_outlier_options>();
  pcl::RadiusOutlierRemoval<Numbered> filter;
  filter.setRadiusSearch(options.radius);
  filter.setMinNeighborsInRadius(static_cast<int>(options.min_neighbours));
  filter.setNegative(options.negative);
  const auto cloud = loadFinite(run);
  cloud->is_dense = !options.strict; // by which PCL chooses its boundary
  select(run, filter, cloud);
}

void runStatisticalOutliers(Run &run) {
  const gpcl_statistical_outlier_options &options = run.options<gpcl_statistical_outlier_options>();
  pcl::StatisticalOutlierRemoval<Numbered> filter;
  filter.setMeanK(static_cast<int>(options.k));
  filter.setStddevMulThresh(options.multiplier);
  filter.setNegative(options.negative);
  select(run, filter, loadFinite(run));
}

void runPassThrough(Run &run) {
  const gpcl_limits &limits = run.options<gpcl_limits>();
  const std::size_t offset = find_limited_field(&run.input(), &limits)->offset;
  const auto cloud = run.load<pcl::PointXYZI>([&](pcl::PointXYZI &point, std::size_t index) {
    point.intensity = run.floatAt(index, offset);
  });
  pcl::PassThrough<pcl::PointXYZI> filter;
  filter.setInputCloud(cloud);
  filter.setFilterFieldName("intensity");
  filter.setFilterLimits(limits.min, limits.max);
  filter.setNegative(limits.negative);
  auto points = run.makeOutput<pcl::PointXYZI>();
  run.time([&] { filter.filter(points); });
  std::vector<int> kept;
  filter.filter(kept);
  for (const int index : kept)
    run.keep(index);
}

// PCL has no such filter; this is the loop that nodes write.
void runRange(Run &run) {
  const gpcl_range &range = run.options<gpcl_range>();
  const float min = range.min, max = range.max;
  const auto cloud = loadNumbered(run);
  auto kept = run.makeOutput<Numbered>();
  run.time([&] {
    kept.clear();
    for (const Numbered &point : *cloud) {
      const float square = point.x * point.x + point.y * point.y + point.z * point.z;
      const bool finite =
          std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
      if (finite && (square >= min * min && square <= max * max) != range.negative)
        kept.points.push_back(point);
    }
  });
  for (const Numbered &point : kept)
    run.keep(point.label);
}

void runTransform(Run &run) {
  const auto cloud = loadNumbered(run);
  const Eigen::Affine3f transform = affineOf(&run.options<double>());
  auto moved = run.makeOutput<Numbered>();
  if (!cloud->empty()) // some versions divide by the width
    run.time([&] { pcl::transformPointCloud(*cloud, moved, transform); });
  for (const Numbered &point : moved)
    run.keep(point.label);
  run.storePositions(moved);
}

void runVoxels(Run &run) {
  const bool samples = run.options<gpcl_voxel_options>().policy == GPCL_POLICY_UNIFORM;
  samples ? runUniformSampling(run) : runVoxelGrid(run);
}

void runFilter(Run &run) {
  static const std::map<std::string, void (*)(Run &)> filters = {
      {"voxel_grid", runVoxels},
      {"crop_box", runCropBox},
      {"pass_through", runPassThrough},
      {"remove_radius_outliers", runRadiusOutliers},
      {"remove_statistical_outliers", runStatisticalOutliers},
      {"range", runRange},
      {"transform", runTransform}};
  filters.at(run.call->task.operation->name)(run);
}

bool runCall(gpcl_verify_call *call, int repeats, gpcl_io_report *report) {
  static Run run;
  try {
    const gpcl_cloud &input = call->input.points;
    run.call = call;
    run.repeats = repeats;
    run.bytes.clear();
    run.fields.assign(input.fields, input.fields + input.field_count);
    runFilter(run);
    gpcl_cloud &output = call->theirs.cloud.points = input;
    output.data = run.bytes.data();
    output.count = run.bytes.size() / input.stride;
    output.fields = run.fields.data();
    output.field_count = run.fields.size();
    return true;
  } catch (const std::exception &failure) {
    std::snprintf(report->error, sizeof report->error, "PCL failed: %s", failure.what());
    return false;
  }
}

} // namespace
} // namespace compare

// PCL_MODULE_SYMBOL
extern "C" GPCL_API const pcl_module gpcl_compare_pcl_3 = {PCL_VERSION, compare::runCall};
