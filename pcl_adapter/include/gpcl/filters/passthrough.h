// gpcl::PassThrough, a drop-in for pcl::PassThrough, typed and for pcl::PCLPointCloud2.
#pragma once

#include <gpcl/filters/detail/precompiled.h>
#include <gpcl/filters/detail/selecting_drop_in.h>
#include <gpcl/gpcl.h>

#include <pcl/filters/passthrough.h>

#include <pcl/filters/impl/passthrough.hpp>

#include <string>
#include <type_traits>

#define GPCL_PASS_THROUGH_HOOK(PointT) pcl::PassThrough<PointT>::applyFilterIndices(pcl::Indices &)
GPCL_USE_PRECOMPILED(GPCL_PASS_THROUGH_HOOK)

namespace gpcl {
namespace detail {

template <typename PointT>
void selectPoints(Workspace &workspace, pcl::PassThrough<PointT> &filter, const gpcl_cloud &cloud,
                  const gpcl_outputs &outputs) {
  const std::string field = filter.getFilterFieldName();
  std::conditional_t<IsBlob<PointT>::value, double, float> min = 0, max = 0;
  filter.getFilterLimits(min, max);
  gpcl_limits limits{};
  limits.field = field.c_str();
  limits.min = min;
  limits.max = max;
  limits.negative = filter.getNegative();
  // PCL's blob keeps them in its cloud, but not in its indices.
  limits.negative_keeps_limits = IsBlob<PointT>::value && !outputs.indices;
  workspace.check(gpcl_pass_through(workspace.context, &cloud, &limits, &outputs));
}

template <>
struct MarksOutputDense<pcl::PassThrough<pcl::PCLPointCloud2>> : std::true_type {};

} // namespace detail

// Has every member of pcl::PassThrough<PointT> and of BackendControl.
template <typename PointT>
class PassThrough
    : public detail::SelectingDropIn<PassThrough<PointT>, pcl::PassThrough<PointT>, PointT> {
public:
  using PassThrough::SelectingDropIn::SelectingDropIn;
};

} // namespace gpcl
