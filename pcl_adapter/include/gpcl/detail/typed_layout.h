// Maps pcl::PointCloud<PointT> to the C interface.
#pragma once

#include <gpcl/detail/fields.h>
#include <gpcl/detail/message_layout.h>
#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>

#include <pcl/for_each_type.h>
#include <pcl/point_cloud.h>
#include <pcl/point_types.h>

#include <boost/mpl/size.hpp>

#include <array>
#include <cstdint>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

// The fields that pcl::CentroidPoint knows; the others keep the point type's default.
inline gpcl_merge typedMerge(const gpcl_field &field, Merged merged) {
  if (isPosition(field))
    return GPCL_MERGE_MEAN;
  if (merged == Merged::kPositionOnly)
    return GPCL_MERGE_NONE;
  if (isNamed(field, "intensity") || isNamed(field, "curvature"))
    return GPCL_MERGE_MEAN;
  if (isColor(field))
    return GPCL_MERGE_COLOR;
  if (isNamed(field, "label") && field.type <= GPCL_UINT32)
    return GPCL_MERGE_LABEL;
  return GPCL_MERGE_NONE;
}

template <typename PointT>
class FieldTable {
  using Tags = typename pcl::traits::fieldList<PointT>::type;

public:
  explicit FieldTable(Merged merged) { pcl::for_each_type<Tags>(Describe{fields.data(), merged}); }

  // No destructor, so a static table outlasts every filter.
  std::array<gpcl_field, boost::mpl::size<Tags>::value> fields{};

private:
  struct Describe {
    template <typename Tag>
    void operator()() {
      using Datatype = pcl::traits::datatype<PointT, Tag>;
      gpcl_field &field = *next++;
      field = {pcl::traits::name<PointT, Tag>::value, pcl::traits::offset<PointT, Tag>::value,
               typeOf(Datatype::value), Datatype::size, GPCL_MERGE_NONE};
      field.merge = typedMerge(field, merged);
      // PCL registers a normal as three fields, but lays it out and merges it as one vector.
      if (merged == Merged::kAllFields && pcl::traits::has_normal<PointT>::value &&
          isNamed(field, "normal_x")) {
        field.count = 3;
        field.merge = GPCL_MERGE_NORMAL;
      }
    }

    gpcl_field *next;
    Merged merged;
  };
};

template <typename PointT>
struct Layout<pcl::PointCloud<PointT>> {
  using Cloud = pcl::PointCloud<PointT>;

  static void checkSize(const Cloud & /*cloud*/) {}

  static gpcl_cloud view(const Cloud &points, Merged merged, Workspace & /*workspace*/) {
    static const FieldTable<PointT> all_fields(Merged::kAllFields);
    static const FieldTable<PointT> position_only(Merged::kPositionOnly);
    const auto &fields = (merged == Merged::kAllFields ? all_fields : position_only).fields;
    gpcl_cloud cloud{};
    cloud.data = points.points.data();
    cloud.count = points.size();
    cloud.stride = sizeof(PointT);
    cloud.fields = fields.data();
    cloud.field_count = fields.size();
    return cloud;
  }

  static const void *blank() {
    static const PointT point{};
    return &point;
  }

  static void *bytes(Cloud &cloud) { return cloud.points.data(); }

  static OutputVector<typename Cloud::VectorType> outputVector(const Cloud &input, Cloud &output) {
    return {&output == &input ? nullptr : &output.points, 1};
  }

  static void assign(const Cloud &input, const gpcl_array &points, Cloud &output) {
    assignElements(points.data, points.count, output.points);
    output.header = input.header;
    output.sensor_origin_ = input.sensor_origin_;
    output.sensor_orientation_ = input.sensor_orientation_;
    output.is_dense = input.is_dense;
    output.height = 1;
    output.width = static_cast<std::uint32_t>(points.count);
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
