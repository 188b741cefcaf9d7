#include "calls.h"

#include <cmath>

namespace core_test {
namespace {

const gpcl_radius_outlier_options kRadius{0.5, 4, false, false};
const gpcl_statistical_outlier_options kStatistical{8, 0.5, false, false, nullptr};

gpcl_step step_of(const gpcl_radius_outlier_options &options) {
  gpcl_step step{};
  step.radius_outliers = &options;
  return step;
}

gpcl_step step_of(const gpcl_statistical_outlier_options &options) {
  gpcl_step step{};
  step.statistical_outliers = &options;
  return step;
}

class Outliers : public OnBackend {
protected:
  static void check_both(const Cloud &cloud, const Request &request = {}) {
    check(radius_outliers(kRadius), cloud, request);
    check(statistical_outliers(kStatistical), cloud, request);
  }

  // A chain gives what its steps give one after another.
  static void check_chain(const std::vector<gpcl_step> &steps, const Cloud &cloud, bool indices,
                          const Request &request = {}) {
    Cloud current = cloud;
    Indices input_indices = cloud.input();
    for (const gpcl_step &step : steps) {
      const Outcome outcome = attempt(steps_of({step}, indices), current);
      ASSERT_EQ(outcome.status, GPCL_OK) << outcome.error;
      Indices kept = indices ? outcome.get<int32_t>("indices") : Indices{};
      for (int32_t &index : kept)
        index = &step == steps.data() ? index : input_indices.at(index);
      input_indices = kept;
      current = Cloud(cloud.layout, outcome.arrays.at("points"));
    }
    EXPECT_GT(current.count, 0U);
    Expected expected;
    expected.arrays = {{"points", current.bytes}, {"indices", to_bytes(input_indices)}};
    EXPECT_TRUE(meets(attempt(steps_of(steps, indices), cloud, request), expected));
  }
};

TEST_P(Outliers, RadiusKeepsPointsWithEnoughNeighbours) {
  const Cloud cloud = scan(xyzi16(), kTwoLevels);
  const size_t kept = check(radius_outliers({0.5, 8, false, false}), cloud).counts.at("indices");
  EXPECT_TRUE(kept > 50 && kept < cloud.count - 50) << kept;
  check(radius_outliers({0.5, 8, false, true}), cloud);
  check(radius_outliers({0.5, 0, true, false}), cloud);
  check(radius_outliers({3, 350, true, false}), cloud);
  check(radius_outliers({kInfinity, UINT32_MAX, false, true}), cloud);
}

TEST_P(Outliers, RadiusCountsPointsAtTheRadiusUnlessStrict) {
  const Cloud cloud = lattice();
  EXPECT_GT(check(radius_outliers({1, 3, false, false}), cloud).counts.at("indices"),
            check(radius_outliers({1, 3, true, false}), cloud).counts.at("indices"));
}

TEST_P(Outliers, StatisticalHasPclsSumsForAnyK) {
  const Cloud cloud = scan(xyzi16(), 300);
  for (const uint32_t k : {1U, 20U, 31U, 32U, 50U, 63U, 64U, 127U, 128U, 260U, UINT32_MAX}) {
    gpcl_outlier_statistics statistics{};
    const gpcl_statistical_outlier_options options{k, 1, false, false, &statistics};
    const Operation filter = statistical_outliers(options);
    EXPECT_TRUE(meets(attempt(filter, cloud), filter.reference(cloud))) << "k " << k;
    const gpcl_outlier_statistics expected = brute_outliers(cloud, options).statistics;
    EXPECT_EQ(statistics.mean, expected.mean) << "k " << k;
    EXPECT_EQ(statistics.deviation, expected.deviation) << "k " << k;
    EXPECT_EQ(statistics.threshold, expected.threshold) << "k " << k;
  }
}

// There are more points than a GPU has partial sums. Points that almost coincide give terms so
// small that the sums round, and must then be added in order.
TEST_P(Outliers, StatisticalSumsAsInInputOrder) {
  Cloud cloud = scan(xyz12(), 5000);
  for (const bool rounds : {false, true}) {
    for (size_t i = 0; i < cloud.count; ++i) {
      const double x = static_cast<double>(i), y = static_cast<double>(i * i % 7);
      cloud.set_position(i, rounds && i % 2 ? Position{x * x * 1e-13, 0, 0} : Position{x, y, 0});
    }
    gpcl_outlier_statistics statistics{};
    const Operation filter = statistical_outliers({1, 1, false, false, &statistics});
    const Outcome expected = run(make_context(GPCL_BACKEND_CPU, 1).get(), filter, cloud);
    const gpcl_outlier_statistics in_order = statistics;
    EXPECT_TRUE(has_same_bits(attempt(filter, cloud), expected));
    EXPECT_EQ(statistics.mean, in_order.mean);
    EXPECT_EQ(statistics.deviation, in_order.deviation);
  }
}

TEST_P(Outliers, StatisticalTakesAnyMultiplierAndCanKeepNans) {
  const Cloud cloud = scan(xyzi16(), 300);
  for (const double multiplier : {-100.0, 0.0, 1.0, kInfinity})
    for (const bool negative : {false, true})
      for (const bool keep_non_finite : {false, true})
        check(statistical_outliers({6, multiplier, negative, keep_non_finite, nullptr}), cloud);
}

TEST_P(Outliers, StatisticalKeepsAMeanAtTheThreshold) {
  const Cloud pairs = cloud_at({{0, 0, 0}, {1, 0, 0}, {9, 0, 0}, {9, 1, 0}});
  EXPECT_EQ(check(statistical_outliers({1, 1, false, false, nullptr}), pairs).counts.at("indices"),
            4U);
  EXPECT_EQ(check(statistical_outliers({1, 1, true, false, nullptr}), pairs).counts.at("indices"),
            0U);
}

TEST_P(Outliers, StatisticalDropsAStrayWhoseDistanceOverflows) {
  Cloud cloud = finite_scan(xyzi16(), 90);
  cloud.set_position(17, {1e30, 0, 0});
  EXPECT_EQ(
      check(statistical_outliers({4, 50, false, false, nullptr}), cloud).get<int32_t>("removed"),
      Indices{17});
}

TEST_P(Outliers, ServeTinyClouds) {
  for (const size_t count : {0, 1, 2, 3, 33}) {
    check_both(finite_scan(xyzi16(), count));
    check(statistical_outliers({3, 1, true, true, nullptr}), finite_scan(xyzi16(), count));
  }
  check_both(cloud_at({{kNan, 0, 0}, {0, kInfinity, 0}}));
}

TEST_P(Outliers, AreExactAmongDuplicatesAndStrays) {
  check_both(scan_with_strays());
}

TEST_P(Outliers, ReadEveryLayoutAndUtm) {
  for (const Layout &layout : every_layout())
    check_both(scan(layout, 90));
  check_both(scan(doubles32(), 300, kUtm));
  check_both(scan(xyz12(), 300, kUtm));
  check(statistical_outliers({70, 1, false, false, nullptr}), scan(doubles32(), 300, kUtm));
}

TEST_P(Outliers, JudgeTheIndicesByTheWholeCloud) {
  Cloud cloud = scan(xyzi32(), 300).in_padded_rows(11, 4);
  for (const Indices &indices :
       {Random(2).permutation(120), Indices{299, 5, 5, 36, 0}, Indices{}}) {
    cloud.indices = indices;
    check_both(cloud);
  }
}

TEST_P(Outliers, WorkInPlaceAndLend) {
  check_both(scan(xyzi16(), 300), in_place());
  check_both(scan(xyzi16(), 300), lent());
}

TEST_P(Outliers, SeeOnlyWhatEarlierStepsLeft) {
  Cloud cloud = scan(xyzi32(), kTwoLevels);
  const Step box(box_between({-2, -3, -1}, {3, 3, 1})), move(kPose);
  gpcl_statistical_outlier_options keeping = kStatistical;
  keeping.keep_non_finite = true;
  for (const bool listed : {false, true}) {
    if (listed)
      cloud.indices = Random(4).permutation(900);
    check_chain({box.step, step_of(kRadius), step_of(kStatistical)}, cloud, true);
    check_chain({move.step, step_of(keeping)}, cloud, true);
    check_chain({step_of(keeping), step_of(kRadius), box.step}, cloud, true);
  }
}

TEST_P(Outliers, FollowAndPrecedeAVoxelGrid) {
  Cloud cloud = scan(normal48(), kTwoLevels);
  const Step centroids(voxels(0.2)), coarse(voxels(0.6)), move(kPose);
  const Step firsts(voxels(0.1, GPCL_POLICY_FIRST)), uniform(voxels(0.2, GPCL_POLICY_UNIFORM));
  const gpcl_radius_outlier_options loose{0.7, 3, false, false};
  for (const bool listed : {false, true}) {
    if (listed)
      cloud.indices = Random(4).permutation(900);
    check_chain({centroids.step, step_of(kStatistical)}, cloud, false,
                listed ? lent() : in_place());
    check_chain({step_of(loose), centroids.step, move.step, coarse.step}, cloud, false);
    check_chain({firsts.step, step_of(loose)}, cloud, true);
    check_chain({firsts.step, uniform.step, step_of(loose), firsts.step}, cloud, true);
  }
  EXPECT_EQ(attempt(steps_of({centroids.step, step_of(loose)}, false), scan(xyz12(), 0))
                .counts.at("points"),
            0U);
}

TEST_P(Outliers, WorkInPinnedAndDeviceMemory) {
  if (!is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "needs a CUDA device";
  Cloud cloud = scan(xyzi16(), 300);
  const Step centroids(voxels(0.2)), firsts(voxels(0.1, GPCL_POLICY_FIRST));
  Request no_wait = in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_DEVICE);
  no_wait.device_count = true;
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE}) {
    check_both(cloud, in_memory(memory, memory));
    check_chain({centroids.step, step_of(kStatistical)}, cloud, false, in_memory(memory, memory));
    check_chain({firsts.step, step_of(kStatistical)}, cloud, true, in_memory(memory, memory));
    check_chain({step_of(kStatistical)}, cloud, true, no_wait);
    cloud.indices = Random(2).permutation(120);
  }
}

TEST_P(Outliers, LeaveTheirCountOnTheDeviceAfterAVoxelGrid) {
  if (!is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "needs a CUDA device";
  const Cloud cloud = scan(xyzi16(), 300);
  const Step centroids(voxels(0.2));
  const std::vector<gpcl_step> steps{centroids.step, step_of(kRadius)};
  const Bytes expected = attempt(steps_of(steps, false), cloud).arrays.at("points");
  Request request = in_memory(GPCL_MEMORY_DEVICE, GPCL_MEMORY_DEVICE);
  request.device_count = true;
  Call call(context(), request);
  const gpcl_cloud *input = call.input(cloud);
  gpcl_outputs outputs{};
  outputs.points = call.output("points", cloud.layout.stride);
  outputs.device_count = call.device_count();
  ASSERT_EQ(gpcl_run_chain(context(), input, steps.data(), steps.size(), &outputs), GPCL_OK);
  ASSERT_EQ(gpcl_synchronize(context()), GPCL_OK);
  const size_t count =
      from_bytes<uint32_t>(read_memory(outputs.device_count, GPCL_MEMORY_DEVICE, 4)).at(0);
  EXPECT_EQ(read_memory(outputs.points->data, GPCL_MEMORY_DEVICE, count * cloud.layout.stride),
            expected);
  EXPECT_EQ(outputs.points->count,
            attempt(steps_of({centroids.step}, false), cloud).counts.at("points"));
}

GPCL_RUN_ON_EVERY_BACKEND(Outliers);

// Slow, so on one of the CPU's configurations only.
using LongLists = OnBackend;

TEST_P(LongLists, OfALargeKGiveMeansInBatches) {
  const Cloud cloud = scan(xyz12(), 2100); // their heaps of k need several launches
  const Operation filter = statistical_outliers({2050, 1, false, false, nullptr});
  static const Expected expected = filter.reference(cloud);
  EXPECT_TRUE(meets(attempt(filter, cloud), expected));
}

GPCL_RUN_ON(, LongLists, gpu_backends());
GPCL_RUN_ON(Cpu, LongLists, std::vector<Backend>{every_backend().front()});

TEST(OutlierArguments, AreRefusedWithTheirCause) {
  const Context own = make_context(GPCL_BACKEND_CPU);
  const Cloud cloud = scan(xyz12(), 40);
  const auto refused = [&](const Operation &operation, const char *cause) {
    const Outcome outcome = run(own.get(), operation, cloud);
    EXPECT_EQ(outcome.status, GPCL_ERROR_ARGUMENT) << cause;
    EXPECT_TRUE(mentions(outcome.error, cause));
  };
  for (const double radius : {0.0, -1.0, kNan})
    refused(radius_outliers({radius, 1, false, false}), "radius");
  refused(statistical_outliers({0, 1, false, false, nullptr}), "k is 0");
  refused(statistical_outliers({1, kNan, false, false, nullptr}), "multiplier");
  const Step centroids(voxels(0.2));
  refused(steps_of({centroids.step, step_of(kRadius)}, true), "no indices");
  refused(steps_of({centroids.step, step_of(kRadius)}, false, true), "no removed");
  gpcl_step two = step_of(kRadius);
  two.statistical_outliers = &kStatistical;
  refused(steps_of({two}, false), "2 members");
}

} // namespace
} // namespace core_test
