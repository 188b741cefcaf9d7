#include "codecs.h"

#include <pcl/compression/octree_pointcloud_compression.h>
#include <pcl/point_types.h>

#include <sstream>

namespace bench {
namespace {

using Cloud = pcl::PointCloud<pcl::PointXYZ>;
using Compression = pcl::io::OctreePointCloudCompression<pcl::PointXYZ>;

class PclOctree : public Codec {
public:
  PclOctree(const Positions &points, double step) : step_(step) {
    for (const Position &point : points)
      cloud_->push_back({point[0], point[1], point[2]});
  }

  // A coder that is kept would predict each frame from the last, which here is the same cloud.
  std::size_t encode() override {
    Compression coder(pcl::io::MANUAL_CONFIGURATION, false, step_, step_, true, 0, false);
    std::ostringstream stream;
    coder.encodePointCloud(cloud_, stream);
    bytes_ = stream.str();
    return bytes_.size();
  }

  std::size_t decode() override {
    std::istringstream stream(bytes_);
    Compression().decodePointCloud(stream, decoded_);
    return decoded_->size();
  }

  Positions decoded() const override {
    Positions points;
    for (const pcl::PointXYZ &point : *decoded_)
      points.push_back({point.x, point.y, point.z});
    return points;
  }

private:
  Cloud::Ptr cloud_{new Cloud}, decoded_{new Cloud};
  double step_;
  std::string bytes_;
};

} // namespace

CodecPtr makePclOctree(const Positions &points, double step) {
  return std::make_unique<PclOctree>(points, step);
}

} // namespace bench
