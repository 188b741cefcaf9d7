// Through the transport's two ends.
#include "core/transport.h"

#include "cloud.h"
#include "failure.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ros2_test {
namespace {

struct Compressed : Description {
  Buffer compressed_data;
  std::string format;
};

Compressed compressWith(const Cloud &cloud, gpcl_ros::Values values) {
  for (const gpcl_ros::Parameter &parameter : gpcl_ros::encoderParameters())
    gpcl_ros::checkValue(parameter,
                         values.emplace(parameter.name, parameter.initial).first->second);
  return gpcl_ros::compress<Compressed>(cloud, {values, ""});
}

Compressed compress(const Cloud &cloud) {
  return compressWith(cloud, {{"step", 0.002}, {"keep_order", false}});
}

Cloud decompress(const Compressed &compressed, std::int64_t max_points = 1000) {
  return gpcl_ros::decompress<Cloud>(compressed, {{{"max_points", max_points}}, ""});
}

// Unless the order is kept, the codec reorders the points. So each gets its index as its intensity.
Cloud numberedCloud() {
  Cloud cloud = inRows(withHoles(randomCloud(700)), 7);
  for (std::size_t i = 0; i < cloud.size(); ++i)
    cloud.set(i, 3, static_cast<float>(i));
  return cloud;
}

void expectTheFinitePointsOf(const Cloud &sent, const Cloud &received) {
  ASSERT_EQ(std::tuple(received.width, received.height, received.is_dense),
            std::tuple(600u, 1u, true));
  EXPECT_EQ(received.data.size(), received.row_step);
  std::vector<bool> seen(sent.size());
  for (std::size_t i = 0; i < received.size(); ++i) {
    const Point point = received.point(i);
    const auto index = static_cast<std::size_t>(point[3]);
    seen.at(index) = true;
    for (std::size_t axis = 0; axis < 3; ++axis)
      ASSERT_NEAR(point[axis], sent.point(index)[axis], 0.001 + 0x1p-23);
  }
  EXPECT_EQ(std::count(seen.begin(), seen.end(), true), 600);
}

TEST(Transport, KeepsTheOrderTheRowsAndTheInvalidPointsByDefault) {
  const Cloud sent = numberedCloud();
  const Compressed compressed = compressWith(sent, {});
  const Cloud received = decompress(compressed);
  for (const Description &each : {Description(compressed), Description(received)})
    ASSERT_EQ(std::tuple(each.width, each.height, each.row_step, each.is_dense),
              std::tuple(100u, 7u, 3200u, false));
  for (std::size_t i = 0; i < sent.size(); ++i) {
    const Point given = sent.point(i), got = received.point(i);
    for (std::size_t field = 0; field < given.size(); ++field)
      ASSERT_TRUE(std::isnan(given[field]) ? std::isnan(got[field])
                                           : std::abs(got[field] - given[field]) < 0.000501);
  }
  EXPECT_TRUE(decompress(compressWith(randomCloud(9), {})).is_dense);
}

TEST(Transport, SendsTheSameBytesAtAStepOfZero) {
  const Cloud sent = numberedCloud();
  EXPECT_TRUE(decompress(compressWith(sent, {{"step", 0.0}})).data.bytes == sent.data.bytes);
}

TEST(Transport, TakesTheEffortByName) {
  const Cloud sent = numberedCloud();
  const auto with = [&](const std::string &effort) {
    return compressWith(sent, {{"keep_order", false}, {"effort", effort}});
  };
  expectTheFinitePointsOf(sent, decompress(with("best")));
  EXPECT_TRUE(failsWith("it must be fast or best", [&] { with("most"); }));
}

TEST(Transport, DeliversEachFinitePointWithinHalfAStepInTheSendersLayout) {
  const Cloud sent = numberedCloud();
  const Compressed compressed = compress(sent);
  EXPECT_LT(compressed.compressed_data.size(), sent.data.size() / 3);
  const Cloud received = decompress(compressed);
  expectTheFinitePointsOf(sent, received);
  EXPECT_EQ(std::tuple(received.header.frame_id, received.header.stamp), std::tuple("lidar", 1u));
  EXPECT_EQ(std::tuple(received.point_step, received.fields.at(3).offset), std::tuple(32u, 16u));
}

TEST(Transport, LeavesThePointsPackedIfTheSendersLayoutIsNonsense) {
  const Cloud sent = numberedCloud();
  std::vector<Compressed> messages(3, compress(sent));
  messages[0].point_step = 19;
  messages[1].fields[3].offset = 0xFFFFFFFE;
  messages[2].fields.clear();
  for (const Compressed &compressed : messages) {
    const Cloud received = decompress(compressed);
    EXPECT_EQ(received.point_step, 16u);
    expectTheFinitePointsOf(sent, received);
  }
}

TEST(Transport, ThinsTheCloudIfAsked) {
  // The coordinates run from -2 to 2, so each axis has two cells.
  EXPECT_EQ(decompress(compressWith(randomCloud(700), {{"leaf_size", 3.0}})).size(), 8u);
}

TEST(Transport, DeliversAnEmptyCloud) {
  EXPECT_EQ(decompress(compress(Cloud{})).size(), 0u);
  EXPECT_EQ(decompress(compressWith(Cloud{}, {})).size(), 0u);
  EXPECT_EQ(decompress(compress(randomCloud(0))).point_step, 32u);
}

TEST(Transport, RefusesMorePointsThanTheCapWhateverTheMessageClaims) {
  Compressed compressed = compress(numberedCloud());
  EXPECT_EQ(decompress(compressed, 600).size(), 600u);
  EXPECT_TRUE(failsWith("600 points, and max_points is 599", [&] { decompress(compressed, 599); }));
  compressed.width = 1;
  EXPECT_TRUE(failsWith("600 points, and max_points is 599", [&] { decompress(compressed, 599); }));
}

TEST(Transport, CountsAWidePointAsSeveralAgainstTheCap) {
  Cloud wide = randomCloud(800);
  wide.width = 100;
  wide.point_step *= 8;
  wide.fields.push_back({"descriptor", 32, GPCL_UINT8, 224});
  Compressed compressed = compress(wide);
  EXPECT_EQ(decompress(compressed, 400).point_step, 256u);
  EXPECT_TRUE(failsWith("of 256 bytes, which count as 400", [&] { decompress(compressed, 399); }));
  compressed.point_step = 16;
  EXPECT_TRUE(failsWith("of 240 bytes, which count as 400", [&] { decompress(compressed, 399); }));
  compressed.point_step = 0xFFFFFFFF;
  EXPECT_TRUE(failsWith("of 4294967295 bytes", [&] { decompress(compressed, 4000000); }));
}

TEST(Transport, NamesTheFaultOfABadMessage) {
  Cloud cut = numberedCloud(), on_gpu = numberedCloud();
  cut.data.resize(100);
  on_gpu.data.is_on_gpu = true;
  EXPECT_TRUE(failsWith("but holds 100", [&] { compress(cut); }));
  EXPECT_TRUE(failsWith("on a GPU", [&] { compress(on_gpu); }));

  std::vector<Compressed> messages(3, compress(numberedCloud()));
  messages[0].format = "draco";
  messages[1].compressed_data.bytes.at(1000) ^= 1;
  messages[2].compressed_data.is_on_gpu = true;
  EXPECT_TRUE(failsWith("\"draco\", not gpcl", [&] { decompress(messages[0]); }));
  EXPECT_TRUE(failsWith("damaged", [&] { decompress(messages[1]); }));
  EXPECT_TRUE(failsWith("on a GPU", [&] { decompress(messages[2]); }));
}

} // namespace
} // namespace ros2_test
