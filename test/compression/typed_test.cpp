// PCL's clouds through the codec. Order is not kept, so each point carries its number in a field.
#include <gpcl/compression/point_cloud_compression.h>

#include "adapter/on_backend.h"

#include <pcl/conversions.h>
#include <pcl/register_point_struct.h>

#include <cmath>
#include <random>
#include <sstream>

struct SurveyPoint {
  double x, y, z;
  std::uint16_t ring;
  float echoes[2];
  std::uint32_t id;
};

// clang-format off
POINT_CLOUD_REGISTER_POINT_STRUCT(SurveyPoint, // NOLINT
  (double, x, x)(double, y, y)(double, z, z)
  (std::uint16_t, ring, ring)(float[2], echoes, echoes)(std::uint32_t, id, id))
// clang-format on

namespace {

using Frame = std::vector<std::uint8_t>;
using Scan = pcl::PointCloud<pcl::PointXYZI>;
using Survey = pcl::PointCloud<SurveyPoint>;
using Typed = adapter_test::OnBackend;
GPCL_ON_EVERY_BACKEND(Typed);

// Half an ulp of a float below 32.
constexpr double kRounding = 1.0 / (1 << 20);

// The intensity is the point's number.
Scan::Ptr randomScan(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> coordinate(-30, 30);
  Scan::Ptr scan(new Scan);
  scan->resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    pcl::PointXYZI &point = (*scan)[i];
    std::generate_n(point.data, 3, [&] { return coordinate(random); });
    point.intensity = static_cast<float>(i);
  }
  return scan;
}

template <typename A, typename B>
double axisError(const A &a, const B &b) {
  return std::max(
      {std::abs(double{a.x} - b.x), std::abs(double{a.y} - b.y), std::abs(double{a.z} - b.z)});
}

void expectSameScan(const Scan &original, const Scan &decoded, double step) {
  ASSERT_EQ(decoded.size(), original.size());
  std::vector<int> seen(original.size());
  for (const pcl::PointXYZI &point : decoded) {
    const auto number = static_cast<std::size_t>(point.intensity);
    ASSERT_LE(axisError(point, original.at(number)), step / 2 + kRounding);
    ASSERT_EQ(point.data[3], 1);
    ASSERT_EQ(++seen[number], 1);
  }
}

TEST_P(Typed, KeepsAnOrganisedCloudIfAsked) {
  const Scan::Ptr scan = randomScan(600);
  scan->width = 30;
  scan->height = 20;
  (*scan)[77].y = NAN; // is_dense still says true
  gpcl::PointCloudCompression<pcl::PointXYZI> codec(0.01);
  codec.setBackend(GetParam());
  std::stringstream stream;
  Scan::Ptr decoded;
  ASSERT_TRUE(codec.encodePointCloud(scan, stream, gpcl::kKeepOrder));
  ASSERT_TRUE(codec.decodePointCloud(stream, decoded));
  ASSERT_TRUE(decoded->width == 30 && decoded->height == 20 && !decoded->is_dense);
  EXPECT_TRUE(std::isnan(decoded->at(17, 2).y));
  for (std::size_t i = 0; i < scan->size(); ++i) {
    ASSERT_EQ((*decoded)[i].intensity, i);
    ASSERT_NEAR((*decoded)[i].x, (*scan)[i].x, 0.005 + kRounding);
  }
}

TEST_P(Typed, KeepsPointsAndPoseAndLeavesTheHeader) {
  const Scan::Ptr scan = randomScan(3000);
  scan->sensor_origin_ = {1, 2, 3, 0};
  scan->sensor_orientation_ = {0.1F, 0.7F, -0.5F, 0.5F};
  Scan holed = *scan;
  holed.points.resize(3002);
  holed[3000].x = NAN;
  holed[3001].z = INFINITY;
  holed.height = 2;
  holed.width = 1501;
  holed.is_dense = false;
  holed.header.frame_id = "lidar";

  gpcl::Codec codec(0.01);
  codec.setBackend(GetParam());
  Frame frame;
  ASSERT_TRUE(codec.encode(holed, frame)) << codec.getLastError();
  EXPECT_EQ(codec.getLastFrame().non_finite, 2U);
  ASSERT_TRUE(codec.decode(frame, holed)) << codec.getLastError();
  EXPECT_EQ(codec.getLastBackend(), GetParam());
  expectSameScan(*scan, holed, 0.01);
  EXPECT_TRUE(holed.is_dense && holed.height == 1 && holed.width == 3000);
  EXPECT_EQ(holed.header.frame_id, "lidar");

  Scan fresh;
  ASSERT_TRUE(codec.decode(frame, fresh));
  EXPECT_TRUE(fresh.sensor_origin_ == scan->sensor_origin_);
  EXPECT_TRUE(fresh.sensor_orientation_.coeffs() == scan->sensor_orientation_.coeffs());
}

TEST_P(Typed, AUsersTypeKeepsUtmDoublesAndExactFields) {
  Survey survey, decoded;
  const Scan::Ptr scan = randomScan(500);
  for (const pcl::PointXYZI &point : *scan) {
    const auto id = static_cast<std::uint32_t>(survey.size());
    survey.push_back({512345.678 + point.x,
                      5412345.678 + point.y,
                      point.z,
                      static_cast<std::uint16_t>(id % 64),
                      {point.x, point.y},
                      id});
  }
  gpcl::Codec codec(1e-4);
  codec.setBackend(GetParam());
  Frame frame;
  ASSERT_TRUE(codec.encode(survey, frame) && codec.decode(frame, decoded)) << codec.getLastError();
  ASSERT_EQ(decoded.size(), survey.size());
  for (const SurveyPoint &point : decoded) {
    const SurveyPoint &original = survey.at(point.id);
    ASSERT_LE(axisError(point, original), 0.5e-4 + 1e-9);
    ASSERT_EQ(point.ring, original.ring);
    ASSERT_TRUE(std::equal(point.echoes, point.echoes + 2, original.echoes));
  }
}

TEST(TypedFrames, OtherTypesAndBlobsTakeTheFieldsThatTheyShare) {
  pcl::PointCloud<pcl::PointXYZRGBNormal> cloud, back;
  cloud.resize(1);
  cloud[0].x = 2;
  cloud[0].rgba = 0xFF8040C0; // a NaN, in the float that PCL registers
  cloud[0].normal_y = 0.6F;
  cloud[0].normal_z = 0.8F;
  gpcl::Codec codec(0.5);
  Frame frame;
  pcl::PCLPointCloud2 blob;
  Scan scan;
  ASSERT_TRUE(codec.encode(cloud, frame) && codec.decode(frame, blob) && codec.decode(frame, scan));
  EXPECT_TRUE(scan.at(0).x == 2 && scan.at(0).intensity == 0);
  EXPECT_EQ(blob.point_step, 8 * sizeof(float));
  pcl::fromPCLPointCloud2(blob, back);
  EXPECT_TRUE(back.at(0).normal_y == 0.6F && back.at(0).normal_z == 0.8F);

  pcl::PointCloud<pcl::PointXYZRGBA> colored;
  ASSERT_TRUE(codec.encode(blob, frame) && codec.decode(frame, colored));
  EXPECT_EQ(colored.at(0).rgba, 0xFF8040C0);

  blob.fields.back().name = "intensity";
  blob.fields.back().datatype = GPCL_UINT16;
  ASSERT_TRUE(codec.encode(blob, frame));
  EXPECT_FALSE(codec.decode(frame, scan));
  EXPECT_NE(codec.getLastError().find("uint16"), std::string::npos);
  EXPECT_EQ(scan.size(), 1U);
}

TEST(TypedFrames, ALeafAveragesAUsersFields) {
  Survey survey;
  survey.push_back({0.2, 0.2, 0.2, 10, {1, 2}, 0});
  survey.push_back({0.4, 0.4, 0.4, 20, {3, 6}, 0});
  gpcl::Codec codec;
  codec.setLeafSize(1);
  Frame frame;
  ASSERT_TRUE(codec.encode(survey, frame) && codec.decode(frame, survey)) << codec.getLastError();
  ASSERT_EQ(survey.size(), 1U);
  EXPECT_NEAR(survey[0].x, 0.3, 0.05);
  EXPECT_TRUE(survey[0].ring == 15 && survey[0].echoes[1] == 4);
}

TEST(PointCloudCompression, TheManualsExampleGivesBackEachScan) {
  const Scan::ConstPtr scans[] = {randomScan(200), randomScan(0), randomScan(50)};
  std::size_t shown = 0;
  const auto show = [&](const Scan &decoded) { expectSameScan(*scans[shown++], decoded, 0.01); };
#include "compression-tools_1.inc"
  EXPECT_EQ(shown, 3U);
  EXPECT_EQ(codec.getLastError(), "");
}

TEST(PointCloudCompression, FailsWithAMessageAndAnEmptyCloud) {
  gpcl::PointCloudCompression<pcl::PointXYZI> codec(0.01);
  std::stringstream stream("<PCL-OCT-COMPRESSED>");
  Scan::Ptr cloud = randomScan(5);
  testing::internal::CaptureStderr();
  EXPECT_FALSE(codec.encodePointCloud(nullptr, stream));
  EXPECT_FALSE(codec.decodePointCloud(stream, cloud));
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_NE(printed.find("encodePointCloud] the cloud is null"), std::string::npos);
  EXPECT_NE(printed.find("decodePointCloud] these bytes are no .gpc frame"), std::string::npos);
  EXPECT_TRUE(cloud->empty());
}

} // namespace
