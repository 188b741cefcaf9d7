// The three nearest points, interpolation with its gradient, and the search of a batch.
#include "calls.h"

#include <algorithm>
#include <cmath>

namespace pointnet_test {
namespace {

using Propagation = OnBackend;

void expect_three(Call call, const Neighbours &expected, gpcl_context *context) {
  EXPECT_TRUE(same(call.run(context), expected.distances));
  EXPECT_TRUE(same(call.result(true), expected.indices));
}

// Few steps make ties in distance, and some clouds have fewer than three points.
TEST_P(Propagation, ThreeNearestMatchBruteForce) {
  Random random(1);
  for (int round = 0; round < 24; ++round) {
    SCOPED_TRACE(round);
    const size_t clouds = 1 + random.below(4);
    const bool is_dense = round % 3 == 0, whole_batch = round % 2 == 0;
    const Ints sizes =
        is_dense ? Ints(clouds, round * 9) : random_sizes(random, clouds, 1 << round % 9);
    Points known =
        round % 4 ? random_rows(random, sizes, 5, 4) : lattice_points(random, sizes, 0.25f, 2);
    Points unknown = lattice_points(
        random, is_dense ? Ints(clouds, 70) : random_sizes(random, clouds, 90), 0.25f, 9);
    add_strays(random, known, 11);
    add_strays(random, unknown, 13);
    expect_three(Call::three_nn(GPCL_MEMORY_HOST, unknown, known, whole_batch),
                 expected_three(unknown, known, whole_batch), context());
    EXPECT_EQ(gpcl_last_backend(context()), backend());
  }
}

TEST_P(Propagation, RootsAreRoundedToNearestAtEveryScale) {
  Random random(2);
  Points unknown = random_rows(random, {6000}, 1);
  for (size_t i = 0; i < unknown.values.size(); ++i)
    unknown.values[i] = std::ldexp(unknown.values[i], static_cast<int>(i / 3 % 150) - 80);
  const Points origin = one_cloud({0, 0, 0});
  expect_three(Call::three_nn(GPCL_MEMORY_HOST, unknown, origin, false),
               expected_three(unknown, origin, false), context());
}

// Enough pairs that a GPU builds a tree too.
struct LargeCloud {
  Random random{3};
  Points known = random_rows(random, {20000}, 5), unknown = random_rows(random, {12000}, 5);
};

TEST_P(Propagation, ALargeCloudGivesWhatTheCpuGives) {
  const LargeCloud large;
  Call call = Call::three_nn(GPCL_MEMORY_HOST, large.unknown, large.known, false);
  const Ints distances = call.run(core_test::make_context(GPCL_BACKEND_CPU).get());
  const Neighbours expected{call.result(true), distances};
  expect_three(Call::three_nn(GPCL_MEMORY_HOST, large.unknown, large.known, false), expected,
               context());
  if (backend() != GPCL_BACKEND_CUDA)
    return;
  call = Call::three_nn(GPCL_MEMORY_DEVICE, large.unknown, large.known, false);
  const core_test::Buffer workspace(GPCL_MEMORY_DEVICE, core_test::Bytes(call.workspace_bytes));
  ASSERT_EQ(call.launch(context(), {workspace.data(), call.workspace_bytes}), GPCL_OK)
      << gpcl_last_error(context());
  ASSERT_EQ(gpcl_synchronize(context()), GPCL_OK);
  EXPECT_TRUE(same(call.result(true), expected.indices));
}

TEST_P(Propagation, SearchOfABatchMatchesBruteForce) {
  Random random(4);
  for (const size_t k : {1, 3, 20, 32, 33, 64, 65}) {
    SCOPED_TRACE(k);
    const bool is_dense = k % 3 == 0;
    const Ints sizes = is_dense ? Ints(3, 150) : Ints{300, 0, 2, 129};
    Points points =
        k % 2 ? random_rows(random, sizes, 5, 5) : lattice_points(random, sizes, 0.5f, 2);
    Points queries = lattice_points(random, is_dense ? Ints(3, 21) : Ints{30, 4, 5, 0}, 0.25f, 9);
    add_strays(random, points, 11);
    add_strays(random, queries, 7);
    for (const Points *asked : {&queries, static_cast<Points *>(nullptr)}) {
      const Neighbours expected = expected_nearest(points, asked ? *asked : points, k);
      Call call = Call::search(GPCL_MEMORY_HOST, points, asked, k);
      EXPECT_TRUE(same(result_of(call), expected.indices));
      EXPECT_TRUE(same(call.result(true), expected.distances));
    }
  }
}

// With few known points, each has more than one run of terms. The smallest weights make denormals.
TEST_P(Propagation, InterpolationAndItsGradientMatchBruteForce) {
  Random random(5);
  for (const gpcl_feature_layout layout : {GPCL_CHANNELS_FIRST, GPCL_POINTS_FIRST})
    for (const int32_t points : {0, 2, 90})
      for (const size_t channels : {1, 8, 21}) {
        SCOPED_TRACE(testing::Message() << layout << ", " << points << " x " << channels);
        const Ints sizes(2, points), centres(2, 410);
        Points features = random_rows(random, sizes, 1, channels);
        if (points > 2)
          features.values[5] = INFINITY, features.values[70] = -NAN;
        const Rows<int32_t> indices = random_indices(random, centres, 3, sizes);
        const Floats weights = random_rows(random, centres, channels == 8 ? 1e-38 : 1).values;
        const Floats terms = random_rows(random, centres, 1, channels).values;
        const gpcl_memory host = GPCL_MEMORY_HOST;
        EXPECT_TRUE(same(result_of(Call::interpolate(host, features, indices, layout, weights)),
                         expected_interpolation(features, indices, layout, weights)));
        EXPECT_TRUE(
            same(result_of(Call::interpolate(host, features, indices, layout, weights, &terms)),
                 expected_weighted_gradient(features, indices, layout, weights, terms)));
      }
}

TEST(PropagationRefusal, NamesTheCause) {
  const core_test::Context context = core_test::make_context(GPCL_BACKEND_CPU);
  const auto expect = [&](Call call, const char *words) {
    EXPECT_EQ(call.launch(context.get()), GPCL_ERROR_ARGUMENT);
    EXPECT_TRUE(core_test::mentions(gpcl_last_error(context.get()), words));
  };
  const Points features = one_cloud(Floats(6)), stack{Floats(9), 3, {1, 2}};
  const gpcl_feature_layout layout = GPCL_POINTS_FIRST;
  const gpcl_memory host = GPCL_MEMORY_HOST;
  const Floats ones(6, 1);
  expect(Call::interpolate(host, features, {{0, 1, 2}, 3, {1}}, layout, ones), "index 2 (centre 0");
  expect(Call::interpolate(host, features, {{0, 1}, 2, {1}}, layout, ones), "a width of 2");
  expect(Call::interpolate(host, stack, {Ints(6), 3, {1, 1}}, layout, ones), "takes no sizes");
  expect(Call::three_nn(host, features, stack, false), "1 clouds of unknown points, but 2");
  expect(Call::search(host, features, nullptr, 0), "k is 0");
  expect(Call::search(host, {Floats(9), 3, {1, 3}}, nullptr, 1), "add up to 4, but there are 3");
}

GPCL_RUN_ON_EVERY_BACKEND(Propagation);

} // namespace
} // namespace pointnet_test
