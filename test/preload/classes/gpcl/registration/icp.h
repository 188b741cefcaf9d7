// A stand-in that is wrong on purpose: the guess is the answer.
#pragma once

#include "stand_in.h"

#include <pcl/registration/icp.h>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

// Never constructed; derives from the class to reach its protected members.
template <typename Source, typename Target, typename Scalar>
struct Mapping<pcl::IterativeClosestPoint<Source, Target, Scalar>>
    : StandIn, pcl::Registration<Source, Target, Scalar> {
  using Icp = pcl::IterativeClosestPoint<Source, Target, Scalar>;
  using Cloud = pcl::PointCloud<Source>;
  using Pose = typename Icp::Matrix4;

  static void run(Workspace &workspace, Icp &icp, Cloud & /*aligned*/, const Pose &guess) {
    findGround(workspace, *icp.getInputSource());
    icp.*&Mapping::final_transformation_ = guess;
  }

  static void describe(Workspace &workspace, Icp &icp, verify::Trial &trial,
                       const Cloud & /*aligned*/, const Pose & /*guess*/) {
    StandIn::describe(workspace, icp, trial);
    trial.preserve(icp.*&Mapping::final_transformation_);
  }

  static void record(Workspace & /*workspace*/, Icp &icp, verify::Trial &trial,
                     gpcl_verify_result &result, const Cloud & /*aligned*/,
                     const Pose & /*guess*/) {
    result.indices = trial.listOf({icp.getFinalTransformation().isIdentity(1e-3f) ? 0 : 1});
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
