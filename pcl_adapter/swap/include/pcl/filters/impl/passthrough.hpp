// See gpcl/swap.h.
#pragma once
#pragma GCC system_header

#include <pcl/filters/passthrough.h>

#undef applyFilter
#define applyFilter applyPclFilter
#define applyFilterIndices applyPclFilter
#include_next <pcl/filters/impl/passthrough.hpp>
#undef applyFilter
#undef applyFilterIndices

#include <gpcl/verify/passthrough.h>

template <typename PointT>
void pcl::PassThrough<PointT>::applyFilterIndices(pcl::Indices &indices) {
  GPCL_SWAP_SELECTION(indices);
}

#if PCL_VERSION_COMPARE(<, 1, 11, 0)
template <typename PointT>
void pcl::PassThrough<PointT>::applyFilter(PointCloud &output) {
  GPCL_SWAP_SELECTION(output);
}
#endif
