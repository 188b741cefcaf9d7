// What the operations of PointNet++ share: their refusals, memory, fallback, streams and graphs.
#include "calls.h"

#include "core/support/cuda_caller.h"
#include "core/support/faults.h"

#include <cmath>

namespace pointnet_test {
namespace {

using core_test::Buffer;
using core_test::Context;
using core_test::cu;

struct Case {
  Call call;
  Ints expected;
};

// A stacked layer, whose size `points` decides whether the hash grid and the tiles are used.
std::list<Case> every_operation(gpcl_memory memory, int32_t points) {
  Random random(7);
  const Points cloud = random_rows(random, {points, 90}, 1);
  const Points centres = random_rows(random, {50, 20}, 1);
  const Rows<int32_t> indices = random_indices(random, centres.sizes, 8, cloud.sizes);
  const Floats terms = random_rows(random, centres.sizes, 1, 8 * 3).values;
  const gpcl_feature_layout layout = GPCL_POINTS_FIRST;
  std::list<Case> cases;
  cases.push_back(
      {Call::sample(memory, cloud, centres.sizes), expected_samples(cloud, centres.sizes, {})});
  cases.push_back({Call::ball_query(memory, cloud, centres, 0.1, 8),
                   expected_balls(cloud, centres, 0.1, 8).indices});
  cases.push_back(
      {Call::group(memory, cloud, indices, layout), expected_groups(cloud, indices, layout)});
  cases.push_back({Call::gradient(memory, cloud, indices, layout, terms),
                   expected_gradient(cloud, indices, layout, terms)});
  cases.push_back({Call::three_nn(memory, centres, cloud, true),
                   expected_three(centres, cloud, true).distances});
  const Points whole = one_cloud(cloud.values);
  const Rows<int32_t> three = random_indices(random, {70}, 3, whole.sizes);
  const Floats &weights = centres.values, of_sums = random_rows(random, {70}, 1).values;
  cases.push_back({Call::interpolate(memory, whole, three, layout, weights),
                   expected_interpolation(whole, three, layout, weights)});
  cases.push_back({Call::interpolate(memory, whole, three, layout, weights, &of_sums),
                   expected_weighted_gradient(whole, three, layout, weights, of_sums)});
  return cases;
}

class Refusal : public testing::Test {
protected:
  void expect(gpcl_status got, const char *words, gpcl_status status = GPCL_ERROR_ARGUMENT) {
    const std::string message = gpcl_last_error(context.get());
    EXPECT_EQ(got, status) << words;
    EXPECT_NE(message.find(words), std::string::npos) << message;
  }

  gpcl_status query(const gpcl_batch &centres, const gpcl_ball_options &options = {1, 2, {}}) {
    return gpcl_ball_query(context.get(), &good, &centres, &options, &result, nullptr);
  }

  Context context = core_test::make_context(GPCL_BACKEND_CPU);
  const Floats floats = Floats(18);
  const gpcl_batch good{floats.data(), 6, 3, 2, nullptr, GPCL_MEMORY_HOST};
  gpcl_array result{};
};

TEST_F(Refusal, NamesABadOption) {
  for (const double radius : {0.0, -1.0, 1e-30, double{NAN}})
    expect(query(good, {radius, 2, {}}), "the radius is");
  expect(query(good, {1, 0, {}}), "nsample is 0");
  expect(query(good, {1, size_t{1} << 63, {}}), "past the limit", GPCL_ERROR_LIMIT);
  alignas(256) char workspace[256];
  expect(query(good, {1, 2, {workspace, sizeof workspace}}), "the workspace has 256 bytes");
  expect(query(good, {1, 2, {workspace + 4, SIZE_MAX}}), "not aligned to 256");
  gpcl_sampling_options sampling{};
  sampling.samples = 3;
  expect(gpcl_sample_farthest(context.get(), &good, &sampling, &result), "3 rows of samples");
  expect(gpcl_sample_farthest(context.get(), &good, nullptr, &result), "options is NULL");
  expect(gpcl_sample_farthest(context.get(), nullptr, &sampling, &result), "points is NULL");
}

TEST_F(Refusal, NamesABadBatch) {
  const int32_t too_few[] = {2, 3}, negative[] = {7, -1};
  const char *unaligned = reinterpret_cast<const char *>(floats.data()) + 1;
  expect(query({nullptr, 6, 3, 2, nullptr, {}}), "the data of the centres is NULL");
  expect(query({unaligned, 2, 3, 2, nullptr, {}}), "not aligned");
  expect(query({good.data, 6, 2, 2, nullptr, {}}), "a width of 2");
  expect(query({good.data, 6, 3, 3, nullptr, {}}), "3 clouds of centres, but 2 of points");
  expect(query({good.data, 5, 3, 2, nullptr, {}}), "5 rows of centres do not make 2 clouds");
  expect(query({good.data, 6, 3, 2, too_few, {}}), "add up to 5, but there are 6");
  expect(query({good.data, 6, 3, 2, negative, {}}), "negative size -1");
  expect(query({good.data, SIZE_MAX, 3, 2, nullptr, {}}), "past the limit", GPCL_ERROR_LIMIT);
}

TEST_F(Refusal, NamesABadIndexOrLayout) {
  const int32_t slots[] = {0, 2, 1, 3}, sizes[] = {1, 1};
  gpcl_batch indices{slots, 2, 2, 2, nullptr, {}};
  const gpcl_group_options options{};
  const char *words = "index 3 (centre 1, slot 1) is out of range: cloud 1 has 3 points";
  expect(gpcl_group_features(context.get(), &good, &indices, &options, &result), words);
  expect(gpcl_group_gradient(context.get(), &good, &indices, &options, floats.data(), &result),
         words);
  expect(gpcl_group_gradient(context.get(), &good, &indices, &options, nullptr, &result),
         "is NULL");
  indices.sizes = sizes;
  expect(gpcl_group_features(context.get(), &good, &indices, &options, &result), "a stacked batch");
}

TEST_F(Refusal, SaysWhatCapacityAResultNeedsOrLendsIt) {
  ASSERT_EQ(query(good), GPCL_OK);
  const auto *lent = static_cast<const int32_t *>(result.data);
  EXPECT_EQ(Ints(lent, lent + result.count), (Ints{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}));
  int32_t buffer[11];
  result.data = buffer;
  result.capacity = 11;
  expect(query(good), "room for 12 elements", GPCL_ERROR_CAPACITY);
  EXPECT_EQ(result.count, 12U);
}

using Layer = OnBackend;

TEST_P(Layer, AllocatesNothingOnceWarm) {
  const Context fresh = fresh_context();
  for (Case &each : every_operation(GPCL_MEMORY_HOST, 33000)) {
    each.call.run(fresh.get());
    each.call.run(fresh.get());
    const uint64_t allocations = gpcl_get_memory_use(fresh.get()).allocations;
    EXPECT_TRUE(same(each.call.run(fresh.get()), each.expected));
    EXPECT_EQ(gpcl_get_memory_use(fresh.get()).allocations, allocations);
  }
}

TEST_P(Layer, TakesPinnedAndDeviceMemory) {
  if (!core_test::is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "no CUDA device";
  for (const gpcl_memory memory : {GPCL_MEMORY_PINNED, GPCL_MEMORY_DEVICE})
    for (Case &each : every_operation(memory, 33000))
      EXPECT_TRUE(same(result_of(each.call), each.expected)) << core_test::memory_name(memory);
}

TEST_P(Layer, PoisonsTheResultsOfBadSizesOrIndicesOnTheDevice) {
  if (!core_test::is_usable(GPCL_BACKEND_CUDA))
    GTEST_SKIP() << "no CUDA device";
  Random random(8);
  const gpcl_memory device = GPCL_MEMORY_DEVICE;
  const gpcl_feature_layout layout = GPCL_POINTS_FIRST;
  Points cloud = random_rows(random, {33000, 40}, 1);
  const Points centres = random_rows(random, {3, 2}, 1);
  const Rows<int32_t> indices{{0, -1, 33000, 40, 39}, 1, centres.sizes};
  const Floats terms = centres.values;
  EXPECT_TRUE(same(result_of(Call::group(device, cloud, indices, layout)),
                   expected_groups(cloud, indices, layout)));
  EXPECT_TRUE(same(result_of(Call::gradient(device, cloud, indices, layout, terms)),
                   expected_gradient(cloud, indices, layout, terms)));
  for (const Ints &sizes : {Ints{33000, 39}, Ints{INT32_MAX, 40}, Ints{-1, 33041}}) {
    cloud.sizes = sizes;
    EXPECT_EQ(result_of(Call::sample(device, cloud, {3, 2})), Ints(5, -1));
    EXPECT_EQ(result_of(Call::ball_query(device, cloud, centres, 0.1, 2)), Ints(10, -1));
    EXPECT_EQ(result_of(Call::three_nn(device, centres, cloud, false)), Ints(15, -1));
    EXPECT_EQ(result_of(Call::group(device, cloud, indices, layout)), Ints(15, kNanBits));
    EXPECT_TRUE(same(result_of(Call::gradient(device, cloud, indices, layout, terms)),
                     Ints(cloud.values.size(), kNanBits)));
  }
}

GPCL_RUN_ON_EVERY_BACKEND(Layer);

using LayerFault = core_test::OnFailingGpu;

TEST_P(LayerFault, IsFinishedOnTheCpuUnderAuto) {
  for (Case &each : every_operation(GPCL_MEMORY_HOST, 600))
    fail_each_call_of([&](gpcl_context *failing) {
      each.call.poison();
      EXPECT_EQ(each.call.launch(failing), GPCL_OK);
      EXPECT_TRUE(same(each.call.result(), each.expected));
      expect_cpu_only_after_a_fault(failing);
    });
}

GPCL_RUN_ON(, LayerFault, core_test::gpu_backends());

using LayerInCudaQueue = core_test::OnCudaStream;

TEST_P(LayerInCudaQueue, ReturnsWithoutWaitingForTheStream) {
  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_set_stream(fresh.get(), stream_), GPCL_OK);
  for (Case &each : every_operation(GPCL_MEMORY_DEVICE, 33000)) {
    each.call.run(fresh.get());
    each.call.run(fresh.get());
    each.call.poison();
    const Ints poisoned = each.call.result();
    core_test::Gate gate(stream_, std::chrono::milliseconds(2000));
    EXPECT_EQ(each.call.launch(fresh.get()), GPCL_OK);
    EXPECT_TRUE(same(each.call.result(), poisoned)) << "ran ahead of the stream";
    EXPECT_TRUE(gate.open());
    EXPECT_TRUE(same(each.call.result(), each.expected));
  }
}

TEST_P(LayerInCudaQueue, IsCapturedInAGraphThatOutlivesTheContextsMemory) {
  const Context fresh = fresh_context();
  ASSERT_EQ(gpcl_set_stream(fresh.get(), stream_), GPCL_OK);
  ASSERT_EQ(gpcl_warm_up(fresh.get()), GPCL_OK);
  for (Case &each : every_operation(GPCL_MEMORY_DEVICE, 140000)) {
    const Buffer workspace(GPCL_MEMORY_DEVICE, core_test::Bytes(each.call.workspace_bytes, 0x5A));
    void *graph = nullptr, *runnable = nullptr;
    cu("cuStreamBeginCapture_v2", stream_, 0);
    EXPECT_EQ(each.call.launch(fresh.get(), {workspace.data(), each.call.workspace_bytes}), GPCL_OK)
        << gpcl_last_error(fresh.get());
    cu("cuStreamEndCapture", stream_, &graph);
    cu("cuGraphInstantiateWithFlags", &runnable, graph, 0ULL);
    gpcl_trim(fresh.get());
    for (int replay = 0; replay < 2; ++replay) {
      each.call.poison();
      cu("cuGraphLaunch", runnable, stream_);
      cu("cuStreamSynchronize", stream_);
      EXPECT_TRUE(same(each.call.result(), each.expected));
    }
    cu("cuGraphExecDestroy", runnable);
    cu("cuGraphDestroy", graph);
    // An ordinary call, so that the next capture follows uncaptured work in the same context.
    EXPECT_EQ(each.call.launch(fresh.get()), GPCL_OK);
    cu("cuStreamSynchronize", stream_);
  }
}

GPCL_RUN_ON(, LayerInCudaQueue, core_test::backends_of({GPCL_BACKEND_CUDA}));

} // namespace
} // namespace pointnet_test
