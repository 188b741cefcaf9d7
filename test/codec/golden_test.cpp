// Stored frames must open for ever. With GPCL_WRITE_GOLDEN set, those that are missing are written.
#include "support.h"

#include "plain_decoder.h"
#include "plain_stream.h"
#include "sensors.h"

#include <fstream>

namespace codec_test {
namespace {

struct Golden {
  const char *name;
  uint32_t checksum; // of the decoded points
  int height_model;
  Cloud cloud;
  gpcl_encode_options options;
};

Cloud every_nth(const Cloud &cloud, size_t n, size_t most) {
  Indices which;
  for (size_t i = 0; i < cloud.count && which.size() < most; i += n)
    which.push_back(static_cast<int32_t>(i));
  return cloud.gathered(which);
}

// As doubles, with every other point a long way off, and tilted so that the rings are gone.
Cloud moved(const Cloud &scan, const Position &shift) {
  Cloud cloud(doubles32(), scan.count);
  std::fill(cloud.bytes.begin(), cloud.bytes.end(), 0);
  for (size_t i = 0; i < scan.count; ++i) {
    Position position = scan.position(i);
    position[2] += position[0] / 64;
    for (int axis = 0; axis < 3; ++axis)
      position[axis] += i % 2 ? shift[axis] : 0;
    cloud.set_position(i, position);
    cloud.set(i, "time", scan.get(i, "time"));
  }
  return cloud;
}

const std::vector<Golden> &golden_frames() {
  static const std::vector<Golden> all = [] {
    const Cloud driver = read_cloud("data/driver.pcd"), few = every_nth(driver, 1, 400);
    gpcl_encode_options bare = at_step(0.2), leaf = at_step(0, {{"rgb", 4}, {"label", 3}});
    gpcl_encode_options bare_best = at_best(0.25, true);
    bare.only_listed = bare_best.only_listed = leaf.merge = true;
    leaf.leaf = 0.25;
    leaf.viewpoint[2] = 1e6;
    return std::vector<Golden>{
        {"empty", 0x0, kLevel, every_nth(driver, 1, 0), at_step(0.01)},
        {"rings", 0x8C1E8A0B, kRings, with_ids(few), at_step(0.002, {{"time", 1e-6}})},
        {"cones", 0x15CA12C5, kCones, with_ids(moved(few, {})), at_step(0.002)},
        {"wide", 0xB5AD18CD, kLevel, with_ids(moved(few, kUtm)), at_step(1e-4)},
        {"holes", 0x43B95A9D, kRings, with_ids(read_cloud("data/organized.pcd")), at_step(0.05)},
        {"colored", 0x76C58EC5, kLevel, every_nth(read_cloud("data/colored.pcd"), 3, 1000), leaf},
        {"street", 0xC94DD482, kCones, every_nth(read_cloud("data/street.pcd"), 1, 41000), bare},
        {"ordered_empty", 0x0, kLevel, every_nth(driver, 1, 0), in_order(0.01)},
        {"ordered_lidar", 0x0CB77EAE, kLevel, spin({velodyne22(), 4, 300, NoReturn::kZeros}),
         in_order(0.001, 300)},
        {"ordered_camera", 0x9C42FE9A, kLevel, depth_image(40, 20), in_order(0.001, 20)},
        {"ordered_utm", 0x60B991F5, kLevel, spin({doubles32(), 4, 150, NoReturn::kNan, kUtm}),
         in_order(0.01, 1, {{"time", 1e-5}})},
        {"ordered_exact", 0xA0B3CEC4, kLevel, every_nth(read_cloud("data/organized.pcd"), 1, 384),
         in_order(0, 2)},
        {"contexts_street", 0x7F9476E7, kLevel, read_cloud("data/street.pcd"), bare_best},
        {"contexts_repeats", 0xEBFC0F03, kLevel, ground(xyz12(), 2500, 0.1), at_best(0.1)},
        {"contexts_wide", 0xBDAB398F, kLevel,
         moved(ground(doubles32(), 1500, 0.01), {0, 0x1p16, 0}), at_best(0x1p-7, true)},
        {"tour", 0x8F30A14B, kLevel, spin({velodyne22(), 8, 300, NoReturn::kNan}),
         at_best(0.001, true)}};
  }();
  return all;
}

Bytes stored(const Golden &golden) {
  const bool is_version_2 = golden.options.keep_order || golden.options.effort == GPCL_EFFORT_BEST;
  const std::string path =
      std::string(is_version_2 ? "data/golden/v2_" : "data/golden/v1_") + golden.name + ".gpc";
  if (std::getenv("GPCL_WRITE_GOLDEN") && !std::ifstream(path)) {
    const Bytes frame = encode(one_cpu_thread(), golden.cloud.view(), golden.options).bytes;
    std::ofstream(path, std::ios::binary) << std::string(frame.begin(), frame.end());
  }
  return read_file(path);
}

TEST_P(Codec, OpensEveryGoldenFrame) {
  for (const Golden &golden : golden_frames()) {
    SCOPED_TRACE(golden.name);
    const Frame frame = {stored(golden), {}};
    const Cloud decoded = decode(context(), frame.bytes);
    EXPECT_EQ(plain::crc32c(decoded.bytes, 0, decoded.bytes.size()), golden.checksum);
    EXPECT_EQ(frame.height_model(), golden.height_model);
    if (golden.options.keep_order)
      expect_faithful_in_order(golden.cloud, decoded, golden.options);
    if (golden.cloud.layout.fields.back().name == std::string("id")) {
      EXPECT_EQ(expect_faithful(golden.cloud, decoded, golden.options),
                finite_points(golden.cloud));
    }
  }
}

// An encoder may improve. When it does, add frames under new names, and keep the old for decoding.
TEST_P(Codec, WritesTheGoldenFrames) {
  for (const Golden &golden : golden_frames())
    EXPECT_TRUE(encode(context(), golden.cloud.view(), golden.options).bytes == stored(golden))
        << golden.name;
}

TEST(CodecFormat, ThePlainDecoderOpensEveryGoldenFrame) {
  for (const Golden &golden : golden_frames()) {
    const Bytes points = plain::decode(stored(golden));
    EXPECT_EQ(plain::crc32c(points, 0, points.size()), golden.checksum) << golden.name;
  }
}

TEST(CodecSize, IsATenthBelowDracosOnTheKittiScan) {
  const Cloud cloud = kitti_scan();
  if (cloud.count == 0)
    GTEST_SKIP() << "GPCL_REAL_DATA has no scan";
  // Draco 1.5.5 at its best level, duplicates merged.
  for (const auto &[step, draco] : {std::pair{0.001, 347541}, {0.01, 192057}, {0.05, 82624}}) {
    gpcl_encode_options options = at_step(step);
    options.merge = options.only_listed = true;
    EXPECT_LT(encode(one_cpu_thread(), cloud.view(), options).bytes.size(), 0.9 * draco);
  }
}

} // namespace
} // namespace codec_test
