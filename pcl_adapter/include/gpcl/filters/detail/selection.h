// The outputs of every pcl::FilterIndices: a cloud, an organised cloud or indices, and the removed
// indices. A filter supplies the test, as an overload of
//
//   selectPoints(Workspace &, pcl::TheFilter<PointT> &, const gpcl_cloud &, const gpcl_outputs &)
#pragma once

#include <gpcl/filters/detail/filter_access.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/filter_indices.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace gpcl {
namespace detail {

// Never constructed; see FilterAccess.
template <typename PointT>
struct FilterIndicesAccess : pcl::FilterIndices<PointT> {
  static float userValue(const pcl::FilterIndices<PointT> &filter) {
    return filter.*&FilterIndicesAccess::user_filter_value_;
  }
};

// Most of PCL's selecting filters hand on the input's is_dense, even when they removed every NaN.
template <typename PclFilter>
struct MarksOutputDense : std::false_type {};

inline std::size_t offsetOfPoint(const gpcl_cloud &cloud, std::size_t index) {
  if (cloud.row_stride == 0)
    return index * cloud.stride;
  return index / cloud.width * cloud.row_stride + index % cloud.width * cloud.stride;
}

template <typename Coordinate>
void overwriteField(const gpcl_cloud &cloud, const gpcl_field &field, const pcl::Indices &indices,
                    Coordinate value, void *data) {
  for (const std::int32_t index : indices)
    std::memcpy(static_cast<std::uint8_t *>(data) + offsetOfPoint(cloud, index) + field.offset,
                &value, sizeof value);
}

// `data` is laid out as `cloud` says.
inline void overwritePositions(const gpcl_cloud &cloud, const pcl::Indices &indices, float value,
                               void *data) {
  forEachPosition(cloud, [&](const gpcl_field &field) {
    if (field.type == GPCL_FLOAT64)
      overwriteField<double>(cloud, field, indices, value, data);
    else
      overwriteField<float>(cloud, field, indices, value, data);
  });
}

// As with pcl::copyPointCloud, a typed cloud that loses no point keeps its rows.
template <typename PointT>
void assignSelected(pcl::Filter<PointT> &filter, const gpcl_array &points,
                    pcl::PointCloud<PointT> &output) {
  const pcl::PointCloud<PointT> &input = *FilterAccess<PointT>::input(filter);
  const bool whole = points.count == input.size();
  const std::uint32_t width = input.width, height = input.height;
  Layout<pcl::PointCloud<PointT>>::assign(input, points, output);
  if (whole) {
    output.width = width;
    output.height = height;
  }
}

inline void assignSelected(pcl::Filter<pcl::PCLPointCloud2> &filter, const gpcl_array &points,
                           pcl::PCLPointCloud2 &output) {
  Layout<pcl::PCLPointCloud2>::assign(*FilterAccess<pcl::PCLPointCloud2>::input(filter), points,
                                      output);
}

// Runs the filter's test for `outputs`, and refreshes its removed indices. Returns the input's
// view.
template <template <typename> class PclFilter, typename PointT>
gpcl_cloud runTest(Workspace &workspace, PclFilter<PointT> &filter, gpcl_outputs outputs,
                   bool needs_removed = false) {
  using Access = FilterAccess<PointT>;
  const gpcl_cloud cloud = viewInput<PointT>(workspace, filter, Merged::kPositionOnly);
  gpcl_array removed{};
  outputs.removed = needs_removed || Access::extractsRemoved(filter) ? &removed : nullptr;
  selectPoints(workspace, filter, cloud, outputs);
  assignIndices(removed, Access::removed(filter));
  return cloud;
}

// This is compiled with the caller's flags, and under -ffast-math std::isfinite() is always true.
inline bool hasFiniteBits(float value) {
  constexpr std::uint32_t kExponent = 0x7F800000;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits & kExponent) != kExponent;
}

template <template <typename> class PclFilter, typename PointT>
void runKeepingOrganized(Workspace &workspace, PclFilter<PointT> &filter, CloudOf<PointT> &output) {
  using Access = FilterAccess<PointT>;
  const gpcl_cloud cloud = runTest(workspace, filter, gpcl_outputs{}, true);
  if (&output != Access::input(filter))
    output = *Access::input(filter);
  const float value = FilterIndicesAccess<PointT>::userValue(filter);
  overwritePositions(cloud, Access::removed(filter), value, Layout<CloudOf<PointT>>::bytes(output));
  if (!hasFiniteBits(value))
    output.is_dense = false;
}

// Each does the work of filter.applyFilter(output), or throws and leaves `output` as it was.
template <template <typename> class PclFilter, typename PointT>
void runSelection(Workspace &workspace, PclFilter<PointT> &filter, CloudOf<PointT> &output) {
  if (filter.getKeepOrganized())
    return runKeepingOrganized(workspace, filter, output);
  auto room = Layout<CloudOf<PointT>>::room(*FilterAccess<PointT>::input(filter), output);
  gpcl_array points = room.array();
  gpcl_outputs outputs{};
  outputs.points = &points;
  runTest(workspace, filter, outputs);
  assignSelected(filter, points, output);
  if (MarksOutputDense<PclFilter<PointT>>::value)
    output.is_dense = true;
}

template <template <typename> class PclFilter, typename PointT>
void runSelection(Workspace &workspace, PclFilter<PointT> &filter, pcl::Indices &output) {
  gpcl_array kept{};
  gpcl_outputs outputs{};
  outputs.indices = &kept;
  runTest(workspace, filter, outputs);
  assignIndices(kept, output);
}

} // namespace detail
} // namespace gpcl
