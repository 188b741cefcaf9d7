// gpcl::VoxelGrid, a drop-in for pcl::VoxelGrid, typed and for pcl::PCLPointCloud2.
#pragma once

#include <gpcl/filters/detail/drop_in.h>
#include <gpcl/filters/detail/leaf_layout.h>
#include <gpcl/filters/detail/precompiled.h>
#include <gpcl/filters/detail/voxel_grid_mapping.h>
#include <gpcl/gpcl.h>
#include <gpcl/verify/voxel_grid.h>

#include <pcl/filters/voxel_grid.h>

#include <pcl/filters/impl/voxel_grid.hpp>

#define GPCL_VOXEL_GRID_HOOK(PointT) pcl::VoxelGrid<PointT>::applyFilter(pcl::PointCloud<PointT> &)
GPCL_USE_PRECOMPILED(GPCL_VOXEL_GRID_HOOK)

namespace gpcl {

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
    using Cloud = detail::CloudOf<PointT>;
    pcl::VoxelGrid<PointT> &base = *this;
    const auto run = [&](detail::Workspace &workspace) {
      const auto ours = [&](Cloud &to) { detail::runVoxelGrid(workspace, base, policy_, to); };
      if (policy_ != GPCL_POLICY_CENTROID) // PCL has nothing to compare with
        return ours(output);
      verify::run(workspace, base, output, ours,
                  [this](Cloud &to) { this->pcl::VoxelGrid<PointT>::applyFilter(to); });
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
