// gpcl::RadiusOutlierRemoval, a drop-in for pcl::RadiusOutlierRemoval, typed and for
// pcl::PCLPointCloud2. A point type of your own needs PCL_NO_PRECOMPILE, as it does in PCL:
// including PCL's search trees here would have every user compile FLANN.
#pragma once

#include <gpcl/filters/detail/radius_outlier_mapping.h>
#include <gpcl/filters/detail/selecting_drop_in.h>
#include <gpcl/verify/radius_outlier_removal.h>

#include <pcl/filters/radius_outlier_removal.h>

namespace gpcl {

// Has every member of pcl::RadiusOutlierRemoval<PointT> and of BackendControl.
template <typename PointT>
class RadiusOutlierRemoval
    : public detail::SelectingDropIn<RadiusOutlierRemoval<PointT>,
                                     pcl::RadiusOutlierRemoval<PointT>, PointT> {
public:
  using RadiusOutlierRemoval::SelectingDropIn::SelectingDropIn;
};

} // namespace gpcl
