// gpcl::UniformSampling, a drop-in for pcl::UniformSampling. Its points come in cell order.
#pragma once

#include <gpcl/filters/detail/precompiled.h>
#include <gpcl/filters/detail/selecting_drop_in.h>
#include <gpcl/filters/detail/uniform_sampling_mapping.h>
#include <gpcl/verify/uniform_sampling.h>

#include <pcl/filters/uniform_sampling.h>

#include <pcl/filters/impl/uniform_sampling.hpp>

#if GPCL_UNIFORM_SAMPLING_SELECTS
#define GPCL_UNIFORM_SAMPLING_HOOK(PointT) pcl::UniformSampling<PointT>::applyFilter(pcl::Indices &)
#else
#define GPCL_UNIFORM_SAMPLING_HOOK(PointT)                                                         \
  pcl::UniformSampling<PointT>::applyFilter(pcl::PointCloud<PointT> &)
#endif
GPCL_USE_PRECOMPILED(GPCL_UNIFORM_SAMPLING_HOOK)

namespace gpcl {

// Has every member of pcl::UniformSampling<PointT> and of BackendControl.
#if GPCL_UNIFORM_SAMPLING_SELECTS
template <typename PointT>
class UniformSampling : public detail::SelectingDropIn<UniformSampling<PointT>,
                                                       pcl::UniformSampling<PointT>, PointT> {
public:
  using UniformSampling::SelectingDropIn::SelectingDropIn;
};
#else
template <typename PointT>
class UniformSampling
    : public detail::DropIn<UniformSampling<PointT>, pcl::UniformSampling<PointT>, PointT> {
public:
  using UniformSampling::DropIn::DropIn;

protected:
  void applyFilter(pcl::PointCloud<PointT> &output) override {
    using Cloud = pcl::PointCloud<PointT>;
    pcl::UniformSampling<PointT> &base = *this;
    const auto run = [&](detail::Workspace &workspace) {
      verify::run(
          workspace, base, output,
          [&](Cloud &to) { detail::runUniformSampling(workspace, base, to); },
          [this](Cloud &to) { this->pcl::UniformSampling<PointT>::applyFilter(to); });
    };
    if (!this->attemptOrReport(run))
      this->failOutput(output);
  }
};
#endif

} // namespace gpcl
