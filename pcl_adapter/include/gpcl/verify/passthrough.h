// Lets verify::run() check a pcl::PassThrough.
#pragma once

#include <gpcl/filters/detail/passthrough_mapping.h>
#include <gpcl/verify/verify.h>

namespace gpcl {
namespace verify {

template <typename PointT>
struct Subject<pcl::PassThrough<PointT>> {
  static constexpr gpcl_verify_filter kFilter = GPCL_VERIFY_PASS_THROUGH;

  static void describe(pcl::PassThrough<PointT> &filter, Trial &trial) {
    describeSelection(filter, trial);
    trial.field = filter.getFilterFieldName();
    trial.call.limits = detail::passThroughLimits(filter, trial.field, trial.call.gives_indices);
  }
};

} // namespace verify
} // namespace gpcl
