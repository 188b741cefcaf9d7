// From a sensor_msgs/PointCloud2 to a point_cloud_interfaces/CompressedPointCloud2 that holds one
// .gpc frame, and back. A failure throws with the cause.
#pragma once

#include "parameter.h"

#include <gpcl/compression/codec.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gpcl_ros {

inline constexpr char kTransportName[] = "gpcl";

// Wider points count as several against max_points, so that it bounds the memory too. The usual
// lidar drivers send points of 16 to 48 bytes.
inline constexpr std::uint64_t kBytesPerCountedPoint = 64;

inline Parameters encoderParameters() {
  return {{"step",
           0.001,
           "Each coordinate arrives within half of this; 0 for exact, in order",
           {0, 1e9}},
          {"leaf_size", 0.0, "Send one centroid for each voxel of this size; 0 for all", {0, 1e9}},
          {"keep_order", true,
           "Keep the order, the rows and the invalid points, unless leaf_size is set"},
          {"effort",
           std::string("fast"),
           "fast, or best for a smaller cloud whose order is not kept",
           {},
           false,
           {"fast", "best"}}};
}

inline Parameters decoderParameters() {
  // The default is 15 scans of a 128-beam lidar, or 64 MB of x, y, z and intensity.
  return {{"max_points",
           std::int64_t{4000000},
           "Clouds of more points are dropped before they are decoded",
           {1, GPCL_MAX_POINTS}}};
}

template <typename Bytes>
gpcl_frame_header readHeader(const Bytes &frame) {
  const gpcl::detail::Lease lease(GPCL_BACKEND_DEFAULT);
  gpcl::detail::Workspace &workspace = lease.workspace();
  gpcl_frame_header header;
  workspace.check(gpcl_read_frame_header(workspace.context, frame.data(), frame.size(), &header));
  return header;
}

// The message's own members describe the cloud that the receiver will get.
template <typename Compressed, typename Message>
Compressed compress(const Message &cloud, const Scope &parameters) {
  gpcl::Codec codec(parameters.get<double>("step"));
  codec.setLeafSize(parameters.get<double>("leaf_size"));
  gpcl::Coding coding;
  coding.keep_order = parameters.get<bool>("keep_order") && codec.getLeafSize() == 0;
  if (parameters.get<std::string>("effort") == "best")
    coding.effort = GPCL_EFFORT_BEST;
  std::vector<std::uint8_t> frame;
  if (!codec.encode(cloud, frame, coding))
    throw std::runtime_error(codec.getLastError());
  const gpcl_frame_header header = readHeader(frame);
  Compressed compressed;
  compressed.header = cloud.header;
  compressed.height = static_cast<std::uint32_t>(header.height);
  compressed.width = static_cast<std::uint32_t>(header.width);
  compressed.fields = cloud.fields;
  compressed.is_bigendian = false;
  compressed.point_step = cloud.point_step;
  compressed.row_step = compressed.width * compressed.point_step;
  compressed.is_dense = header.non_finite == 0;
  compressed.format = kTransportName;
  compressed.compressed_data = std::move(frame);
  return compressed;
}

// The codec packs the fields, but many nodes cast a point's bytes to their driver's struct. So this
// moves each field back to the sender's offset. The points stay packed if the sender's description
// does not fit them.
template <typename Compressed, typename Message>
void restoreLayout(const Compressed &sent, Message &cloud) {
  const std::uint64_t points = std::uint64_t{cloud.width} * cloud.height;
  const std::uint64_t bytes = points * sent.point_step;
  if (bytes > std::numeric_limits<std::uint32_t>::max())
    return;
  struct Move {
    std::size_t from, to, size;
  };
  std::vector<Move> moves;
  auto fields = cloud.fields;
  for (auto &field : fields) {
    const auto original = std::find_if(sent.fields.begin(), sent.fields.end(),
                                       [&](const auto &each) { return each.name == field.name; });
    const std::size_t size = field.count * gpcl_type_size(gpcl::detail::typeOf(field.datatype));
    if (original == sent.fields.end() || original->offset + size > sent.point_step)
      return;
    moves.push_back({field.offset, original->offset, size});
    field.offset = original->offset;
  }
  const auto stays = [](const Move &move) { return move.from == move.to; };
  if (sent.point_step == cloud.point_step && std::all_of(moves.begin(), moves.end(), stays))
    return;

  std::vector<std::uint8_t> data(bytes);
  const std::uint8_t *packed = cloud.data.data();
  for (std::size_t i = 0; i < points; ++i)
    for (const Move &move : moves)
      std::memcpy(&data[i * sent.point_step + move.to], packed + i * cloud.point_step + move.from,
                  move.size);
  cloud.data = std::move(data);
  cloud.fields = std::move(fields);
  cloud.point_step = sent.point_step;
  cloud.row_step = cloud.width * sent.point_step;
}

// Reads the frame's own header, since a frame may hold more than its message admits to.
template <typename Compressed>
void checkDecodedSize(const Compressed &compressed, std::uint64_t max_points) {
  const gpcl_frame_header header = readHeader(compressed.compressed_data);
  const std::uint64_t step = std::max<std::uint64_t>(header.stride, compressed.point_step);
  const std::uint64_t weight = (step + kBytesPerCountedPoint - 1) / kBytesPerCountedPoint;
  if (header.points * weight <= max_points)
    return;
  std::string points = std::to_string(header.points) + " points";
  if (weight > 1)
    points += " of " + std::to_string(step) + " bytes, which count as " +
              std::to_string(header.points * weight);
  throw std::runtime_error("the cloud has " + points + ", and max_points is " +
                           std::to_string(max_points));
}

template <typename Message, typename Compressed>
Message decompress(const Compressed &compressed, const Scope &parameters) {
  if (compressed.format != kTransportName)
    throw std::runtime_error("the cloud's format is \"" + compressed.format + "\", not gpcl");
  checkDecodedSize(compressed, parameters.get<std::int64_t>("max_points"));
  gpcl::Codec codec;
  Message cloud;
  if (!codec.decode(compressed.compressed_data.data(), compressed.compressed_data.size(), cloud))
    throw std::runtime_error(codec.getLastError());
  cloud.header = compressed.header;
  restoreLayout(compressed, cloud);
  return cloud;
}

} // namespace gpcl_ros
