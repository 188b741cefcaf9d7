// gpcl::Codec with a message in the shape of ROS's, and with streams. PCL is not on the path here.
#include <gpcl/compression/codec.h>

#include "adapter/message.h"
#include "adapter/on_backend.h"
#include "tools/files.h"

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

namespace message_test {
namespace {

using adapter_test::Message;
using tools_test::contains;
using Frame = std::vector<std::uint8_t>;
using Messages = adapter_test::OnBackend;
GPCL_ON_EVERY_BACKEND(Messages);

struct Point {
  float xyz[3];
  float intensity;
  std::uint32_t id;
};

Point point_at(const Message &message, std::size_t offset) {
  Point point;
  std::memcpy(&point, &message.data.at(offset), sizeof point);
  return point;
}

// Two rows, with padding after each point and each row. An id is the point's offset.
Message padded_message(std::uint32_t width) {
  Message message;
  message.fields = {{"x", 0}, {"y", 4}, {"z", 8}, {"intensity", 12}, {"id", 16, GPCL_UINT32}};
  message.height = 2;
  message.width = width;
  message.point_step = 32;
  message.row_step = 32 * width + 8;
  message.data.assign(2 * message.row_step, 0xFF);
  std::mt19937 random(width);
  const auto number = [&] { return std::uniform_real_distribution<float>(-8, 8)(random); };
  for (std::uint32_t i = 0; i < 2 * width; ++i) {
    const std::uint32_t offset = i / width * message.row_step + i % width * message.point_step;
    const Point point = {{number(), number(), number()}, number(), offset};
    std::memcpy(&message.data[offset], &point, sizeof point);
  }
  return message;
}

std::string frame_of(std::uint32_t width) {
  std::ostringstream stream;
  EXPECT_TRUE(gpcl::Codec(0.01).encode(padded_message(width), stream));
  return stream.str();
}

TEST_P(Messages, ComeBackPackedAndWithinTheBounds) {
  const Message message = padded_message(700);
  gpcl::Codec codec(0.01);
  codec.setFieldStep("intensity", 0.5);
  codec.setViewpoint({{1, 2, 3, 0, 0, 0, 1}});
  gpcl::Codec on_cpu = codec;
  on_cpu.setBackend(GPCL_BACKEND_CPU);
  codec.setBackend(GetParam());
  Message decoded;
  Frame cpu_frame;
  ASSERT_TRUE(codec.encode(message, decoded.data)) << codec.getLastError();
  EXPECT_EQ(codec.getLastBackend(), GetParam());
  ASSERT_TRUE(on_cpu.encode(message, cpu_frame));
  EXPECT_EQ(decoded.data, cpu_frame);

  decoded.header = "lidar";
  decoded.is_dense = false;
  ASSERT_TRUE(codec.decode(decoded.data, decoded)) << codec.getLastError();
  EXPECT_EQ(codec.getLastFrame().viewpoint, (gpcl::Viewpoint{{1, 2, 3, 0, 0, 0, 1}}));
  EXPECT_EQ(codec.getLastFrame().bytes, cpu_frame.size());
  EXPECT_TRUE(decoded.header == "lidar" && decoded.is_dense && decoded.height == 1);
  EXPECT_TRUE(decoded.fields.at(4).name == "id" && decoded.fields[4].offset == 16);
  ASSERT_TRUE(decoded.width == 1400 && decoded.row_step == 1400 * sizeof(Point));
  for (std::size_t offset = 0; offset < decoded.row_step; offset += decoded.point_step) {
    const Point point = point_at(decoded, offset);
    const Point original = point_at(message, point.id);
    ASSERT_NEAR(point.intensity, original.intensity, 0.25);
    for (int axis = 0; axis < 3; ++axis)
      ASSERT_NEAR(point.xyz[axis], original.xyz[axis], 0.005 + 5e-7);
  }
}

TEST_P(Messages, KeepTheirRowsAndInvalidPointsIfAsked) {
  Message message = padded_message(300), decoded;
  gpcl::Codec codec;
  codec.setBackend(GetParam());
  Frame frame;
  for (const bool is_dense : {true, false}) {
    if (!is_dense)
      std::memset(&message.data.at(message.row_step), 0xFF, sizeof(float));
    ASSERT_TRUE(codec.encode(message, frame, gpcl::kKeepOrder)) << codec.getLastError();
    ASSERT_TRUE(codec.decode(frame, decoded)) << codec.getLastError();
    EXPECT_EQ(decoded.is_dense, is_dense);
    ASSERT_TRUE(decoded.width == 300 && decoded.height == 2 &&
                decoded.row_step == 300 * sizeof(Point));
    for (std::size_t i = 0; i < 600; ++i)
      ASSERT_EQ(std::memcmp(&decoded.data.at(i * sizeof(Point)),
                            &message.data.at(i / 300 * message.row_step + i % 300 * 32),
                            sizeof(Point)),
                0);
  }
}

TEST(Codec, KeepsTheFieldsAndPointsThatWereChosen) {
  const Message message = padded_message(50);
  gpcl::Codec codec;
  Frame frame;
  Message decoded;
  EXPECT_FALSE(codec.encode(message, frame));
  EXPECT_TRUE(contains(codec.getLastError(), "give a step"));
  codec.setStep(100);
  codec.setMergeDuplicates(true);
  codec.keepOnlyFields({"id"});
  ASSERT_TRUE(codec.encode(message, frame));
  EXPECT_EQ(codec.getLastFrame().merged, 99U);
  ASSERT_TRUE(codec.decode(frame, decoded));
  EXPECT_TRUE(decoded.width == 1 && decoded.fields.size() == 4 && decoded.fields[3].name == "id");
  codec.keepAllFields();
  ASSERT_TRUE(codec.encode(message, frame) && codec.decode(frame, decoded));
  EXPECT_EQ(decoded.fields.size(), 5U);
}

TEST(Codec, AStreamGivesItsFramesInTurnAndGoesOnAfterDamagedPoints) {
  std::string damaged = frame_of(30);
  damaged[damaged.size() - 9] ^= 1;
  std::istringstream stream(frame_of(6000) + damaged + frame_of(0) + frame_of(5) + "!");
  gpcl::Codec codec;
  Message decoded;
  EXPECT_TRUE(codec.decode(stream, decoded) && decoded.width == 12000);
  const Frame before = decoded.data;
  EXPECT_FALSE(codec.decode(stream, decoded));
  EXPECT_TRUE(contains(codec.getLastError(), "damaged"));
  EXPECT_TRUE(decoded.width == 12000 && decoded.data == before);
  EXPECT_TRUE(codec.decode(stream, decoded) && decoded.width == 0 && decoded.data.empty());
  EXPECT_TRUE(codec.decode(stream, decoded) && decoded.width == 10);
  EXPECT_EQ(stream.get(), '!');
  EXPECT_FALSE(codec.decode(stream, decoded));
  EXPECT_EQ(codec.getLastError(), "");
}

TEST(Codec, RefusesAFrameOfMorePointsThanItWasToldToExpect) {
  const std::string frame = frame_of(5);
  gpcl::Codec codec;
  Message decoded;
  codec.setMaxPoints(9);
  EXPECT_FALSE(codec.decode(frame.data(), frame.size(), decoded));
  EXPECT_TRUE(contains(codec.getLastError(), "holds 10 points, past the limit of 9"));
  codec.setMaxPoints(10);
  EXPECT_TRUE(codec.decode(frame.data(), frame.size(), decoded) && decoded.width == 10);
}

TEST(Codec, AStreamThatEndsInsideAFrameOrFailsIsAnError) {
  const std::string frame = frame_of(5);
  gpcl::Codec codec(0.01);
  Message decoded;
  for (std::size_t size = 1; size < frame.size(); ++size) {
    std::istringstream stream(frame.substr(0, size));
    ASSERT_FALSE(codec.decode(stream, decoded));
    ASSERT_TRUE(contains(codec.getLastError(), "cut short")) << size;
  }
  std::ifstream missing("data/no-such-file.gpc");
  EXPECT_FALSE(codec.decode(missing, decoded));
  EXPECT_TRUE(contains(codec.getLastError(), "cannot read"));
  std::ofstream unopened;
  EXPECT_FALSE(codec.encode(padded_message(5), unopened));
  EXPECT_TRUE(contains(codec.getLastError(), "cannot write"));
  EXPECT_EQ(codec.getLastFrame().bytes, 0U);
}

} // namespace
} // namespace message_test
