// Maps a pcl::VoxelGrid, whoever constructed it, to the C interface.
#pragma once

#include <gpcl/filters/detail/failure.h>
#include <gpcl/filters/detail/filter_access.h>
#include <gpcl/filters/detail/leaf_layout.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/voxel_grid.h>

#include <string>

namespace gpcl {
namespace detail {

// The options point into `field`.
template <typename PointT>
gpcl_voxel_options voxelOptions(pcl::VoxelGrid<PointT> &filter, gpcl_policy policy,
                                const std::string &field) {
  gpcl_voxel_options options{};
  for (int axis = 0; axis < 3; ++axis)
    options.grid.leaf[axis] = filter.getLeafSize()[axis];
  options.policy = policy;
  options.min_points = filter.getMinimumPointsNumberPerVoxel();
  options.blank = Layout<CloudOf<PointT>>::blank();
  options.limits.field = field.c_str();
  filter.getFilterLimits(options.limits.min, options.limits.max);
  options.limits.negative = filter.getFilterLimitsNegative();
  options.limits.negative_keeps_limits = true;
  options.limits.keep_non_finite = true;
  return options;
}

template <typename PointT>
void assignVoxels(const pcl::PointCloud<PointT> &input, const gpcl_cloud & /*cloud*/,
                  const gpcl_array &points, Merged /*merged*/, pcl::PointCloud<PointT> &output) {
  Layout<pcl::PointCloud<PointT>>::assign(input, points, output);
}

inline void assignVoxels(const pcl::PCLPointCloud2 &input, const gpcl_cloud &cloud,
                         const gpcl_array &points, Merged merged, pcl::PCLPointCloud2 &output) {
  // In place, PCL's filter() puts the input's fields back afterwards, so the points must fit them.
  if (merged == Merged::kPositionOnly && !mayBeInPlace(output))
    Layout<pcl::PCLPointCloud2>::assignPositions(input, cloud, points, output);
  else
    Layout<pcl::PCLPointCloud2>::assign(input, points, output);
}

// Does the work of filter.applyFilter(output), or throws and leaves `output` as it was.
template <typename PointT>
void runVoxelGrid(Workspace &workspace, pcl::VoxelGrid<PointT> &filter, gpcl_policy policy,
                  CloudOf<PointT> &output) {
  const bool all_fields = filter.getDownsampleAllData() || policy != GPCL_POLICY_CENTROID;
  const Merged merged = all_fields ? Merged::kAllFields : Merged::kPositionOnly;
  const gpcl_cloud cloud = viewInput<PointT>(workspace, filter, merged);
  const std::string field = filter.getFilterFieldName();
  const gpcl_voxel_options options = voxelOptions(filter, policy, field);

  auto room = Layout<CloudOf<PointT>>::room(*FilterAccess<PointT>::input(filter), output);
  // Positions alone are laid out anew, and a leaf layout may yet fail for lack of memory.
  const bool is_final = (all_fields || !IsBlob<PointT>::value) && !filter.getSaveLeafLayout();
  gpcl_array points = is_final ? room.array() : gpcl_array{}, cells{};
  gpcl_grid grid{};
  gpcl_outputs outputs{};
  outputs.points = &points;
  outputs.grid = &grid;
  outputs.voxel_cells = filter.getSaveLeafLayout() ? &cells : nullptr;
  workspace.check(gpcl_voxel_grid(workspace.context, &cloud, &options, &outputs));

  LeafLayoutAccess<PointT>::store(filter, grid, cells);
  assignVoxels(*FilterAccess<PointT>::input(filter), cloud, points, merged, output);
  output.is_dense = true;
}

} // namespace detail
} // namespace gpcl
