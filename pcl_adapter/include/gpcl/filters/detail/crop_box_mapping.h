// Maps a pcl::CropBox, whoever constructed it, to the C interface; runSelection() runs it.
#pragma once

#include <gpcl/box.h>
#include <gpcl/filters/detail/selection.h>
#include <gpcl/gpcl.h>

#include <pcl/common/eigen.h>
#include <pcl/filters/crop_box.h>

namespace gpcl {

// The box that a PCL or gpcl filter is set to, for Chain::cropBox().
template <typename PointT>
Box boxOf(const pcl::CropBox<PointT> &filter) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = filter.getMin()[axis];
    box.max[axis] = filter.getMax()[axis];
    box.translation[axis] = filter.getTranslation()[axis];
  }
  box.negative = filter.getNegative();
  box.transform = rowsOf(filter.getTransform());
  // Eigen's inverse is not quite the transpose, and its last bits decide the points on a face.
  const Eigen::Vector3f angles = filter.getRotation();
  if (angles != Eigen::Vector3f::Zero()) {
    const Eigen::Affine3f turn = pcl::getTransformation(0, 0, 0, angles[0], angles[1], angles[2]);
    box.inverse_rotation = rowsOf(turn.inverse());
  }
  return box;
}

namespace detail {

template <typename PointT>
void selectPoints(Workspace &workspace, pcl::CropBox<PointT> &filter, const gpcl_cloud &cloud,
                  const gpcl_outputs &outputs) {
  const Box box = boxOf(filter);
  const gpcl_box view = box.view();
  workspace.check(gpcl_crop_box(workspace.context, &cloud, &view, &outputs));
}

} // namespace detail
} // namespace gpcl
