// The base of this folder's mappings. They test the adapter's machinery and do not implement PCL's
// algorithms: each finds the points at z = 0 with one C call, and makes up its result from those.
#pragma once

#include <gpcl/detail/mapping.h>
#include <gpcl/detail/typed_layout.h>

#include <vector>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

struct StandIn : DefaultMapping {
  static gpcl_limits groundLimits() { return {"z", 0, 0, false, false, false}; }

  template <typename PointT>
  static gpcl_cloud viewOf(Workspace &workspace, const pcl::PointCloud<PointT> &cloud) {
    return Layout<pcl::PointCloud<PointT>>::view(cloud, Merged::kPositionOnly, workspace);
  }

  template <typename PointT>
  static std::vector<int> findGround(Workspace &workspace, const pcl::PointCloud<PointT> &cloud) {
    const gpcl_cloud view = viewOf(workspace, cloud);
    const gpcl_limits limits = groundLimits();
    gpcl_array kept{};
    gpcl_outputs outputs{};
    outputs.indices = &kept;
    workspace.check(gpcl_pass_through(workspace.context, &view, &limits, &outputs));
    const int *first = static_cast<const int *>(kept.data);
    return {first, first + kept.count};
  }

  // Each mapping records its result as a list of input points.
  template <typename PclClass, typename... Arguments>
  static void describe(Workspace &workspace, PclClass &object, verify::Trial &trial,
                       const Arguments &.../*arguments*/) {
    trial.setTask("pass_through", groundLimits());
    trial.call.input = trial.cloudOf(viewOf(workspace, *object.getInputCloud()), 1, true);
    trial.call.gives_indices = true;
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
