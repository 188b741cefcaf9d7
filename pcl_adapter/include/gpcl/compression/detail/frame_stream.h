// Frames back to back in a stream, which need not be able to seek.
#pragma once

#include <gpcl/detail/release.h>
#include <gpcl/detail/workspace.h>
#include <gpcl/gpcl.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <istream>
#include <ostream>
#include <stdexcept>
#include <vector>

namespace gpcl {
inline namespace GPCL_RELEASE {
namespace detail {

inline void writeFrame(const gpcl_array &frame, std::ostream &stream) {
  stream.write(static_cast<const char *>(frame.data), static_cast<std::streamsize>(frame.count));
  if (!stream.flush())
    throw std::runtime_error("cannot write the frame to the stream");
}

// False for a stream that failed before its end, such as a file that did not open.
inline bool hasEnded(std::istream &stream) {
  if (stream.good())
    stream.peek();
  return stream.eof() && !stream.bad();
}

// Extends `bytes` to `size`, or as far as the stream goes. It grows as data arrives, so a
// frame that merely claims a huge size cannot cause a huge allocation.
inline void readUpTo(std::size_t size, std::istream &stream, std::vector<std::uint8_t> &bytes) {
  constexpr std::size_t kLeastGrowth = std::size_t{1} << 16;
  while (bytes.size() < size && stream.good()) {
    const std::size_t held = bytes.size();
    const std::size_t wanted = std::min(size - held, std::max(held, kLeastGrowth));
    bytes.resize(held + wanted);
    stream.read(reinterpret_cast<char *>(&bytes[held]), static_cast<std::streamsize>(wanted));
    bytes.resize(held + static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.fail() && !stream.eof())
    throw std::runtime_error("cannot read from the stream");
}

// Puts the next frame, or as much of it as the stream has, in `workspace.bytes`.
inline void readFrame(std::istream &stream, Workspace &workspace) {
  // From docs/gpc-format.md: a header's fixed part, and where that gives the header's size.
  constexpr std::size_t kFixedBytes = 38;
  constexpr std::size_t kHeaderSizeOffset = 8;
  // That size is unchecked so far, so cap it. The largest valid header takes 35 KiB.
  constexpr std::size_t kMostHeaderBytes = std::size_t{1} << 20;

  std::vector<std::uint8_t> &bytes = workspace.bytes;
  bytes.clear();
  readUpTo(kFixedBytes, stream, bytes);
  std::uint32_t header_bytes = 0;
  if (bytes.size() == kFixedBytes)
    std::memcpy(&header_bytes, &bytes[kHeaderSizeOffset], sizeof header_bytes);
  if (header_bytes <= kMostHeaderBytes)
    readUpTo(header_bytes, stream, bytes);
  gpcl_frame_header header;
  workspace.check(gpcl_read_frame_header(workspace.context, bytes.data(), bytes.size(), &header));
  readUpTo(header.bytes, stream, bytes);
}

} // namespace detail
} // namespace GPCL_RELEASE
} // namespace gpcl
