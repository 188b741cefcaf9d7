// Maps a pcl::UniformSampling, whoever constructed it, to the C interface.
#pragma once

#include <gpcl/filters/detail/selection.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/uniform_sampling.h>

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

// PCL 1.15 made the filter a FilterIndices, with negative, keep organised and a minimum of points.
// runSelection() runs that one.
#define GPCL_UNIFORM_SAMPLING_SELECTS PCL_VERSION_COMPARE(>=, 1, 15, 0)

namespace gpcl {
namespace detail {

// Never constructed; see FilterAccess.
template <typename PointT>
struct UniformSamplingAccess : pcl::UniformSampling<PointT> {
  static gpcl_voxel_options options(const pcl::UniformSampling<PointT> &filter) {
    gpcl_voxel_options voxel{};
    for (int axis = 0; axis < 3; ++axis)
      voxel.grid.leaf[axis] = (filter.*&UniformSamplingAccess::leaf_size_)[axis];
    voxel.policy = GPCL_POLICY_UNIFORM;
#if GPCL_UNIFORM_SAMPLING_SELECTS
    voxel.min_points = filter.getMinimumPointsNumberPerVoxel();
#endif
    return voxel;
  }
};

inline gpcl_array hostArray(void *data, std::size_t count) {
  gpcl_array array{};
  array.data = data;
  array.count = count;
  return array;
}

// The input points that are not `samples`, in input order. A sample given twice is listed once.
inline gpcl_array listOthers(Workspace &workspace, const gpcl_cloud &cloud,
                             const gpcl_array &samples) {
  std::vector<std::uint8_t> &is_sample = workspace.bytes;
  is_sample.assign(cloud.count, 0);
  for (std::size_t i = 0; i < samples.count; ++i)
    is_sample[static_cast<const std::int32_t *>(samples.data)[i]] = 1;
  workspace.indices.clear();
  const std::size_t count = cloud.indices ? cloud.index_count : cloud.count;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t index = cloud.indices ? cloud.indices[i] : static_cast<std::int32_t>(i);
    if (!std::exchange(is_sample[index], 0))
      workspace.indices.push_back(index);
  }
  return hostArray(workspace.indices.data(), workspace.indices.size());
}

inline gpcl_array gatherPoints(Workspace &workspace, const gpcl_cloud &cloud,
                               const gpcl_array &indices) {
  workspace.bytes.resize(indices.count * cloud.stride);
  for (std::size_t i = 0; i < indices.count; ++i) {
    const std::size_t offset =
        offsetOfPoint(cloud, static_cast<const std::int32_t *>(indices.data)[i]);
    std::memcpy(&workspace.bytes[i * cloud.stride],
                static_cast<const std::uint8_t *>(cloud.data) + offset, cloud.stride);
  }
  return hostArray(workspace.bytes.data(), indices.count);
}

// A voxel grid lists only what it keeps; `removed` and `negative` need the rest.
inline void sampleUniformly(Workspace &workspace, const gpcl_cloud &cloud,
                            const gpcl_voxel_options &options, bool negative,
                            const gpcl_outputs &outputs) {
  if (!negative && !outputs.removed)
    return workspace.check(gpcl_voxel_grid(workspace.context, &cloud, &options, &outputs));
  gpcl_array samples{};
  gpcl_outputs sampled{};
  sampled.indices = &samples;
  sampled.points = negative ? nullptr : outputs.points;
  workspace.check(gpcl_voxel_grid(workspace.context, &cloud, &options, &sampled));
  const gpcl_array others = listOthers(workspace, cloud, samples);
  if (outputs.indices)
    *outputs.indices = negative ? others : samples;
  if (outputs.removed)
    *outputs.removed = negative ? samples : others;
  if (outputs.points && negative)
    *outputs.points = gatherPoints(workspace, cloud, others);
}

template <typename PointT>
void selectPoints(Workspace &workspace, pcl::UniformSampling<PointT> &filter,
                  const gpcl_cloud &cloud, const gpcl_outputs &outputs) {
#if GPCL_UNIFORM_SAMPLING_SELECTS
  const bool negative = filter.getNegative();
#else
  const bool negative = false;
#endif
  sampleUniformly(workspace, cloud, UniformSamplingAccess<PointT>::options(filter), negative,
                  outputs);
}

#if !GPCL_UNIFORM_SAMPLING_SELECTS
// Does the work of filter.applyFilter(output), or throws and leaves `output` as it was.
template <typename PointT>
void runUniformSampling(Workspace &workspace, pcl::UniformSampling<PointT> &filter,
                        pcl::PointCloud<PointT> &output) {
  gpcl_array points{};
  gpcl_outputs outputs{};
  outputs.points = &points;
  runTest(workspace, filter, outputs);
  Layout<pcl::PointCloud<PointT>>::assign(*FilterAccess<PointT>::input(filter), points, output);
  output.is_dense = true;
}
#endif

} // namespace detail
} // namespace gpcl
