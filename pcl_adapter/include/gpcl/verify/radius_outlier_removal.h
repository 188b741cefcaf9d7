// Lets verify::run() check a pcl::RadiusOutlierRemoval.
#pragma once

#include <gpcl/filters/detail/radius_outlier_mapping.h>
#include <gpcl/verify/verify.h>

namespace gpcl {
namespace verify {

template <typename PointT>
struct Subject<pcl::RadiusOutlierRemoval<PointT>> {
  static constexpr gpcl_verify_filter kFilter = GPCL_VERIFY_RADIUS_OUTLIERS;

  static void describe(pcl::RadiusOutlierRemoval<PointT> &filter, Trial &trial) {
    describeSelection(filter, trial);
    trial.call.radius_outliers = detail::radiusOutlierOptions(filter, trial.call.gives_indices);
    trial.call.has_negative_minimum = filter.getMinNeighborsInRadius() < 0;
  }
};

} // namespace verify
} // namespace gpcl
