#include "calls.h"

#include <cmath>

namespace pointnet_test {
namespace {

// A cloud that CUDA holds in registers, and one that it cuts into tiles.
constexpr int32_t kSmall = 700, kTiled = 9000;

class Sampling : public OnBackend {
protected:
  static Ints check(const Points &points, const Ints &samples,
                    const gpcl_sampling_options &options = {}) {
    SCOPED_TRACE(std::to_string(points.count()) + " points");
    Ints indices = result_of(Call::sample(GPCL_MEMORY_HOST, points, samples, options));
    EXPECT_TRUE(same(indices, expected_samples(points, samples, options)));
    return indices;
  }

  // Also in a cloud filled up with NaNs, which takes tiles.
  static Ints check_both_ways(Floats points, int32_t samples,
                              const gpcl_sampling_options &options = {}) {
    Ints indices = check(one_cloud(points), {samples}, options);
    points.resize(3 * kTiled, NAN);
    check(one_cloud(points), {samples}, options);
    return indices;
  }

  Random random{5};
};

TEST_P(Sampling, StartsAtTheFirstPointAndRepeatsItOnceAllAreTaken) {
  EXPECT_EQ(check_both_ways({0, 0, 0, 1, 0, 0, 10, 0, 0, 4, 0, 0, 10, 0, 0}, 6),
            (Ints{0, 2, 3, 1, 0, 0}));
}

TEST_P(Sampling, NeverTakesAPointThatIsNotFinite) {
  EXPECT_EQ(check_both_ways({NAN, 0, 0, 1, 0, 0, 0, INFINITY, 0, 2, 0, 0}, 4), (Ints{1, 3, 1, 1}));
  EXPECT_EQ(check_both_ways({NAN, 0, 0, 0, 0, NAN}, 2), (Ints{0, 0}));
  for (const int32_t size : {kSmall, kTiled}) {
    Points points = random_rows(random, {size, size}, 5);
    add_strays(random, points, 50);
    check(points, {250, 250});
  }
}

TEST_P(Sampling, SkipsPointsNearTheOriginOnlyWhenAsked) {
  const Floats points = {0.01f, 0, 0, 0, 0, 0, 0, 0.0316f, 0, 0, 0, 0.0317f, 1, 0, 0};
  gpcl_sampling_options skipping{};
  skipping.skip_near_origin = true;
  EXPECT_EQ(check_both_ways(points, 5), (Ints{0, 4, 3, 2, 1}));
  EXPECT_EQ(check_both_ways(points, 5, skipping), (Ints{0, 4, 3, 3, 3}));
  EXPECT_EQ(check_both_ways({NAN, 0, 0, 0, 0, 0, 0.01f, 0, 0}, 3, skipping), (Ints{1, 1, 1}));
}

TEST_P(Sampling, GivesATieToTheLowestIndex) {
  for (const int32_t size : {kSmall, kTiled})
    check(lattice_points(random, {size}, 0.5, 3), {400});
}

TEST_P(Sampling, MatchesBruteForceAtEverySizeAroundABlockAndATile) {
  for (const int32_t size : {0, 1, 7, 33, 256, 257, 6144, 6145, 32768, 32769})
    check(random_rows(random, {size, size}, 3, 3 + size % 2, 1000), {50, 50});
}

TEST_P(Sampling, TakesEmptyBatches) {
  check(random_rows(random, {}, 1), {});
  check(random_rows(random, {4, 4}, 1), {0, 0});
}

TEST_P(Sampling, KeepsTheCloudsOfAStackApart) {
  gpcl_sampling_options whole_batch{};
  whole_batch.index_whole_batch = true;
  for (const int32_t size : {kSmall, kTiled}) {
    const Points points = random_rows(random, {3, 0, size, 40, 1, 333}, 1);
    check(points, {5, 2, 101, 0, 1, 64});
    check(points, Ints(6, 9), whole_batch);
  }
  check(random_rows(random, Ints(300, 35), 1), Ints(300, 3));
}

TEST_P(Sampling, MatchesBruteForceOnRandomStacksAtEveryScale) {
  for (int trial = 0; trial < 8; ++trial) {
    const Ints sizes = random_sizes(random, 1 + random.below(4), trial % 2 ? kTiled : kSmall);
    const auto step = static_cast<float>(std::exp2(random.uniform(-50, 70)));
    check(lattice_points(random, sizes, step, static_cast<int>(1 + random.below(25))),
          random_sizes(random, sizes.size(), 150));
  }
}

TEST_P(Sampling, MatchesBruteForceOnALargeCloudHalfOfDuplicates) {
  Points points = random_rows(random, {140000}, 30);
  std::fill(points.values.begin() + 3 * 70000, points.values.end(), 0.0f);
  check(points, {60});
}

TEST_P(Sampling, MatchesBruteForceOnALargeRealScan) {
  const Points scan = real_scan();
  if (scan.values.empty())
    GTEST_SKIP() << "GPCL_REAL_DATA is not set";
  check(scan, {300});
}

GPCL_RUN_ON_EVERY_BACKEND(Sampling);

} // namespace
} // namespace pointnet_test
