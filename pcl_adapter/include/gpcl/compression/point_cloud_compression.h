// Lets gpcl::Codec take PCL's typed clouds, and gives it the calls of PCL's
// OctreePointCloudCompression. The bytes are .gpc frames, which PCL's class cannot read.
#pragma once

#include <gpcl/compression/codec.h>
#include <gpcl/compression/detail/typed_frames.h>
#include <gpcl/detail/release.h>

#include <pcl/console/print.h>

#include <stdexcept>

namespace gpcl {

// These two calls fail in PCL's manner, with a message and an empty output. They also return false.
template <typename PointT>
class PointCloudCompression : public Codec {
public:
  using PointCloud = pcl::PointCloud<PointT>;
  using PointCloudPtr = typename PointCloud::Ptr;
  using PointCloudConstPtr = typename PointCloud::ConstPtr;

  using Codec::Codec;

  GPCL_PER_RELEASE bool encodePointCloud(const PointCloudConstPtr &cloud, std::ostream &stream,
                                         Coding coding = {}) {
    const auto refuse = [](detail::Workspace &) { throw std::runtime_error("the cloud is null"); };
    const bool done = cloud ? encode(*cloud, stream, coding) : attemptFrame(refuse);
    printError("encodePointCloud");
    return done;
  }

  // Makes a cloud if `cloud` is null. The stream's end gives an empty cloud, and no message.
  GPCL_PER_RELEASE bool decodePointCloud(std::istream &stream, PointCloudPtr &cloud) {
    if (!cloud)
      cloud.reset(new PointCloud);
    const bool done = decode(stream, *cloud);
    if (!done)
      cloud->clear();
    printError("decodePointCloud");
    return done;
  }

private:
  void printError(const char *call) const {
    if (!getLastError().empty())
      PCL_ERROR("[gpcl::PointCloudCompression::%s] %s\n", call, getLastError().c_str());
  }
};

} // namespace gpcl
