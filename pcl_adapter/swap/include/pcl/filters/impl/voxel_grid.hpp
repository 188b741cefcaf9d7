// See gpcl/swap.h.
#pragma once
#pragma GCC system_header

#include <pcl/filters/voxel_grid.h>

#undef applyFilter
#define applyFilter applyPclFilter
#include_next <pcl/filters/impl/voxel_grid.hpp>
#undef applyFilter

#include <gpcl/verify/voxel_grid.h>

template <typename PointT>
void pcl::VoxelGrid<PointT>::applyFilter(PointCloud &output) {
  const auto run_gpcl = [this](gpcl::detail::Workspace &workspace, PointCloud &to) {
    gpcl::detail::runVoxelGrid(workspace, *this, GPCL_POLICY_CENTROID, to);
  };
  gpcl::detail::runSwapped(*this, output, run_gpcl, [this](PointCloud &to) { applyPclFilter(to); });
}
