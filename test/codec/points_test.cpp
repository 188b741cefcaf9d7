// The points that a frame gives back, and how exactly.
#include "support.h"

#include <cfloat>
#include <cmath>
#include <map>
#include <set>

namespace codec_test {
namespace {

// A lidar at `sensor` whose beams keep their slopes, but for `wobble`.
Cloud lidar_scan(size_t count, int beams, double wobble, const Position &sensor = {}) {
  Random random(3);
  std::vector<Position> positions;
  for (size_t i = 0; i < count; ++i) {
    const double turn = 6.28 * static_cast<double>(i) / static_cast<double>(count);
    const double range = 8 + 3 * std::sin(3 * turn) + random.uniform(0, 0.05);
    const double slope = -0.4 + 0.6 * static_cast<int>(i % beams) / beams + wobble * turn;
    positions.push_back({sensor[0] + range * std::cos(turn), sensor[1] + range * std::sin(turn),
                         sensor[2] + range * slope});
  }
  return cloud_at(positions, doubles32());
}

Indices first_of_each_position(const Cloud &decoded) {
  std::map<Position, int32_t> first;
  for (size_t i = 0; i < decoded.count; ++i) {
    const auto id = static_cast<int32_t>(decoded.get(i, "id"));
    int32_t &least = first.emplace(decoded.position(i), id).first->second;
    least = std::min(least, id);
  }
  Indices ids;
  ids.reserve(first.size());
  for (const auto &each : first)
    ids.push_back(each.second);
  std::sort(ids.begin(), ids.end());
  return ids;
}

Cloud wide_cloud() {
  Random random(5);
  std::vector<Position> positions(900);
  const double fold = 0.001 * (1 << 21);
  for (Position &position : positions)
    position = {fold * static_cast<double>(random.below(3)) + random.uniform(0, 0.004),
                -1e4 * fold * static_cast<double>(random.below(2)),
                fold * static_cast<double>(random.below(2)) + random.uniform(0, 0.004)};
  return cloud_at(positions, doubles32());
}

TEST_P(Codec, KeepsEveryFinitePointAndEveryBitOfItsFields) {
  for (const Layout &layout : every_layout())
    check_all_kept(scan(layout, 400), at_step(0.01));
}

TEST_P(Codec, KeepsPointsAtEveryCountAroundABlock) {
  for (const size_t count : {0, 1, 2, 3, 127, 128, 129, 257})
    check_all_kept(finite_scan(xyz12(), count), at_step(0.01));
}

TEST_P(Codec, StaysWithinHalfOfAnyStep) {
  for (const double step : {GPCL_MIN_STEP, 1e-9, 1e-6, 1.0 / 3, 0.25, 100.0, GPCL_MAX_STEP}) {
    SCOPED_TRACE(step);
    check_all_kept(scan(xyz12(), 200), at_step(step));
    check_all_kept(scan(doubles32(), 200), at_step(step));
  }
  check_all_kept(points_on_faces(0.05, 500), at_step(0.1));
}

TEST_P(Codec, KeepsDuplicates) {
  check_all_kept(cloud_at(std::vector<Position>(300, {1, 2, 3})), at_step(0.01));
  check_all_kept(finite_scan(xyzi16(), 1000), at_step(2));
}

TEST_P(Codec, GivesAnEmptyFrameForACloudWithNoFinitePoint) {
  gpcl_encode_options options = at_step(0.01);
  for (const double leaf : {0.0, 0.1}) {
    options.leaf = leaf;
    EXPECT_EQ(check_all_kept(cloud_at({{kNan, 0, 0}, {0, kInfinity, 0}}), options).report.points,
              0u);
    EXPECT_EQ(check_all_kept(cloud_at({}), options).report.points, 0u);
  }
}

TEST_P(Codec, KeepsMicrometresInUtmDoubles) {
  check_all_kept(scan(doubles32(), 500, kUtm), at_step(1e-6));
  check_all_kept(scan(mixed24(), 500, kUtm), at_step(0.001));
}

TEST_P(Codec, SpendsNoBitsBelowThePrecisionOfUtmFloats) {
  const Cloud cloud = finite_scan(xyz12(), 500, {683412, 5336107, 70000});
  EXPECT_EQ(check_all_kept(cloud, at_step(1e-6)).report.points, 500u);
  EXPECT_LT(encode(context(), cloud.view(), at_step(1e-6)).bytes.size(), 500 * 4u);
}

TEST_P(Codec, KeepsACloudWiderThanAMortonCode) {
  check_all_kept(wide_cloud(), at_step(0.001));
}

TEST_P(Codec, KeepsTheLargestAndSmallestNumbersBesideAScan) {
  for (const Layout &layout : {xyz12(), doubles32()}) {
    Cloud cloud = scan(layout, 300);
    const double largest = layout.stride == 12 ? FLT_MAX : DBL_MAX;
    cloud.set_position(1, {1e30, -1e30, 1e-40});
    cloud.set_position(2, {-largest, largest, -0.0});
    cloud.set_position(3, {0.01 * 0x1p52, -0.01 * 0x1p52, 0.01 * (0x1p52 - 1)});
    check_all_kept(cloud, at_step(0.01));
  }
}

TEST_P(Codec, StaysUnderTheBoundOnNoise) {
  Random random(7);
  Cloud cloud(every_type(), 600);
  for (uint8_t &byte : cloud.bytes)
    byte = static_cast<uint8_t>(random.bits());
  check_all_kept(cloud, at_step(1e-9));
  // Pairs that differ only at the last split make the deepest trees, and so the most tokens.
  std::vector<Position> pairs;
  for (int i = 0; i < 256; ++i) {
    const auto cell = [&] { return static_cast<double>(2 * random.below(1 << 20)); };
    pairs.push_back({cell(), cell(), cell()});
    pairs.push_back({pairs.back()[0] + i % 2, pairs.back()[1], pairs.back()[2]});
  }
  check_all_kept(cloud_at(pairs, xyz12()), at_step(1));
}

TEST_P(Codec, FindsTheRingsAndConesOfALidarFromItsViewpoint) {
  gpcl_encode_options options = at_step(0.001);
  const Frame rings = check_all_kept(lidar_scan(2000, 16, 0), options);
  const Frame cones = check_all_kept(lidar_scan(2000, 16, 0.001), options);
  const Frame level = check_all_kept(lidar_scan(2000, 16, 0, kUtm), options);
  std::copy(kUtm.begin(), kUtm.end(), options.viewpoint);
  const Frame moved = check_all_kept(lidar_scan(2000, 16, 0, kUtm), options);
  EXPECT_EQ(rings.height_model(), kRings);
  EXPECT_EQ(cones.height_model(), kCones);
  EXPECT_EQ(level.height_model(), kLevel);
  EXPECT_EQ(moved.height_model(), kRings);
  EXPECT_LT(rings.report.geometry_bytes, cones.report.geometry_bytes);
  EXPECT_LT(moved.report.geometry_bytes, level.report.geometry_bytes);
}

TEST_P(Codec, KeepsPointsThatLieOnNoRing) {
  Cloud cloud = lidar_scan(5000, 16, 0);
  cloud.set_position(11, {0, 0, 0});
  cloud.set_position(12, {0, 0, 900});
  cloud.set_position(13, {0.01, 0, -900});
  EXPECT_EQ(check_all_kept(cloud, at_step(0.001)).height_model(), kRings);
}

TEST_P(Codec, MergesToTheFirstPointOfEachPosition) {
  Cloud stacked = lidar_scan(3000, 8, 0);
  for (size_t i = 0; i < 60; ++i)
    stacked.set_position(50 * i, {0, 0, 0.02 * static_cast<double>(i % 7)});
  const std::pair<Cloud, double> cases[] = {
      {scan(xyzi16(), 1500), 0.5}, {wide_cloud(), 0.001}, {stacked, 0.02}};
  for (const auto &[given, step] : cases) {
    const Cloud cloud = with_ids(given);
    gpcl_encode_options options = at_step(step);
    const Indices expected = first_of_each_position(round_trip(cloud, options));
    options.merge = true;
    Frame frame;
    EXPECT_EQ(expect_faithful(cloud, round_trip(cloud, options, &frame), options), expected);
    EXPECT_GT(frame.report.merged, 0u);
    EXPECT_TRUE(frame.header().merged);
  }
}

TEST_P(Codec, EncodesWhatTheVoxelGridGivesAtATenthOfTheLeaf) {
  const Cloud cloud = scan(normal48(), 1000);
  const gpcl_cloud view = cloud.view();
  for (const gpcl_policy policy :
       {GPCL_POLICY_CENTROID, GPCL_POLICY_FIRST, GPCL_POLICY_NEAREST, GPCL_POLICY_UNIFORM}) {
    const gpcl_voxel_options voxel = {{{0.7, 0.7, 0.7}, {}, {}}, policy, 0, {}, nullptr};
    Cloud voxels(cloud.layout, cloud.count);
    gpcl_array points = make_array(voxels.bytes.data(), voxels.count);
    gpcl_outputs outputs{};
    outputs.points = &points;
    ASSERT_EQ(gpcl_voxel_grid(one_cpu_thread(), &view, &voxel, &outputs), GPCL_OK);
    voxels.count = points.count;

    gpcl_encode_options options{};
    options.leaf = 0.7;
    options.policy = policy;
    Frame frame;
    const Cloud decoded = round_trip(cloud, options, &frame);
    const Cloud expected =
        decode(context(), encode(context(), voxels.view(), at_step(0.7 / 10)).bytes);
    const auto sorted = [](const Cloud &each) {
      std::multiset<Bytes> all;
      for (size_t i = 0; i < each.count; ++i)
        all.emplace(each.point(i), each.point(i) + each.layout.stride);
      return all;
    };
    EXPECT_TRUE(sorted(decoded) == sorted(expected)) << "policy " << policy;
    EXPECT_EQ(frame.report.non_finite, cloud.count - finite_points(cloud).size());
    EXPECT_EQ(frame.header().leaf, 0.7);
  }
}

TEST_P(Codec, LosesNothingMoreTheSecondTime) {
  gpcl_encode_options options = at_step(0.003);
  options.only_listed = true;
  const Cloud once = round_trip(scan(xyzi16(), 500), options);
  const Cloud numbered = with_ids(once);
  EXPECT_EQ(expect_faithful(numbered, round_trip(numbered, at_step(0.003)), at_step(0)).size(),
            once.count);
}

TEST_P(Codec, FollowsIndicesAndPaddedRows) {
  Cloud cloud = with_ids(scan(velodyne22(), 300)).in_padded_rows(20, 5);
  cloud.indices = Indices{299, 7, 7, 0, 150, 37};
  EXPECT_EQ(expect_faithful(cloud, round_trip(cloud, at_step(0.01)), at_step(0.01)),
            finite_points(cloud));
}

TEST_P(Codec, KeepsALargeScan) {
  check_all_kept(read_cloud("data/street.pcd"), at_step(0.005));
}

TEST_P(Codec, KeepsRandomCloudsAtRandomSettings) {
  Random random(11);
  const std::vector<Layout> layouts = every_layout();
  for (int round = 0; round < 25; ++round) {
    const double step = std::pow(10, random.uniform(-7, 1));
    const Position size = {std::pow(10, random.uniform(-3, 4)), std::pow(10, random.uniform(-3, 4)),
                           std::pow(10, random.uniform(-3, 2))};
    const double offset = random.below(2) ? 0 : std::pow(10, random.uniform(0, 8));
    std::vector<Position> positions(random.below(400));
    for (Position &position : positions)
      for (int axis = 0; axis < 3; ++axis)
        position[axis] = (axis - 1) * offset + size[axis] * std::pow(random.uniform(-1, 1), 3);
    SCOPED_TRACE(round);
    check_all_kept(cloud_at(positions, layouts[random.below(layouts.size())]), at_step(step));
  }
}

} // namespace
} // namespace codec_test
