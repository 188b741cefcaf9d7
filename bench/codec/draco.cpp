#include "cells.h"

#include <draco/compression/decode.h>
#include <draco/compression/encode.h>
#include <draco/point_cloud/point_cloud_builder.h>

#include <stdexcept>

namespace bench {
namespace {

constexpr auto kPosition = draco::GeometryAttribute::POSITION;

void check(const draco::Status &status) {
  if (!status.ok())
    throw std::runtime_error("Draco: " + status.error_msg_string());
}

class Draco : public Codec {
public:
  Draco(const Positions &points, double step, int level) {
    draco::PointCloudBuilder builder;
    builder.Start(points.size());
    builder.SetAttributeValuesForAllPoints(builder.AddAttribute(kPosition, 3, draco::DT_FLOAT32),
                                           points.data(), sizeof(Position));
    cloud_ = builder.Finalize(false);
    const Grid grid(points, step);
    const auto range = static_cast<float>(((1 << grid.bits) - 1) * step);
    encoder_.SetAttributeExplicitQuantization(kPosition, grid.bits, 3, grid.centre(0).data(),
                                              range);
    encoder_.SetSpeedOptions(10 - level, 10 - level);
    encoder_.SetEncodingMethod(draco::POINT_CLOUD_KD_TREE_ENCODING);
  }

  std::size_t encode() override {
    bytes_.Clear();
    check(encoder_.EncodePointCloudToBuffer(*cloud_, &bytes_));
    return bytes_.size();
  }

  std::size_t decode() override {
    draco::DecoderBuffer bytes;
    bytes.Init(bytes_.data(), bytes_.size());
    auto result = draco::Decoder().DecodePointCloudFromBuffer(&bytes);
    check(result.status());
    decoded_ = std::move(result).value();
    return decoded_->num_points();
  }

  Positions decoded() const override {
    Positions points(decoded_->num_points());
    for (draco::PointIndex i(0); i < decoded_->num_points(); ++i)
      decoded_->GetNamedAttribute(kPosition)->GetMappedValue(i, points[i.value()].data());
    return points;
  }

private:
  std::unique_ptr<draco::PointCloud> cloud_, decoded_;
  draco::Encoder encoder_;
  draco::EncoderBuffer bytes_;
};

} // namespace

CodecPtr makeDraco(const Positions &points, double step, int level) {
  return std::make_unique<Draco>(points, step, level);
}

} // namespace bench
