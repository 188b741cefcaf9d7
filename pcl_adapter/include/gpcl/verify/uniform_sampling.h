// Lets verify::run() check a pcl::UniformSampling.
#pragma once

#include <gpcl/filters/detail/uniform_sampling_mapping.h>
#include <gpcl/verify/verify.h>

namespace gpcl {
namespace verify {

template <typename PointT>
struct Subject<pcl::UniformSampling<PointT>> {
  static constexpr gpcl_verify_filter kFilter = GPCL_VERIFY_UNIFORM_SAMPLING;

  static void describe(pcl::UniformSampling<PointT> &filter, Trial &trial) {
#if GPCL_UNIFORM_SAMPLING_SELECTS
    describeSelection(filter, trial);
#else
    RemovedAccess<PointT>::watch(filter, trial);
#endif
    trial.call.voxel = detail::UniformSamplingAccess<PointT>::options(filter);
  }
};

} // namespace verify
} // namespace gpcl
