// Maps a pcl::StatisticalOutlierRemoval, whoever constructed it, to the C interface; runSelection()
// runs it.
#pragma once

#include <gpcl/filters/detail/selection.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/statistical_outlier_removal.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpcl {
namespace detail {

template <typename PointT>
gpcl_statistical_outlier_options
statisticalOutlierOptions(pcl::StatisticalOutlierRemoval<PointT> &filter) {
  const int itself = IsBlob<PointT>::value ? 1 : 0; // PCL's blob counts the point among its k
  if (filter.getMeanK() <= itself)
    throw std::runtime_error("the mean k is " + std::to_string(filter.getMeanK()) +
                             "; call setMeanK() with at least " + std::to_string(itself + 1));
  if (IsBlob<PointT>::value && filter.getStddevMulThresh() == 0)
    throw std::runtime_error("the multiplier is 0, which PCL's filter for a PCLPointCloud2 takes "
                             "for unset; call setStddevMulThresh()");
  gpcl_statistical_outlier_options options{};
  options.k = static_cast<std::uint32_t>(filter.getMeanK() - itself);
  options.multiplier = filter.getStddevMulThresh();
  options.negative = filter.getNegative();
  options.keep_non_finite = true;
  return options;
}

template <typename PointT>
void selectPoints(Workspace &workspace, pcl::StatisticalOutlierRemoval<PointT> &filter,
                  const gpcl_cloud &cloud, const gpcl_outputs &outputs) {
  const auto options = statisticalOutlierOptions(filter);
  workspace.check(gpcl_remove_statistical_outliers(workspace.context, &cloud, &options, &outputs));
}

} // namespace detail
} // namespace gpcl
