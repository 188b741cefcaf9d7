// How anything shaped like sensor_msgs/PointCloud2 goes into a frame and comes out of one.
#pragma once

#include <gpcl/detail/message_layout.h>
#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

namespace gpcl {

// The sensor's x, y, z, then its quaternion w, x, y, z, as in a PCD file.
using Viewpoint = std::array<double, 7>;

inline namespace GPCL_RELEASE {
namespace detail {

// A frame that was given no viewpoint holds zeros, which are no rotation.
inline Viewpoint viewpointOf(const gpcl_frame_header &header) {
  Viewpoint viewpoint{};
  std::copy(std::begin(header.viewpoint), std::end(header.viewpoint), viewpoint.begin());
  if (std::all_of(viewpoint.begin() + 3, viewpoint.end(), [](double part) { return part == 0; }))
    viewpoint[3] = 1;
  return viewpoint;
}

// Typed clouds specialise it.
template <typename Message>
struct Frames {
  // A field that lies outside the point has no bytes to keep, so the frame leaves it out.
  static gpcl_cloud view(const Message &message, Workspace &workspace) {
    gpcl_cloud cloud = Layout<Message>::view(message, Merged::kAllFields, workspace);
    const auto is_outside = [&](const gpcl_field &field) {
      return !isPosition(field) && endOf(field) > cloud.stride;
    };
    auto &fields = workspace.fields;
    cloud.field_count -= fields.end() - std::remove_if(fields.begin(), fields.end(), is_outside);
    return cloud;
  }

  static Viewpoint viewpoint(const Message & /*message*/, const Viewpoint &given) { return given; }

  static const gpcl_point_type *pointType() { return nullptr; }

  static void assign(const gpcl_frame_header &header, const gpcl_array &points, Message &message) {
    const std::uint64_t bytes = std::uint64_t{points.count} * header.stride;
    const std::uint64_t row_bytes = std::uint64_t{header.width} * header.stride;
    if (row_bytes > std::numeric_limits<std::uint32_t>::max())
      throw std::runtime_error("the frame's points take more than the 4 GiB of a message's row");
    // Copy the field names first: they point into the frame, which may be this message's data.
    decltype(message.fields) fields(header.field_count);
    for (std::size_t i = 0; i < header.field_count; ++i) {
      fields[i].name = header.fields[i].name;
      fields[i].offset = static_cast<std::uint32_t>(header.fields[i].offset);
      fields[i].datatype = static_cast<std::uint8_t>(header.fields[i].type);
      fields[i].count = static_cast<std::uint32_t>(header.fields[i].count);
    }
    assignElements(points.data, bytes, message.data);
    message.fields = std::move(fields);
    message.is_bigendian = false;
    message.point_step = static_cast<std::uint32_t>(header.stride);
    message.row_step = static_cast<std::uint32_t>(row_bytes);
  }
};

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
