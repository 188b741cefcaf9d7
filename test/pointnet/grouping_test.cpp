#include "calls.h"

#include <cmath>

namespace pointnet_test {
namespace {

constexpr gpcl_feature_layout kLayouts[] = {GPCL_CHANNELS_FIRST, GPCL_POINTS_FIRST};

Floats as_floats(const Ints &bits) {
  Floats floats(bits.size());
  std::memcpy(floats.data(), bits.data(), bits.size() * sizeof(float));
  return floats;
}

class Grouping : public OnBackend {
protected:
  static Ints check_groups(const Points &features, const Rows<int32_t> &indices,
                           gpcl_feature_layout layout) {
    Ints groups = result_of(Call::group(GPCL_MEMORY_HOST, features, indices, layout));
    EXPECT_TRUE(same(groups, expected_groups(features, indices, layout)));
    return groups;
  }

  static Ints check_gradient(const Points &features, const Rows<int32_t> &indices,
                             gpcl_feature_layout layout, const Floats &of_groups) {
    Ints sums = result_of(Call::gradient(GPCL_MEMORY_HOST, features, indices, layout, of_groups));
    EXPECT_TRUE(same(sums, expected_gradient(features, indices, layout, of_groups)));
    return sums;
  }

  void check(const Ints &points, size_t channels, const Rows<int32_t> &indices,
             gpcl_feature_layout layout) {
    SCOPED_TRACE(std::to_string(channels) + " channels in layout " + std::to_string(layout));
    const Points features = random_rows(random, points, 1, channels);
    check_groups(features, indices, layout);
    check_gradient(features, indices, layout,
                   random_rows(random, indices.sizes, 1, indices.width * channels).values);
  }

  Random random{6};
};

TEST_P(Grouping, LaysOutChannelsAsPointNetAndOpenPcdetDo) {
  const Points features{{1, 2, 3, 4, 5, 6}, 2, {3}};
  const Rows<int32_t> indices{{2, 0, 2, 2}, 2, {2}};
  const Floats terms = {1, 2, 4, 8, 16, 32, 64, 128};
  EXPECT_EQ(as_floats(check_groups(features, indices, GPCL_CHANNELS_FIRST)),
            (Floats{3, 1, 3, 3, 6, 4, 6, 6}));
  EXPECT_EQ(as_floats(check_groups(features, indices, GPCL_POINTS_FIRST)),
            (Floats{5, 1, 6, 2, 5, 5, 6, 6}));
  EXPECT_EQ(as_floats(check_gradient(features, indices, GPCL_CHANNELS_FIRST, terms)),
            (Floats{2, 0, 13, 32, 0, 208}));
  EXPECT_EQ(as_floats(check_gradient(features, indices, GPCL_POINTS_FIRST, terms)),
            (Floats{2, 8, 0, 0, 49, 196}));
}

TEST_P(Grouping, MatchesPlainLoopsForEveryShape) {
  const Ints points = {300, 300, 300};
  for (const gpcl_feature_layout layout : kLayouts)
    for (const size_t channels : {1, 3, 8, 19, 67})
      for (const size_t nsample : {1, 5, 32})
        check(points, channels, random_indices(random, {41, 41, 41}, nsample, points), layout);
}

TEST_P(Grouping, KeepsTheCloudsOfAStackApart) {
  const Ints points = {5, 0, 700, 1, 60};
  check(points, 11, random_indices(random, {9, 4, 100, 30, 0}, 16, points), GPCL_POINTS_FIRST);
}

TEST_P(Grouping, TakesEmptyBatches) {
  for (const gpcl_feature_layout layout : kLayouts) {
    check({}, 3, random_indices(random, {}, 4, {}), layout);
    check({0, 0}, 3, random_indices(random, {2, 2}, 4, {0, 0}), layout);
    check({5, 5}, 3, random_indices(random, {0, 0}, 4, {5, 5}), layout);
  }
}

TEST_P(Grouping, AddsAPopularPointsTermsInRunsOf256) {
  Rows<int32_t> indices{{}, 1, {}};
  int32_t point = 0;
  for (const size_t terms : {256, 257, 3, 255, 512, 9000, 513, 1})
    indices.values.insert(indices.values.end(), terms, point++);
  indices.sizes = {static_cast<int32_t>(indices.count())};
  for (const gpcl_feature_layout layout : kLayouts) {
    check({point}, 9, indices, layout);
    check({7, 7}, 9, random_indices(random, {150, 150}, 32, {7, 7}), layout);
  }
}

TEST_P(Grouping, KeepsANanOrInfinityToItsOwnPoint) {
  const Points features{{-0.0f, -NAN, INFINITY}, 1, {3}};
  const Rows<int32_t> indices{{0, 1, 2, 1, 0}, 1, {5}};
  check_groups(features, indices, GPCL_CHANNELS_FIRST);
  EXPECT_EQ(
      check_gradient(features, indices, GPCL_CHANNELS_FIRST, {-NAN, INFINITY, 0, -INFINITY, 1}),
      (Ints{kNanBits, kNanBits, 0}));
}

GPCL_RUN_ON_EVERY_BACKEND(Grouping);

} // namespace
} // namespace pointnet_test
