#include "calls.h"

#include <cmath>

namespace pointnet_test {
namespace {

// A cloud that takes the linear scan on every back end, and one that takes the hash grid.
constexpr int32_t kScanned = 200, kIndexed = 33000;

class BallQuery : public OnBackend {
protected:
  static Balls check(const Points &points, const Points &centres, double radius, size_t nsample) {
    SCOPED_TRACE(std::to_string(points.count()) + " points, radius " + std::to_string(radius) +
                 ", nsample " + std::to_string(nsample));
    Call call = Call::ball_query(GPCL_MEMORY_HOST, points, centres, radius, nsample);
    Balls balls{result_of(call), call.result(true)};
    const Balls expected = expected_balls(points, centres, radius, nsample);
    EXPECT_TRUE(same(balls.indices, expected.indices));
    EXPECT_TRUE(same(balls.counts, expected.counts));
    return balls;
  }

  // Also in a cloud filled up with distant points, which takes the hash grid.
  static Balls check_both_ways(Floats points, const Floats &centres, double radius,
                               size_t nsample) {
    Balls balls = check(one_cloud(points), one_cloud(centres), radius, nsample);
    points.resize(3 * kIndexed, -1e25f);
    Floats many = centres;
    many.resize(3 * 100, 1e25f);
    check(one_cloud(points), one_cloud(many), radius, nsample);
    return balls;
  }

  Random random{4};
};

TEST_P(BallQuery, GivesTheFirstHitsThenRepeatsTheFirstAndZerosForNone) {
  const Balls balls =
      check_both_ways({9, 9, 9, 0, 0, 0.5, 5, 0, 0, 0.5, 0, 0, 5, 0, 0.25, 5, 0.5, 0, 5, 0, 0},
                      {0, 0, 0, 5, 0, 0, 20, 0, 0, 9, 9, 9}, 1, 3);
  EXPECT_EQ(balls.indices, (Ints{1, 3, 1, 2, 4, 5, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(balls.counts, (Ints{2, 3, 0, 1}));
}

TEST_P(BallQuery, LeavesOutPointsExactlyAtTheRadius) {
  const float inside = std::nextafter(5.0f, 0.0f);
  EXPECT_EQ(
      check_both_ways({5, 0, 0, 3, -4, 0, 0, 0, -inside, 0, inside, 0}, {0, 0, 0}, 5, 4).indices,
      (Ints{2, 3, 2, 2}));
  for (const float step : {0.25f, 0.1f})
    for (const int32_t size : {kScanned, kIndexed})
      check(lattice_points(random, {size}, step, 20), lattice_points(random, {100}, step, 20),
            5 * step, 200);
}

TEST_P(BallQuery, MatchesBruteForceForEveryNsampleAndRadius) {
  for (const int32_t size : {kScanned, 2500, kIndexed}) {
    const Points points = random_rows(random, {size, size}, 1);
    const Points centres = random_rows(random, {37, 37}, 1.2);
    for (const size_t nsample : {1, 31, 32, 33, 64, 300})
      check(points, centres, 0.15, nsample);
    for (const double radius : {1e-18, 0.03, 0.5, 5.0, 1e25, double{INFINITY}})
      check(points, centres, radius, 16);
  }
}

TEST_P(BallQuery, TakesEverySizeAroundAWarpAndATile) {
  for (const int32_t size : {0, 1, 2, 31, 33, 127, 128, 129, 1023, 1024, 1025})
    check(random_rows(random, {size, size}, 1), random_rows(random, {17, 17}, 1), 0.4, 32);
}

TEST_P(BallQuery, TakesEmptyBatches) {
  check(random_rows(random, {}, 1), random_rows(random, {}, 1), 1, 4);
  check(random_rows(random, {5, 5}, 1), random_rows(random, {0, 0}, 1), 1, 4);
}

TEST_P(BallQuery, KeepsTheCloudsOfAStackApart) {
  for (const int32_t size : {kScanned, kIndexed})
    check(random_rows(random, {0, 1, size, 0, 3, 150, 0}, 1, 4),
          random_rows(random, {2, 3, 70, 0, 1, 21, 5}, 1, 7), 0.3, 20);
  check(random_rows(random, Ints(700, 50), 1), random_rows(random, Ints(700, 1), 1), 0.5, 4);
  check(random_rows(random, {900, 900}, 1), random_rows(random, {1, 40}, 1), 0.3, 8);
}

TEST_P(BallQuery, IsNotMisledByNansAndFarStrays) {
  for (const int32_t size : {kScanned, kIndexed}) {
    Points points = random_rows(random, {size}, 1);
    add_strays(random, points, 3);
    const Points centres = one_cloud({points.values.begin(), points.values.begin() + 3 * 150});
    for (const double radius : {0.1, 3e9, double{INFINITY}})
      check(points, centres, radius, 8);
  }
}

TEST_P(BallQuery, FindsEveryHitWhereFloatsAreCoarse) {
  for (const double middle : {5336107.81, -8388608.0, 4294967296.0, -1e15}) {
    const double step = std::abs(middle) / (1 << 23);
    const Points points = random_rows(random, {kIndexed}, 12 * step, 3, middle);
    const Points centres = random_rows(random, {60}, 12 * step, 3, middle);
    for (const double radius : {0.4, 1.01 * step, 2.5 * step})
      check(points, centres, radius, 100);
  }
}

TEST_P(BallQuery, FindsLonePointsAmongManyDuplicates) {
  Points points = random_rows(random, {kIndexed}, 2);
  for (size_t i = 3 * 500; i < points.values.size(); ++i)
    if (i / 3 % 4999 != 0)
      points.values[i] = i / 3 < 20000 ? 0.01f : 0.3f;
  for (const size_t nsample : {32, 70})
    check(points, random_rows(random, {200}, 0.8), 0.4, nsample);
}

TEST_P(BallQuery, FindsALoneCentresHitsWhenAllOtherBallsFillAtOnce) {
  Points points = random_rows(random, {kIndexed, kIndexed}, 1);
  Points centres = random_rows(random, {300, 300}, 1);
  check(points, centres, 3, 32);
  points.values.back() = centres.values.back() = 50;
  EXPECT_EQ(check(points, centres, 3, 32).counts.back(), 1);
}

TEST_P(BallQuery, MatchesBruteForceOnRandomStacksAtEveryScale) {
  for (int trial = 0; trial < 12; ++trial) {
    const Ints sizes = random_sizes(random, 1 + random.below(4), trial % 2 ? kIndexed : 900);
    const auto step = static_cast<float>(std::exp2(random.uniform(-40, 40)));
    const auto steps = static_cast<int>(1 + random.below(25));
    check(lattice_points(random, sizes, step, steps),
          lattice_points(random, random_sizes(random, sizes.size(), 60), step, steps),
          step * static_cast<float>(1 + random.below(4)), 1 + random.below(100));
  }
}

TEST_P(BallQuery, MatchesBruteForceOnALargeRealScan) {
  const Points scan = real_scan();
  if (scan.values.empty())
    GTEST_SKIP() << "GPCL_REAL_DATA is not set";
  Points centres{{}, 4, {200}};
  for (int i = 0; i < 200; ++i) {
    const float *point = scan.row(random.below(scan.count()));
    centres.values.insert(centres.values.end(), point, point + 4);
  }
  check(scan, centres, 0.2, 32);
  check(scan, centres, 0.8, 64);
}

GPCL_RUN_ON_EVERY_BACKEND(BallQuery);

} // namespace
} // namespace pointnet_test
