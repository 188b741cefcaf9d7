// gpcl::PassThrough, a drop-in for pcl::PassThrough, typed and for pcl::PCLPointCloud2.
#pragma once

#include <gpcl/filters/detail/passthrough_mapping.h>
#include <gpcl/filters/detail/precompiled.h>
#include <gpcl/filters/detail/selecting_drop_in.h>
#include <gpcl/verify/passthrough.h>

#include <pcl/filters/passthrough.h>

#include <pcl/filters/impl/passthrough.hpp>

#define GPCL_PASS_THROUGH_HOOK(PointT) pcl::PassThrough<PointT>::applyFilterIndices(pcl::Indices &)
GPCL_USE_PRECOMPILED(GPCL_PASS_THROUGH_HOOK)

namespace gpcl {

// Has every member of pcl::PassThrough<PointT> and of BackendControl.
template <typename PointT>
class PassThrough
    : public detail::SelectingDropIn<PassThrough<PointT>, pcl::PassThrough<PointT>, PointT> {
public:
  using PassThrough::SelectingDropIn::SelectingDropIn;
};

} // namespace gpcl
