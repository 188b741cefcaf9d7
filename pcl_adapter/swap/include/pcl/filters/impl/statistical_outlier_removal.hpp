// See gpcl/swap.h.
#pragma once
#pragma GCC system_header

#include <pcl/filters/statistical_outlier_removal.h>

#undef applyFilter
#define applyFilter applyPclFilter
#define applyFilterIndices applyPclFilter
#include_next <pcl/filters/impl/statistical_outlier_removal.hpp>
#undef applyFilter
#undef applyFilterIndices

#include <gpcl/verify/statistical_outlier_removal.h>

template <typename PointT>
void pcl::StatisticalOutlierRemoval<PointT>::applyFilterIndices(pcl::Indices &indices) {
  GPCL_SWAP_SELECTION(indices);
}

#if PCL_VERSION_COMPARE(<, 1, 11, 0)
template <typename PointT>
void pcl::StatisticalOutlierRemoval<PointT>::applyFilter(PointCloud &output) {
  GPCL_SWAP_SELECTION(output);
}
#endif
