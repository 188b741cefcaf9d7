// Lets verify::run() check a pcl::StatisticalOutlierRemoval.
#pragma once

#include <gpcl/filters/detail/statistical_outlier_mapping.h>
#include <gpcl/verify/verify.h>

namespace gpcl {
namespace verify {

template <typename PointT>
struct Subject<pcl::StatisticalOutlierRemoval<PointT>> {
  static constexpr gpcl_verify_filter kFilter = GPCL_VERIFY_STATISTICAL_OUTLIERS;

  static void describe(pcl::StatisticalOutlierRemoval<PointT> &filter, Trial &trial) {
    describeSelection(filter, trial);
    trial.call.statistical_outliers = detail::statisticalOutlierOptions(filter);
  }
};

} // namespace verify
} // namespace gpcl
