// Failing in PCL's manner: a message and an empty output, but never a lost input.
#pragma once

#include <gpcl/filters/detail/filter_access.h>

#include <pcl/console/print.h>

#include <string>

namespace gpcl {
namespace detail {

// To filter in place, pcl::Filter::filter() gives its hook a new cloud, which it later copies over
// the input. Any other output has been given the input's header (a blob: its fields) by then.
inline bool mayBeInPlace(const pcl::PCLPointCloud2 &output) {
  return output.fields.empty();
}

// True as well for an unused output of a cloud with no header or pose: the two look the same.
template <typename PointT>
bool mayBeInPlace(const pcl::PointCloud<PointT> &output) {
  const pcl::PointCloud<PointT> unused;
  return output.points.capacity() == 0 && output.header == unused.header &&
         output.sensor_origin_ == unused.sensor_origin_ &&
         output.sensor_orientation_.coeffs() == unused.sensor_orientation_.coeffs();
}

template <typename PointT>
void reportFailure(pcl::Filter<PointT> &filter, const std::string &cause) {
  using Access = FilterAccess<PointT>;
  PCL_ERROR("[gpcl::%s::filter] %s\n", Access::name(filter).c_str(), cause.c_str());
  Access::removed(filter).clear();
}

template <typename Cloud>
void setFailedOutput(const Cloud &input, bool in_place, Cloud &output) {
  if (!in_place)
    Layout<Cloud>::assign(input, gpcl_array{}, output);
  else if (&output != &input)
    output = input;
}

} // namespace detail
} // namespace gpcl
