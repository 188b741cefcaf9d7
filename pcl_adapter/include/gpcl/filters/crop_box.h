// gpcl::CropBox, a drop-in for pcl::CropBox, typed and for pcl::PCLPointCloud2.
#pragma once

#include <gpcl/filters/detail/crop_box_mapping.h>
#include <gpcl/filters/detail/precompiled.h>
#include <gpcl/filters/detail/selecting_drop_in.h>
#include <gpcl/verify/crop_box.h>

#include <pcl/filters/crop_box.h>

#include <pcl/filters/impl/crop_box.hpp>

#define GPCL_CROP_BOX_HOOK(PointT) pcl::CropBox<PointT>::applyFilter(pcl::Indices &)
GPCL_USE_PRECOMPILED(GPCL_CROP_BOX_HOOK)

namespace gpcl {

// Has every member of pcl::CropBox<PointT> and of BackendControl.
template <typename PointT>
class CropBox : public detail::SelectingDropIn<CropBox<PointT>, pcl::CropBox<PointT>, PointT> {
public:
  using CropBox::SelectingDropIn::SelectingDropIn;
};

} // namespace gpcl
