// Frames that keep the order of their points.
#include "sensors.h"
#include "support.h"

#include <filesystem>

namespace codec_test {
namespace {

double geometry_bits(const Frame &frame) {
  return 8.0 * static_cast<double>(frame.report.geometry_bytes) /
         static_cast<double>(frame.report.points);
}

TEST_P(Codec, KeepsTheOrderAndTheInvalidPointsOfEveryLayout) {
  for (const Layout &layout : every_layout())
    for (const double step : {0.0, 0.01})
      check_in_order(scan(layout, 600), in_order(step, 3));
}

TEST_P(Codec, KeepsTheOrderAtEveryBoundary) {
  for (const size_t count : {0, 1, 2, 255, 256, 257, 513, 2049, 4097})
    check_in_order(scan(velodyne22(), count), in_order(0.001));
  EXPECT_EQ(check_in_order(scan(xyz12(), 0), in_order(1, 7)).header().height, 7u);
  check_in_order(scan(xyzi16(), 300), in_order(0.001, 300));
}

TEST_P(Codec, KeepsTheOrderOfIndicesAndOfPaddedRows) {
  Cloud picked = scan(velodyne22(), 500);
  check_in_order(picked.in_padded_rows(100, 6), in_order(0.01, 5));
  picked.indices = Random(1).permutation(500);
  picked.indices->resize(300, 7);
  check_in_order(picked, in_order(0.01));
}

TEST_P(Codec, KeepsEachTypeInOrderWithinHalfItsStep) {
  for (const double step : {1.0, 7.0, 1e18}) {
    std::vector<gpcl_field_choice> choices;
    for (const char *name : kTypeFields)
      choices.push_back({name, step});
    check_in_order(scan(every_type(), 300), in_order(0.01, 1, choices));
  }
  check_in_order(scan(with_value(GPCL_FLOAT32, 33), 200), in_order(0.01, 1, {{"value", 1e-9}}));
  check_in_order(depth_image(40, 10), in_order(0.01, 10, {{"rgb", 10}, {"stripe", 3}}));
}

TEST_P(Codec, FindsTheBeamsByPeriodFieldOrElevation) {
  const Position mount = {1.5, -0.25, 2};
  for (const Lidar &lidar :
       {Lidar{xyz12(), 16, 1600, NoReturn::kZeros}, Lidar{xyzi32(), 32, 400, NoReturn::kNan},
        Lidar{velodyne22(), 16, 400, NoReturn::kLeftOut},
        Lidar{xyz12(), 16, 400, NoReturn::kLeftOut, mount},
        Lidar{doubles32(), 16, 400, NoReturn::kNan, kUtm},
        Lidar{mixed24(), 16, 400, NoReturn::kNan}}) {
    gpcl_encode_options options = in_order(0.001);
    std::copy(lidar.sensor.begin(), lidar.sensor.end(), options.viewpoint);
    const Frame frame = check_in_order(spin(lidar), options);
    EXPECT_EQ(frame.beams(), lidar.beams) << lidar.layout.name;
    EXPECT_EQ(frame.sensor(), kLidar) << lidar.layout.name;
    // Taken as they come, the points would differ by metres: 12 bits on each axis.
    EXPECT_LT(geometry_bits(frame), 18) << lidar.layout.name;
  }
}

TEST_P(Codec, PredictsRingsTimesAndHundredthsInOrder) {
  const Cloud cloud = spin({velodyne22(), 16, 400, NoReturn::kNan});
  const gpcl_frame_header header = check_in_order(cloud, in_order(0.001)).header();
  EXPECT_LT(header.field_bytes[3], cloud.count * 5 / 8) << "intensity has three bits of noise";
  EXPECT_LT(header.field_bytes[4], cloud.count / 16) << "ring";
  EXPECT_LT(header.field_bytes[5], cloud.count / 16) << "time";
}

TEST_P(Codec, PredictsADepthImageByItsRaysAndColumns) {
  const Cloud image = depth_image(64, 48);
  const Frame frame = check_in_order(image, in_order(0.001, 48));
  EXPECT_EQ(frame.sensor(), kCamera);
  EXPECT_LT(geometry_bits(frame), 13) << "the depth has seven bits of noise";
  EXPECT_LT(frame.header().field_bytes[4], image.count / 4);
}

TEST_P(Codec, KeepsOddPointsAndValuesAmongRays) {
  Cloud cloud = spin({velodyne22(), 16, 400, NoReturn::kNan});
  const Position odd[] = {{1e30, 0, 0},
                          {1e30, 0, 0},
                          {2097.151, -2097.152, 2097.151},
                          {-2097.152, 2097.151, -2097.152},
                          {2097.152, 0, 0},
                          {kInfinity, 1, 2},
                          {-kNan, -kNan, -kNan},
                          {-kNan, -kNan, -kNan},
                          {0, 0, 9},
                          {-0.0, 1e-42, 0},
                          {0.0625, -0.1875, 0.3125} /* ties */};
  for (size_t i = 0; i < std::size(odd); ++i) {
    cloud.set_position(16 * i, odd[i]);
    cloud.set(16 * i, "intensity", odd[i][0]);
  }
  EXPECT_EQ(check_in_order(cloud, in_order(0.001)).sensor(), kLidar);
  EXPECT_EQ(check_in_order(cloud, in_order(1e-9)).sensor(), kNoSensor);
  check_in_order(cloud, in_order(0));
}

TEST_P(Codec, KeepsRandomBytesInOrder) {
  Random random(18);
  for (int round = 0; round < 12; ++round) {
    const size_t height = 1 + random.below(4);
    Cloud cloud(round % 2 ? every_type() : mixed24(), height * random.below(200));
    for (uint8_t &byte : cloud.bytes)
      byte = static_cast<uint8_t>(round % 3 ? random.bits() : random.below(2) * 0xFF);
    check_in_order(cloud, in_order(round % 4 ? std::pow(10, round - 8) : 0, height));
  }
}

TEST_P(Codec, DecodesAnOrderedFrameIntoTheCallersType) {
  for (const Layout &layout : {velodyne22(), doubles32()}) {
    for (const double step : {0.0, 0.001}) {
      Cloud cloud = spin({layout, 16, 100, NoReturn::kNan});
      cloud.set_position(0, {1e-42, -0.0, -kInfinity});
      const Frame frame = encode(context(), cloud.view(), in_order(step));
      const Cloud packed = decode(context(), frame.bytes);
      Cloud typed(mixed24(), cloud.count), expected = typed;
      const Bytes blank(typed.layout.stride, 0xAB);
      const gpcl_point_type type = {blank.size(), typed.layout.fields.data(), 3, blank.data()};
      gpcl_array points = make_array(typed.bytes.data(), typed.count);
      ASSERT_EQ(gpcl_decode(context(), frame.bytes.data(), frame.bytes.size(), &type, &points),
                GPCL_OK);
      std::fill(expected.bytes.begin(), expected.bytes.end(), 0xAB);
      for (size_t i = 0; i < cloud.count; ++i)
        expected.set_position(i, packed.position(i));
      EXPECT_TRUE(typed.bytes == expected.bytes) << layout.name << " at " << step;
    }
  }
}

TEST_P(Codec, KeepsTheOrderOfALargeScan) {
  const Cloud cloud = spin({velodyne22(), 64, 1024, NoReturn::kLeftOut});
  EXPECT_EQ(check_in_order(cloud, in_order(0.001)).beams(), 64u);
}

TEST(CodecOrder, IsTheSameAtEitherEffort) {
  const Cloud cloud = scan(xyzi16(), 300);
  gpcl_encode_options best = in_order(0.01);
  best.effort = GPCL_EFFORT_BEST;
  EXPECT_TRUE(encode(one_cpu_thread(), cloud.view(), best).bytes ==
              encode(one_cpu_thread(), cloud.view(), in_order(0.01)).bytes);
}

TEST(CodecOrder, RefusesWhatWouldDropPointsOrBreakRows) {
  const Cloud cloud = scan(xyzi16(), 10);
  const gpcl_cloud view = cloud.view();
  std::pair<gpcl_encode_options, const char *> cases[] = {{in_order(1), "order cannot be kept"},
                                                          {in_order(1), "order cannot be kept"},
                                                          {in_order(1, 3), "do not make 3 rows"},
                                                          {in_order(-1), "the step is -1"}};
  cases[0].first.leaf = 1;
  cases[1].first.merge = true;
  for (const auto &[options, words] : cases) {
    gpcl_array frame{};
    EXPECT_EQ(gpcl_encode(one_cpu_thread(), &view, &options, &frame, nullptr), GPCL_ERROR_ARGUMENT);
    EXPECT_NE(std::strstr(gpcl_last_error(one_cpu_thread()), words), nullptr) << words;
  }
}

TEST(CodecSize, InOrderIsBelowThatOfTheTreeOnRealScans) {
  const char *folder = std::getenv("GPCL_REAL_DATA");
  if (!folder || !std::filesystem::exists(folder))
    GTEST_SKIP() << "GPCL_REAL_DATA has no scans";
  const std::pair<const char *, size_t> scans[] = {{"ouster_organized.pcd", 64},
                                                   {"vlp16_driver_fields.pcd", 1},
                                                   {"kitti_hdl64_seq_0.bin", 1},
                                                   {"vls128_dense_xyz.pcd", 1},
                                                   {"rgbd_office_organized.pcd", 480},
                                                   {"rgbd_labelled.pcd", 1},
                                                   {"lidar_scan.ply", 1}};
  for (const auto &[name, height] : scans) {
    const Cloud cloud = read_cloud(std::string(folder) + "/" + name);
    const Frame frame = encode(one_cpu_thread(), cloud.view(), in_order(0.001, height));
    expect_faithful_in_order(cloud, decode(one_cpu_thread(), frame.bytes), in_order(0.001));
    EXPECT_LT(frame.bytes.size(),
              encode(one_cpu_thread(), cloud.view(), at_step(0.001)).bytes.size())
        << name;
  }
}

} // namespace
} // namespace codec_test
