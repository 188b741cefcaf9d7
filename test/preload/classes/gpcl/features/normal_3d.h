// A stand-in: the ground's normals point up, and the other points have none.
#pragma once

#include "stand_in.h"

#include <pcl/features/normal_3d.h>

#include <cmath>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

template <typename PointInT, typename PointOutT>
struct Mapping<pcl::NormalEstimation<PointInT, PointOutT>> : StandIn {
  using Estimation = pcl::NormalEstimation<PointInT, PointOutT>;

  static void run(Workspace &workspace, Estimation &estimation,
                  pcl::PointCloud<PointOutT> &normals) {
    const std::vector<int> ground = findGround(workspace, *estimation.getInputCloud());
    for (PointOutT &normal : normals)
      normal.normal_z = NAN;
    for (const int index : ground)
      normals[index].normal_z = 1;
  }

  static void record(Workspace & /*workspace*/, Estimation & /*estimation*/, verify::Trial &trial,
                     gpcl_verify_result &result, const pcl::PointCloud<PointOutT> &normals) {
    std::vector<int> upright;
    for (int i = 0; i < static_cast<int>(normals.size()); ++i)
      if (normals[i].normal_z > 0.99f)
        upright.push_back(i);
    result.indices = trial.listOf(upright);
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
