#include "calls.h"

#include <cmath>

namespace core_test {
namespace {

class Search : public OnBackend {
protected:
  static Cloud some_queries(const Layout &layout = xyz12(), const Position &centre = {}) {
    return scan(layout, 75, {centre[0] + 2, centre[1] - 1, centre[2] + 0.5});
  }

  // Checks nearest and radius searches, with the cloud's own points as queries and with others.
  static void check_searches(const Cloud &cloud, const Cloud &queries, double radius) {
    const Index index(context(), cloud);
    for (const Cloud *from : {&queries, static_cast<const Cloud *>(nullptr)}) {
      index.check_nearest(from, 9);
      index.check_within(from, {radius, false, 0});
      EXPECT_EQ(gpcl_last_backend(context()), backend());
    }
  }
};

TEST_P(Search, FindsTheNearestForAnyK) {
  const Cloud cloud = scan(xyzi16(), kTwoLevels), queries = some_queries();
  const Index index(context(), cloud);
  for (const size_t k : {1, 2, 31, 32, 33, 64, 65, 128, 129, 257, 1200})
    index.check_nearest(&queries, k);
  for (const size_t k : {1, 20, 50, 130})
    index.check_nearest(nullptr, k);
}

TEST_P(Search, FindsAllWithinAnyRadius) {
  const Cloud cloud = scan(xyzi16(), kTwoLevels), queries = some_queries();
  const Index index(context(), cloud);
  for (const double radius : {0.0, 1e-30, 0.3, 1.0, 2.5, 1e30, kInfinity})
    for (const size_t most : {0, 5, 140})
      index.check_within(&queries, {radius, most == 5, most});
  index.check_within(nullptr, {0, false, 0});
  index.check_within(nullptr, {0, true, 0});
}

TEST_P(Search, GivesTiesToTheEarlierPoint) {
  for (const Layout &layout : {xyzi16(), doubles32()}) {
    const Cloud cloud = lattice(layout);
    const Cloud queries = cloud_at({{0, 0, 0}, {0.5, 0.5, 0.5}, {-5, 6, 2}, {40, 0, 0}});
    const Index index(context(), cloud);
    index.check_nearest(nullptr, 4);
    for (const size_t k : {1, 20, 70, 300})
      index.check_nearest(&queries, k);
  }
}

TEST_P(Search, IncludesPointsAtTheRadiusUnlessStrict) {
  for (const Layout &layout : {xyzi16(), doubles32()}) {
    const Index index(context(), lattice(layout));
    // Just below 1, the square is below 1 as a double and rounds to 1 as a float.
    for (const double radius : {1.0, std::nextafter(1.0, 0.0), std::nextafter(1.0, 2.0)})
      for (const bool strict : {false, true})
        index.check_within(nullptr, {radius, strict, 0});
    EXPECT_GT(index.within(nullptr, {1, false, 0}).indices.size(),
              index.within(nullptr, {1, true, 0}).indices.size());
  }
}

TEST_P(Search, ServesEverySizeAroundALeafAndABranch) {
  for (const size_t count : {0, 1, 2, 31, 32, 33, 65})
    check_searches(scan(xyz12(), count), some_queries(), 1);
  const Cloud queries = some_queries(), none = scan(xyz12(), 0);
  for (const size_t count : {1023, 1024, 1025, 2049}) {
    const Index index(context(), finite_scan(xyz12(), count));
    index.check_nearest(&queries, 9);
    index.check_nearest(&none, 9);
    index.check_within(&none, {1, false, 0});
  }
}

TEST_P(Search, FindsNothingInACloudOfNans) {
  const Cloud cloud = cloud_at(std::vector<Position>(70, {1, kNan, 1}));
  check_searches(cloud, some_queries(), kInfinity);
}

TEST_P(Search, IsExactAmongDuplicatesAndStrays) {
  const Cloud cloud = scan_with_strays();
  const Cloud queries = cloud_at({{0, 0, 0}, {1e-30, 0, 0}, {1e30, 1, 1}, {-3e38, 3e38, 0}});
  const Index index(context(), cloud);
  index.check_nearest(nullptr, 9);
  index.check_within(nullptr, {0.2, false, 12});
  index.check_nearest(&queries, 400);
  for (const bool strict : {false, true})
    index.check_within(&queries, {kInfinity, strict, 0});
}

TEST_P(Search, ReadsEveryLayout) {
  for (const Layout &layout : every_layout())
    check_searches(scan(layout, 90), some_queries(layout), 0.7);
}

TEST_P(Search, KeepsMillimetresInUtmDoubles) {
  check_searches(scan(doubles32(), 300, kUtm), some_queries(doubles32(), kUtm), 0.4);
  const Index index(context(), cloud_at({{kUtm[0], kUtm[1] + 0.002, 0},
                                         {kUtm[0], kUtm[1] + 0.001, 0},
                                         {kUtm[0], kUtm[1] + 0.003, 0}},
                                        doubles32()));
  const Cloud query = cloud_at({{kUtm[0], kUtm[1], 0}}, doubles32());
  EXPECT_EQ(index.nearest(&query, 3).indices, (Indices{1, 0, 2}));
}

TEST_P(Search, ConvertsQueriesToTheTypeOfTheIndex) {
  check_searches(scan(xyz12(), 300, kUtm), some_queries(doubles32(), kUtm), 0.6);
  check_searches(scan(mixed24(), 90), some_queries(xyz12()), 0.6);
  check_searches(scan(xyz12(), 90), cloud_at({{1e300, 0, 0}}, doubles32()), kInfinity);
}

TEST_P(Search, FollowsIndicesAndPaddedRows) {
  Cloud cloud = scan(velodyne22(), 200).in_padded_rows(7, 6), queries = some_queries();
  cloud.indices = Random(3).permutation(150);
  cloud.indices->insert(cloud.indices->end(), {199, 4, 4});
  queries.indices = Indices{74, 3, 3, 0};
  check_searches(cloud, queries, 0.8);
}

TEST_P(Search, GivesEachResultAlone) {
  const Cloud cloud = scan(xyzi16(), kTwoLevels), queries = some_queries();
  const Index index(context(), cloud);
  const gpcl_radius_options radius{1.8, false, 90};
  for (const size_t k : {0, 6, 70}) {
    const auto ask = [&](const char *name) {
      return k ? index.nearest(&queries, k, name) : index.within(&queries, radius, name);
    };
    const Rows pieces{ask("indices").indices, ask("distances").distances, ask("counts").counts,
                      ask("begin").begin};
    EXPECT_TRUE(same_rows(pieces, ask(""))) << "k " << k;
  }
}

TEST_P(Search, IsExactInALargeCloud) {
  const Cloud cloud = scan(xyzi16(), 34000); // three levels
  Indices sampled = Random(5).permutation(cloud.count);
  sampled.resize(24);
  const Cloud queries = cloud.gathered(sampled);
  const Index index(context(), cloud);
  index.check_nearest(&queries, 150);
  index.check_within(&queries, {1.5, false, 0});

  const size_t k = 5;
  const Indices all = index.nearest(nullptr, k, "indices").indices;
  Indices rows;
  for (const int32_t i : sampled)
    rows.insert(rows.end(), &all.at(i * k), &all.at(i * k) + k);
  EXPECT_EQ(rows, brute_nearest(cloud, queries, k).indices);
}

TEST_P(Search, CountsManyDuplicates) {
  const size_t count = 34000;
  const Index index(context(), Cloud(xyz12(), Bytes(count * xyz12().stride)));
  EXPECT_TRUE(index.within(nullptr, {0, false, 0}, "counts").counts ==
              std::vector<uint32_t>(count, count));
  EXPECT_TRUE(index.nearest(nullptr, 1, "indices").indices == Indices(count, 0));

  gpcl_array indices{};
  const gpcl_neighbours outputs{&indices, nullptr, nullptr, nullptr};
  const gpcl_radius_options radius{1, false, 0};
  EXPECT_EQ(gpcl_radius_search(context(), index.get(), nullptr, &radius, &outputs),
            GPCL_ERROR_LIMIT);
  EXPECT_TRUE(mentions(gpcl_last_error(context()), "1156000000 neighbours"));
}

GPCL_RUN_ON_EVERY_BACKEND(Search);

} // namespace
} // namespace core_test
