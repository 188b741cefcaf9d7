// See gpcl/swap.h.
#pragma once
#pragma GCC system_header

#include <pcl/filters/crop_box.h>

#undef applyFilter
#define applyFilter applyPclFilter
#include_next <pcl/filters/impl/crop_box.hpp>
#undef applyFilter

#include <gpcl/verify/crop_box.h>

template <typename PointT>
void pcl::CropBox<PointT>::applyFilter(pcl::Indices &indices) {
  GPCL_SWAP_SELECTION(indices);
}

#if PCL_VERSION_COMPARE(<, 1, 11, 0)
template <typename PointT>
void pcl::CropBox<PointT>::applyFilter(PointCloud &output) {
  GPCL_SWAP_SELECTION(output);
}
#endif
