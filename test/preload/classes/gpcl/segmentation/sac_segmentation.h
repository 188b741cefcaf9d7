// A stand-in, with its gpcl:: class: the ground is the plane. Other models go to PCL.
#pragma once

#include "stand_in.h"

#include <gpcl/backend.h>

#include <pcl/segmentation/sac_segmentation.h>

#include <stdexcept>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

template <typename PointT>
struct Mapping<pcl::SACSegmentation<PointT>> : StandIn {
  using Segmentation = pcl::SACSegmentation<PointT>;

  template <typename... Outputs>
  static bool needsPcl(const Segmentation &segmentation, const Outputs &.../*outputs*/) {
    return segmentation.getModelType() != pcl::SACMODEL_PLANE;
  }

  static void run(Workspace &workspace, Segmentation &segmentation, pcl::PointIndices &inliers,
                  pcl::ModelCoefficients &model) {
    if (needsPcl(segmentation))
      throw std::runtime_error("the model is no plane");
    inliers.indices = findGround(workspace, *segmentation.getInputCloud());
    model.values = {0, 0, 1, 0};
  }

  static void record(Workspace & /*workspace*/, Segmentation & /*segmentation*/,
                     verify::Trial &trial, gpcl_verify_result &result,
                     const pcl::PointIndices &inliers, const pcl::ModelCoefficients & /*model*/) {
    result.indices = trial.listOf(inliers.indices);
  }
};

} // namespace detail

template <typename PointT>
class SACSegmentation : public pcl::SACSegmentation<PointT>, public BackendControl {
public:
  void segment(pcl::PointIndices &inliers, pcl::ModelCoefficients &model) override {
    using Base = pcl::SACSegmentation<PointT>;
    const auto run_pcl = [this](auto &...outputs) { this->Base::segment(outputs...); };
    if (!detail::serve(getBackend(), gpclLastReport(), static_cast<Base &>(*this), run_pcl, inliers,
                       model))
      inliers.indices.clear();
  }
};

} // namespace GPCL_RELEASE
} // namespace gpcl
