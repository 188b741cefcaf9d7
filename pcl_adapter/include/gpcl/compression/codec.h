// Compresses clouds to .gpc frames, and back. This header needs neither ROS nor PCL, and takes a
// sensor_msgs PointCloud2 of ROS 1 or 2, or a pcl::PCLPointCloud2:
//
//   gpcl::Codec codec(0.01);
//   std::vector<std::uint8_t> frame;
//   if (!codec.encode(*scan, frame) || !codec.decode(frame, restored))
//     std::cerr << codec.getLastError() << '\n';
//
// codec.encode(*scan, frame, gpcl::kKeepOrder) keeps an organised cloud as it is.
// For PCL's typed clouds, include <gpcl/compression/point_cloud_compression.h>.
#pragma once

#include <gpcl/backend.h>
#include <gpcl/compression/detail/frame_stream.h>
#include <gpcl/compression/detail/message_frames.h>
#include <gpcl/detail/release.h>
#include <gpcl/gpcl.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <istream>
#include <map>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gpcl {

// A frame that was written or read.
struct FrameInfo {
  std::size_t bytes = 0;
  std::size_t points = 0;
  double step = 0; // the error bound is half of it
  Viewpoint viewpoint{};
  // Points that encoding dropped. The frame does not record them, so decoding gives 0.
  std::size_t non_finite = 0;
  std::size_t merged = 0;
};

inline namespace GPCL_RELEASE {

// How one cloud is encoded. It goes with each call, since the members of Codec may not change.
struct Coding {
  // Every point comes back in its place, also an invalid one, with the cloud's width and height.
  // A step of 0 then keeps every bit. It does not go with a leaf size or with merging.
  bool keep_order = false;
  gpcl_effort effort = GPCL_EFFORT_FAST;
};

constexpr Coding kKeepOrder{true, GPCL_EFFORT_FAST};
constexpr Coding kBestEffort{false, GPCL_EFFORT_BEST};

} // namespace GPCL_RELEASE

// By default a frame keeps every finite point, in another order. It depends on no other frame, and
// decoding needs no settings. One thread at a time may use a codec. A failure prints nothing,
// returns false and leaves a cloud or vector as it was; getLastError() names the cause.
class Codec : public BackendControl {
public:
  Codec() = default;
  explicit Codec(double step) { setStep(step); }

  // Each coordinate comes back within half of this, plus its type's rounding. 0: a tenth of the
  // leaf, or exact if the order is kept.
  void setStep(double step) { options_.step = step; }
  double getStep() const { return options_.step; }

  // Encodes one point for each cell of a voxel grid; 0 turns that off.
  void setLeafSize(double leaf, gpcl_policy policy = GPCL_POLICY_CENTROID) {
    options_.leaf = leaf;
    options_.policy = policy;
  }
  double getLeafSize() const { return options_.leaf; }

  // Of points that would come back at one position, keeps only the first.
  void setMergeDuplicates(bool merge) { options_.merge = merge; }
  bool getMergeDuplicates() const { return options_.merge; }

  // Keeps a field to within half of `step`. With 0, the default, it keeps every bit.
  void setFieldStep(const std::string &name, double step) { steps_[name] = step; }

  // Keeps only the position, these fields, and those that were given a step.
  void keepOnlyFields(std::vector<std::string> names) {
    kept_ = std::move(names);
    options_.only_listed = true;
  }

  void keepAllFields() {
    kept_.clear();
    options_.only_listed = false;
  }

  // For messages, which have no sensor pose. A typed cloud's own is used in its place.
  void setViewpoint(const Viewpoint &viewpoint) { viewpoint_ = viewpoint; }

  // Decoding refuses a frame of more points, before it allocates. Set this for frames that are not
  // trusted: a few kilobytes can hold millions of equal points.
  void setMaxPoints(std::size_t points) { max_points_ = points; }

  // Replaces the contents of `frame`.
  template <typename Cloud, typename Allocator>
  GPCL_PER_RELEASE bool encode(const Cloud &cloud, std::vector<std::uint8_t, Allocator> &frame,
                               Coding coding = {}) {
    return attemptFrame([&](detail::Workspace &workspace) {
      const gpcl_array bytes = compress(workspace, cloud, coding);
      detail::assignElements(bytes.data, bytes.count, frame);
    });
  }

  // Appends one frame, and flushes.
  template <typename Cloud>
  GPCL_PER_RELEASE bool encode(const Cloud &cloud, std::ostream &stream, Coding coding = {}) {
    return attemptFrame([&](detail::Workspace &workspace) {
      detail::writeFrame(compress(workspace, cloud, coding), stream);
    });
  }

  // Gives one dense row of points, unless the frame keeps their order. A frame holds no time or
  // frame_id, so `cloud.header` is left as it is. A message gets the frame's fields, packed. A
  // typed cloud gets the sensor's pose, and the fields that its type has; those that the frame
  // lacks take their defaults.
  template <typename Cloud>
  GPCL_PER_RELEASE bool decode(const void *frame, std::size_t size, Cloud &cloud) {
    return attemptFrame(
        [&](detail::Workspace &workspace) { decompress(workspace, frame, size, cloud); });
  }

  template <typename Allocator, typename Cloud>
  GPCL_PER_RELEASE bool decode(const std::vector<std::uint8_t, Allocator> &frame, Cloud &cloud) {
    return decode(frame.data(), frame.size(), cloud);
  }

  // Takes the next frame, and no byte past it. If the stream ends between frames, returns false
  // with no error.
  template <typename Cloud>
  GPCL_PER_RELEASE bool decode(std::istream &stream, Cloud &cloud) {
    if (detail::hasEnded(stream)) {
      forgetLastCall();
      last_frame_ = {};
      return false;
    }
    return attemptFrame([&](detail::Workspace &workspace) {
      detail::readFrame(stream, workspace);
      decompress(workspace, workspace.bytes.data(), workspace.bytes.size(), cloud);
    });
  }

  // Of the last call to encode() or decode(); all zero if that returned false.
  const FrameInfo &getLastFrame() const { return last_frame_; }

protected:
  template <typename Work>
  GPCL_PER_RELEASE bool attemptFrame(const Work &work) {
    const bool done = attempt(work);
    if (!done)
      last_frame_ = {};
    return done;
  }

private:
  // The choices point into this object's strings. A codec may be copied, so each call rebuilds
  // them.
  void listChoices() {
    choices_.clear();
    for (const auto &field : steps_)
      choices_.push_back({field.first.c_str(), field.second});
    for (const std::string &name : kept_)
      if (steps_.count(name) == 0)
        choices_.push_back({name.c_str(), 0});
  }

  template <typename Cloud>
  gpcl_array compress(detail::Workspace &workspace, const Cloud &cloud, Coding coding) {
    using Frames = detail::Frames<Cloud>;
    const gpcl_cloud view = Frames::view(cloud, workspace);
    const Viewpoint viewpoint = Frames::viewpoint(cloud, viewpoint_);
    listChoices();
    gpcl_encode_options options{};
    std::memcpy(&options, &options_, sizeof options_);
    std::copy(viewpoint.begin(), viewpoint.end(), options.viewpoint);
    options.fields = choices_.data();
    options.field_count = choices_.size();
    options.keep_order = coding.keep_order;
    options.effort = coding.effort;
    // A typed cloud's width and height may be stale, and it is then one row.
    options.height = std::uint64_t{cloud.width} * cloud.height == view.count ? cloud.height : 1;
    gpcl_array frame{};
    gpcl_encode_report report{};
    workspace.check(gpcl_encode(workspace.context, &view, &options, &frame, &report));
    last_frame_ = {frame.count, report.points,     report.step,
                   viewpoint,   report.non_finite, report.merged};
    return frame;
  }

  // Decodes into the context's memory and then copies, so that a damaged frame leaves the cloud
  // alone.
  template <typename Cloud>
  void decompress(detail::Workspace &workspace, const void *frame, std::size_t size, Cloud &cloud) {
    using Frames = detail::Frames<Cloud>;
    gpcl_frame_header header;
    workspace.check(gpcl_read_frame_header(workspace.context, frame, size, &header));
    if (header.points > max_points_)
      throw std::runtime_error("the frame holds " + std::to_string(header.points) +
                               " points, past the limit of " + std::to_string(max_points_) +
                               " from setMaxPoints()");
    gpcl_array points{};
    workspace.check(gpcl_decode(workspace.context, frame, size, Frames::pointType(), &points));
    last_frame_ = {header.bytes, header.points, header.step, detail::viewpointOf(header), 0, 0};
    Frames::assign(header, points, cloud);
    cloud.height = static_cast<std::uint32_t>(header.height);
    cloud.width = static_cast<std::uint32_t>(header.width);
    cloud.is_dense = header.non_finite == 0;
  }

  // A gpcl_encode_options as release 0.1 had it; see detail/release.h.
  struct {
    double step;
    double leaf;
    gpcl_policy policy;
    bool merge;
    const gpcl_field_choice *fields;
    std::size_t field_count;
    bool only_listed;
    double viewpoint[7];
  } options_{};
  std::size_t max_points_ = GPCL_MAX_POINTS;
  Viewpoint viewpoint_{{0, 0, 0, 1, 0, 0, 0}};
  std::map<std::string, double> steps_;
  std::vector<std::string> kept_;
  std::vector<gpcl_field_choice> choices_;
  FrameInfo last_frame_;
};

} // namespace gpcl
