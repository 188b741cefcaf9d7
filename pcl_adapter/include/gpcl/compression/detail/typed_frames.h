// How a pcl::PointCloud<PointT> goes into a frame and comes out of one.
#pragma once

#include <gpcl/compression/detail/message_frames.h>
#include <gpcl/detail/release.h>
#include <gpcl/detail/typed_layout.h>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

template <typename PointT>
struct Frames<pcl::PointCloud<PointT>> {
  using Cloud = pcl::PointCloud<PointT>;

  static gpcl_cloud view(const Cloud &points, Workspace &workspace) {
    gpcl_cloud cloud = Layout<Cloud>::view(points, Merged::kPositionOnly, workspace);
    cloud.fields = pointType()->fields;
    return cloud;
  }

  static Viewpoint viewpoint(const Cloud &cloud, const Viewpoint & /*given*/) {
    const auto &origin = cloud.sensor_origin_;
    const auto &turn = cloud.sensor_orientation_;
    return {{origin.x(), origin.y(), origin.z(), turn.w(), turn.x(), turn.y(), turn.z()}};
  }

  static const gpcl_point_type *pointType() {
    static const FieldTable<PointT> table = describeFields();
    static const gpcl_point_type type{sizeof(PointT), table.fields.data(), table.fields.size(),
                                      Layout<Cloud>::blank()};
    return &type;
  }

  static void assign(const gpcl_frame_header &header, const gpcl_array &points, Cloud &cloud) {
    assignElements(points.data, points.count, cloud.points);
    const Viewpoint pose = viewpointOf(header);
    const auto part = [&](std::size_t index) { return static_cast<float>(pose[index]); };
    cloud.sensor_origin_ = {part(0), part(1), part(2), 0};
    cloud.sensor_orientation_ = {part(3), part(4), part(5), part(6)};
  }

private:
  // The fields as PCL registers them, so that any type or message can read the frame. With a
  // leaf size, fields that pcl::VoxelGrid would reset are averaged, or they would be stored as
  // zeros.
  static FieldTable<PointT> describeFields() {
    FieldTable<PointT> table(Merged::kPositionOnly);
    for (gpcl_field &field : table.fields) {
      const gpcl_merge merge = typedMerge(field, Merged::kAllFields);
      field.merge = merge == GPCL_MERGE_NONE ? GPCL_MERGE_MEAN : merge;
    }
    return table;
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
