// gpcl::StatisticalOutlierRemoval, a drop-in for pcl::StatisticalOutlierRemoval, typed and for
// pcl::PCLPointCloud2. A point type of your own needs PCL_NO_PRECOMPILE, as it does in PCL.
#pragma once

#include <gpcl/filters/detail/selecting_drop_in.h>
#include <gpcl/filters/detail/statistical_outlier_mapping.h>
#include <gpcl/verify/statistical_outlier_removal.h>

#include <pcl/filters/statistical_outlier_removal.h>

#include <vector>

namespace gpcl {

// Has every member of pcl::StatisticalOutlierRemoval<PointT> and of BackendControl.
template <typename PointT>
class StatisticalOutlierRemoval
    : public detail::SelectingDropIn<StatisticalOutlierRemoval<PointT>,
                                     pcl::StatisticalOutlierRemoval<PointT>, PointT> {
public:
  using StatisticalOutlierRemoval::SelectingDropIn::SelectingDropIn;
};

template <>
class StatisticalOutlierRemoval<pcl::PCLPointCloud2>
    : public detail::SelectingDropIn<StatisticalOutlierRemoval<pcl::PCLPointCloud2>,
                                     pcl::StatisticalOutlierRemoval<pcl::PCLPointCloud2>,
                                     pcl::PCLPointCloud2> {
public:
  using SelectingDropIn::SelectingDropIn;

protected:
  // gpcl never calls this, so an override would be ignored in silence.
  void generateStatistics(double &mean, double &variance, double &deviation,
                          std::vector<float> &distances) final {
    SelectingDropIn::generateStatistics(mean, variance, deviation, distances);
  }
};

} // namespace gpcl
