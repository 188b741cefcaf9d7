// Lets verify::run() check a pcl::CropBox.
#pragma once

#include <gpcl/filters/detail/crop_box_mapping.h>
#include <gpcl/verify/verify.h>

namespace gpcl {
namespace verify {

template <typename PointT>
struct Subject<pcl::CropBox<PointT>> {
  static constexpr gpcl_verify_filter kFilter = GPCL_VERIFY_CROP_BOX;

  static void describe(pcl::CropBox<PointT> &filter, Trial &trial) {
    describeSelection(filter, trial);
    trial.box = boxOf(filter);
    trial.call.box = trial.box.view();
    for (int axis = 0; axis < 3; ++axis)
      trial.call.box.rotation[axis] = filter.getRotation()[axis];
  }
};

} // namespace verify
} // namespace gpcl
