#include "codecs.h"

namespace bench {
namespace {

class Gpcl : public Codec {
public:
  Gpcl(gpcl_context *context, const Positions &points, double step, double leaf, gpcl_effort effort)
      : context_(context), cloud_(gpcl_float_cloud(points[0].data(), points.size(), 3)),
        decoded_(points.size()) {
    options_.step = step;
    options_.leaf = leaf;
    options_.effort = effort;
    frame_.resize(gpcl_encode_bound(&cloud_, &options_));
  }

  std::size_t encode() override {
    gpcl_array frame = arrayOver(frame_);
    require(context_, gpcl_encode(context_, &cloud_, &options_, &frame, nullptr));
    return bytes_ = frame.count;
  }

  std::size_t decode() override {
    gpcl_array points = arrayOver(decoded_);
    require(context_, gpcl_decode(context_, frame_.data(), bytes_, nullptr, &points));
    return count_ = points.count;
  }

  Positions decoded() const override { return {decoded_.data(), decoded_.data() + count_}; }

private:
  gpcl_context *context_;
  gpcl_cloud cloud_;
  gpcl_encode_options options_{};
  std::vector<char> frame_;
  Positions decoded_;
  std::size_t bytes_ = 0;
  std::size_t count_ = 0;
};

} // namespace

CodecPtr makeGpcl(gpcl_context *context, const Positions &points, double step, double leaf) {
  return std::make_unique<Gpcl>(context, points, step, leaf, GPCL_EFFORT_FAST);
}

CodecPtr makeBestGpcl(gpcl_context *context, const Positions &points, double step) {
  return std::make_unique<Gpcl>(context, points, step, 0, GPCL_EFFORT_BEST);
}

} // namespace bench
