// The best effort: the context tree, the tour, and the choice between them.
#include "support.h"

#include "plain_best.h"
#include "sensors.h"

#include <set>

namespace codec_test {
namespace {

size_t bytes_at(const Cloud &cloud, gpcl_encode_options options, gpcl_effort effort) {
  options.effort = effort;
  return encode(one_cpu_thread(), cloud.view(), options).bytes.size();
}

std::multiset<Position> positions_in(const Cloud &cloud) {
  std::multiset<Position> positions;
  for (size_t i = 0; i < cloud.count; ++i)
    positions.insert(cloud.position(i));
  return positions;
}

// In an order that says nothing about the scan.
Cloud in_no_order(const Cloud &cloud) {
  Indices order(cloud.count);
  for (size_t i = 0; i < cloud.count; ++i)
    order[i] = static_cast<int32_t>(i * 7919 % cloud.count);
  return cloud.gathered(order);
}

TEST_P(Codec, CodesADenseCloudAsAContextTree) {
  for (const size_t count : {1023, 1024, 1025, 6000}) {
    Frame frame;
    const Cloud cloud = ground(xyz12(), count, 0.1);
    const Cloud decoded = round_trip(cloud, at_best(0.1), &frame);
    EXPECT_EQ(frame.header().layout, GPCL_FRAME_BEST_TREE) << count;
    EXPECT_EQ(positions_in(decoded), positions_in(round_trip(cloud, at_step(0.1))));
  }
}

TEST_P(Codec, KeepsTheFieldsOfAContextTreeWithTheirPoints) {
  EXPECT_EQ(check_all_kept(ground(xyzi16(), 8000, 0.1), at_best(0.1)).header().layout,
            GPCL_FRAME_BEST_TREE);
}

TEST_P(Codec, CodesAFullCubeWhoseNodesHaveEveryNeighbour) {
  std::vector<Position> positions(size_t{17} * 17 * 17);
  for (int i = 0; i < 17 * 17 * 17; ++i)
    positions[i] = {i % 17 * 1.0, i / 17 % 17 * 1.0, std::floor(i / 289.0)};
  Frame frame;
  const Cloud cloud = cloud_at(positions);
  EXPECT_EQ(positions_in(round_trip(cloud, at_best(1), &frame)), positions_in(cloud));
  EXPECT_EQ(frame.header().layout, GPCL_FRAME_BEST_TREE);
}

TEST_P(Codec, CodesAHeapOfDuplicatesInFewerLeavesThanLanes) {
  Cloud cloud = ground(xyz12(), 70000, 0.1);
  for (size_t i = 0; i < cloud.count; ++i)
    cloud.set_position(i, {i < 69000 ? 0 : static_cast<double>(i % 3), 0, 0});
  Frame frame;
  EXPECT_EQ(positions_in(round_trip(cloud, at_best(1), &frame)), positions_in(cloud));
  EXPECT_EQ(frame.header().layout, GPCL_FRAME_BEST_TREE);
  EXPECT_EQ(round_trip(cloud_at(std::vector<Position>(9000, {1, 2, 3})), at_best(1), &frame).count,
            9000u);
  EXPECT_EQ(frame.header().layout, GPCL_FRAME_BEST_TREE);
}

TEST_P(Codec, SpendsNothingOnAStepFinerThanTheSurveysOwn) {
  Cloud cloud = ground(doubles32(), 3000, 0.02, kUtm);
  for (size_t i = 0; i < cloud.count; ++i) {
    Position position = cloud.position(i);
    for (double &coordinate : position)
      coordinate = std::round(coordinate * 100) * 0.01;
    cloud.set_position(i, position);
  }
  gpcl_encode_options fine = at_best(0.0007), own = at_best(0.01);
  fine.only_listed = own.only_listed = true;
  Frame frame;
  EXPECT_EQ(positions_in(round_trip(cloud, fine, &frame)), positions_in(cloud));
  EXPECT_EQ(frame.bytes.size(), bytes_at(cloud, own, GPCL_EFFORT_BEST));
  // One point off that grid, which no sample is likely to hold, rules it out.
  cloud.set_position(1234, {kUtm[0] + 0.004, kUtm[1] + 0.004, kUtm[2] + 0.004});
  check_all_kept(cloud, at_best(0.0007));
}

TEST_P(Codec, FindsTheRingsOfAShuffledScan) {
  const Cloud scan = spin({xyz12(), 8, 500, NoReturn::kNan, {3, -2, 1}});
  gpcl_encode_options options = at_best(0.001), ordered = in_order(0.001);
  for (int axis = 0; axis < 3; ++axis)
    options.viewpoint[axis] = ordered.viewpoint[axis] = Position{3, -2, 1}[axis];
  Frame frame;
  const Cloud decoded = round_trip(in_no_order(scan), options, &frame);
  EXPECT_EQ(frame.header().layout, GPCL_FRAME_TOUR);
  EXPECT_EQ(frame.report.non_finite, scan.count - finite_points(scan).size());
  EXPECT_LT(frame.bytes.size(), 1.1 * bytes_at(scan, ordered, GPCL_EFFORT_FAST));
  options.effort = GPCL_EFFORT_FAST;
  EXPECT_EQ(positions_in(decoded), positions_in(round_trip(scan, options)));
}

TEST_P(Codec, KeepsTheFieldsOfATourWithTheirPoints) {
  EXPECT_EQ(check_all_kept(spin({velodyne22(), 8, 300, NoReturn::kZeros}), at_best(0.002))
                .header()
                .layout,
            GPCL_FRAME_TOUR);
}

TEST_P(Codec, MergesAndThinsAtTheBestEffortAsAtTheFast) {
  const Cloud scan = spin({xyz12(), 8, 400, NoReturn::kZeros}), field = ground(xyz12(), 3000, 0.05);
  for (const Cloud *cloud : {&scan, &field}) {
    for (const double leaf : {0.0, 0.05}) {
      gpcl_encode_options options = at_best(cloud == &scan ? 0.002 : 0.05, true);
      options.leaf = leaf;
      options.policy = cloud == &scan ? GPCL_POLICY_FIRST : GPCL_POLICY_CENTROID;
      Frame best, fast;
      const Cloud decoded = round_trip(*cloud, options, &best);
      options.effort = GPCL_EFFORT_FAST;
      EXPECT_EQ(positions_in(decoded), positions_in(round_trip(*cloud, options, &fast)));
      EXPECT_EQ(best.header().version, 2u);
      EXPECT_EQ(best.report.merged, fast.report.merged);
    }
  }
}

TEST_P(Codec, TakesIndicesAtTheBestEffort) {
  for (Cloud cloud : {spin({xyz12(), 8, 300, NoReturn::kNan}), ground(xyz12(), 2400, 0.002)}) {
    cloud.indices = Random(1).permutation(cloud.count);
    cloud.indices->resize(2300);
    cloud.indices->resize(2400, 7);
    Frame frame;
    EXPECT_EQ(positions_in(round_trip(cloud, at_best(0.002), &frame)),
              positions_in(round_trip(cloud, at_step(0.002))));
    EXPECT_EQ(frame.header().version, 2u);
  }
}

TEST_P(Codec, IsNoLargerAtTheBestEffortWhateverTheCloud) {
  Random random(18);
  const std::vector<Layout> layouts = every_layout();
  for (const size_t count : {0, 1, 2, 3, 17, 130, 400, 700, 1100}) {
    const Cloud cloud = scan(layouts[random.below(layouts.size())], count);
    for (const double step : {GPCL_MIN_STEP, 1e-4, 0.02, 0.7, GPCL_MAX_STEP})
      EXPECT_LE(check_all_kept(cloud, at_best(step)).bytes.size(),
                bytes_at(with_ids(cloud), at_step(step), GPCL_EFFORT_FAST));
  }
}

TEST(CodecFormat, NoSumOfTheNetworksOverflows) {
  using namespace plain;
  ASSERT_EQ(kWeights.size(), size_t{kNetworks} * kRows * kUnits);
  // A node takes at most one row of each group: for a slot above, a slot beside, share and crowd.
  const auto group_of = [](int row) {
    return row < 162 ? row / 6 : row < 243 ? row / 3 : 81 + row / 259;
  };
  for (int network = 0; network < kNetworks; ++network) {
    int64_t output = 0;
    for (int unit = 0; unit < kUnits; ++unit) {
      std::array<int, 83> largest{};
      for (int row = 0; row < kBothRow; ++row)
        largest[group_of(row)] =
            std::max(largest[group_of(row)], std::abs(row_of(network, row)[unit]));
      int64_t sum = 0;
      for (const int each : largest)
        sum += each;
      EXPECT_LE(sum, INT16_MAX);
      output += sum * std::max(std::abs(row_of(network, kBothRow)[unit]),
                               std::abs(row_of(network, kHighRow)[unit]));
    }
    EXPECT_LE(output, INT32_MAX);
  }
}

TEST(CodecSize, IsNoLargerThanGPccsOnTheKittiScanAtTheBestEffort) {
  const Cloud cloud = kitti_scan();
  if (cloud.count == 0)
    GTEST_SKIP() << "GPCL_REAL_DATA has no scan";
  // TMC13 v23-rc2 at its best setting, duplicates merged.
  for (const auto &[step, gpcc] : {std::pair{0.001, 267018u}, {0.01, 145797u}, {0.05, 58988u}}) {
    gpcl_encode_options options = at_best(step, true);
    options.only_listed = true;
    EXPECT_LE(bytes_at(in_no_order(cloud), options, GPCL_EFFORT_BEST), gpcc);
  }
}

} // namespace
} // namespace codec_test
