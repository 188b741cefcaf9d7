// Lets verify::run() check a pcl::VoxelGrid.
#pragma once

#include <gpcl/filters/detail/voxel_grid_mapping.h>
#include <gpcl/verify/verify.h>

namespace gpcl {
namespace verify {

// Never constructed; see FilterAccess.
template <typename PointT>
struct Subject<pcl::VoxelGrid<PointT>> : pcl::VoxelGrid<PointT> {
  static constexpr gpcl_verify_filter kFilter = GPCL_VERIFY_VOXEL_GRID;

  static void describe(pcl::VoxelGrid<PointT> &filter, Trial &trial) {
    trial.field = filter.getFilterFieldName();
    trial.call.voxel = detail::voxelOptions(filter, GPCL_POLICY_CENTROID, trial.field);
    trial.call.merges_all_fields = filter.getDownsampleAllData();
    if (filter.getSaveLeafLayout())
      trial.leaf_layout = &(filter.*&Subject::leaf_layout_);
    trial.grid[0] = (filter.*&Subject::min_b_).data();
    trial.grid[1] = (filter.*&Subject::max_b_).data();
    trial.grid[2] = (filter.*&Subject::div_b_).data();
    trial.grid[3] = (filter.*&Subject::divb_mul_).data();
  }
};

} // namespace verify
} // namespace gpcl
