// Maps a pcl::PassThrough, whoever constructed it, to the C interface; runSelection() runs it.
#pragma once

#include <gpcl/filters/detail/selection.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/passthrough.h>

#include <string>
#include <type_traits>

namespace gpcl {
namespace detail {

// The limits point into `field`.
template <typename PointT>
gpcl_limits passThroughLimits(pcl::PassThrough<PointT> &filter, const std::string &field,
                              bool gives_indices) {
  std::conditional_t<IsBlob<PointT>::value, double, float> min = 0, max = 0;
  filter.getFilterLimits(min, max);
  gpcl_limits limits{};
  limits.field = field.c_str();
  limits.min = min;
  limits.max = max;
  limits.negative = filter.getNegative();
  // PCL's blob keeps them in its cloud, but not in its indices.
  limits.negative_keeps_limits = IsBlob<PointT>::value && !gives_indices;
  return limits;
}

template <typename PointT>
void selectPoints(Workspace &workspace, pcl::PassThrough<PointT> &filter, const gpcl_cloud &cloud,
                  const gpcl_outputs &outputs) {
  const std::string field = filter.getFilterFieldName();
  const gpcl_limits limits = passThroughLimits(filter, field, outputs.indices != nullptr);
  workspace.check(gpcl_pass_through(workspace.context, &cloud, &limits, &outputs));
}

template <>
struct MarksOutputDense<pcl::PassThrough<pcl::PCLPointCloud2>> : std::true_type {};

} // namespace detail
} // namespace gpcl
