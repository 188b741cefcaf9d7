// An index's memory, its use on another back end than built it, and the errors that it gives.
#include "calls.h"
#include "core/support/faults.h"

namespace core_test {
namespace {

using IndexLife = OnBackend;

TEST_P(IndexLife, OutlivesItsCloudOtherCallsAndTrimming) {
  const Index index(context(), scan(xyz12(), 200));
  const Index other(context(), scan(doubles32(), 90));
  EXPECT_EQ(filter_a_scan(context(), 500).status, GPCL_OK);
  gpcl_trim(context());
  index.check_nearest(nullptr, 4);
  other.check_nearest(nullptr, 4);
}

TEST_P(IndexLife, AllocatesNothingOnceWarm) {
  const Context own = fresh_context();
  const Cloud cloud = scan(xyz12(), 5000);
  Index index(own.get(), cloud);
  const auto round = [&] {
    EXPECT_EQ(index.rebuild(cloud), GPCL_OK);
    index.nearest(nullptr, 3, "indices");
    return std::make_pair(gpcl_get_memory_use(own.get()).allocations,
                          gpcl_describe_index(index.get()).bytes);
  };
  round();
  const auto warm = round();
  EXPECT_EQ(round(), warm);
}

TEST_P(IndexLife, CanBeRebuiltFromAnotherKindOfCloud) {
  Cloud listed = scan(doubles32(), 90);
  listed.indices = Indices{80, 2, 7};
  Index index(context(), listed);
  EXPECT_EQ(gpcl_describe_index(index.get()).count, 3U);
  EXPECT_EQ(gpcl_describe_index(index.get()).type, GPCL_FLOAT64);
  ASSERT_EQ(index.rebuild(scan(xyz12(), 200)), GPCL_OK);
  EXPECT_EQ(gpcl_describe_index(index.get()).type, GPCL_FLOAT32);
  index.check_nearest(nullptr, 4);
}

TEST_P(IndexLife, FillsTheCallersArrayOrSaysTheNeed) {
  const Cloud cloud = scan(xyz12(), 200);
  const Index index(context(), cloud);
  const gpcl_radius_options radius{0.5, false, 0};
  const Indices expected = brute_radius(cloud, cloud, radius).indices;
  Indices buffer(expected.size(), -7);
  gpcl_array indices = make_array(buffer.data(), buffer.size() - 1);
  const gpcl_neighbours outputs{&indices, nullptr, nullptr, nullptr};
  EXPECT_EQ(gpcl_radius_search(context(), index.get(), nullptr, &radius, &outputs),
            GPCL_ERROR_CAPACITY);
  EXPECT_EQ(buffer.back(), -7);
  indices.capacity = indices.count;
  EXPECT_EQ(gpcl_radius_search(context(), index.get(), nullptr, &radius, &outputs), GPCL_OK);
  EXPECT_EQ(buffer, expected);
}

TEST_P(IndexLife, WorksInPinnedAndDeviceMemory) {
  if (!is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "needs a CUDA device";
  Cloud cloud = scan(xyz12(), 200);
  cloud.indices = Random(1).permutation(150);
  const Cloud queries = scan(velodyne22(), 50);
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE}) {
    const Index index(context(), cloud, memory);
    index.check_nearest(&queries, 70);
    index.check_within(nullptr, {0.5, false, 0});
  }
}

GPCL_RUN_ON_EVERY_BACKEND(IndexLife);

using IndexOnGpu = OnFailingGpu;

TEST_P(IndexOnGpu, FollowsSearchesToAnotherBackEnd) {
  const Context own = fresh_context();
  Index index(own.get(), scan(xyz12(), 200));
  const Cloud queries = scan(xyz12(), 75);
  for (const gpcl_backend next : {GPCL_BACKEND_CPU, backend()}) {
    ASSERT_EQ(gpcl_set_backend(own.get(), next), GPCL_OK);
    index.check_nearest(nullptr, 4);
    index.check_nearest(&queries, 4);
    EXPECT_EQ(gpcl_last_backend(own.get()), next);
    ASSERT_EQ(index.rebuild(scan(xyz12(), 90 + next)), GPCL_OK);
  }
}

TEST_P(IndexOnGpu, AutoFinishesOnTheCpuWhicheverDriverCallFails) {
  const Cloud cloud = scan(xyz12(), 40);
  const Operation filter = statistical_outliers({5, 1, false, false, nullptr});
  fail_each_call_of([&](gpcl_context *failing) {
    Index(failing, cloud).check_within(&cloud, {0.5, false, 0});
    EXPECT_TRUE(meets(run(failing, filter, cloud), filter.reference(cloud)));
  });
}

TEST_P(IndexOnGpu, RefusesSearchesAfterAFailedRebuild) {
  const Context own = fresh_context();
  const Cloud cloud = scan(xyz12(), 40);
  Index index(own.get(), cloud);
  const gpcl_neighbours nothing{};
  gpcl_status searched = GPCL_OK;
  for (long call = 1; searched == GPCL_OK; ++call) {
    gpcl_test_fail_gpu_call(own.get(), call);
    ASSERT_NE(index.rebuild(cloud), GPCL_OK);
    searched = gpcl_nearest_search(own.get(), index.get(), nullptr, 1, &nothing);
  }
  EXPECT_TRUE(mentions(gpcl_last_error(own.get()), "build it again"));
  ASSERT_EQ(index.rebuild(cloud), GPCL_OK);
  index.check_nearest(nullptr, 4);
}

GPCL_RUN_ON(, IndexOnGpu, gpu_backends());

TEST(IndexArguments, AreRefusedWithTheirCause) {
  const Context own = make_context(GPCL_BACKEND_CPU), other = make_context(GPCL_BACKEND_CPU);
  gpcl_context *context = own.get();
  const Cloud cloud = scan(xyz12(), 40);
  const Index built(context, cloud);
  gpcl_index *index = built.get(), *unmade = nullptr;
  const gpcl_neighbours nothing{};
  const auto refused = [&](gpcl_status status, const char *cause) {
    EXPECT_NE(status, GPCL_OK) << cause;
    EXPECT_TRUE(mentions(gpcl_last_error(context), cause));
  };
  gpcl_cloud view = cloud.view();
  refused(gpcl_index_build(context, &view, nullptr), "index is NULL");
  refused(gpcl_index_build(context, nullptr, &unmade), "cloud is NULL");
  const int32_t beyond = 40;
  view.indices = &beyond;
  view.index_count = 1;
  refused(gpcl_index_build(context, &view, &unmade), "out of range");
  EXPECT_EQ(unmade, nullptr);
  refused(gpcl_nearest_search(context, index, &view, 1, &nothing), "out of range");
  refused(gpcl_nearest_search(context, nullptr, nullptr, 1, &nothing), "index is NULL");
  refused(gpcl_nearest_search(context, index, nullptr, 0, &nothing), "k is 0");
  refused(gpcl_nearest_search(context, index, nullptr, SIZE_MAX, &nothing), "limit");
  refused(gpcl_nearest_search(context, index, nullptr, 1, nullptr), "neighbours is NULL");
  refused(gpcl_radius_search(context, index, nullptr, nullptr, &nothing), "options is NULL");
  for (const double radius : {-1.0, kNan}) {
    const gpcl_radius_options options{radius, false, 0};
    refused(gpcl_radius_search(context, index, nullptr, &options, &nothing), "radius");
  }
  context = other.get();
  refused(gpcl_nearest_search(context, index, nullptr, 1, &nothing), "another context");
  view = cloud.view();
  refused(gpcl_index_build(context, &view, &index), "another context");
  gpcl_index_destroy(nullptr);
  EXPECT_EQ(gpcl_describe_index(nullptr).bytes, 0U);
}

} // namespace
} // namespace core_test
