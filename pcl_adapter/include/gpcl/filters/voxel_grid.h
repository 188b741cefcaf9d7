// gpcl::VoxelGrid, a drop-in for pcl::VoxelGrid, typed and for pcl::PCLPointCloud2.
#pragma once

#include <gpcl/filters/detail/drop_in.h>
#include <gpcl/filters/detail/leaf_layout.h>
#include <gpcl/filters/detail/precompiled.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/voxel_grid.h>

#include <pcl/filters/impl/voxel_grid.hpp>

#include <string>

#define GPCL_VOXEL_GRID_HOOK(PointT) pcl::VoxelGrid<PointT>::applyFilter(pcl::PointCloud<PointT> &)
GPCL_USE_PRECOMPILED(GPCL_VOXEL_GRID_HOOK)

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

  gpcl_array points{}, cells{};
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

// Has every member of pcl::VoxelGrid<PointT> and of BackendControl.
template <typename PointT>
class VoxelGrid : public detail::DropIn<VoxelGrid<PointT>, pcl::VoxelGrid<PointT>, PointT> {
public:
  // What stands for a voxel: by default PCL's centroid. The other policies keep one real point
  // with all its fields, whatever setDownsampleAllData() says.
  void setPolicy(gpcl_policy policy) { policy_ = policy; }
  gpcl_policy getPolicy() const { return policy_; }

protected:
  void applyFilter(detail::CloudOf<PointT> &output) override {
    const auto run = [&](detail::Workspace &workspace) {
      detail::runVoxelGrid<PointT>(workspace, *this, policy_, output);
    };
    if (this->attemptOrReport(run))
      return;
    detail::LeafLayoutAccess<PointT>::store(*this, gpcl_grid{}, gpcl_array{});
    this->failOutput(output);
  }

private:
  gpcl_policy policy_ = GPCL_POLICY_CENTROID;
};

} // namespace gpcl
