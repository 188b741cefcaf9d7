#include "support/backends.h"

namespace core_test {
namespace {

using HashBuckets = OnBackend;
GPCL_RUN_ON_EVERY_BACKEND(HashBuckets);

TEST_P(HashBuckets, NumbersBucketsInCellOrderAndListsTheirPointsInInputOrder) {
  const Cloud cloud =
      cloud_at({{0, 0, 1}, {1, 0, 0}, {kNan, 0, 0}, {0, 1, 0}, {1.5, 0.5, 0.5}, {-1, 0, 0}});
  const Outcome got = check(hash_buckets(cubes(1)), cloud);
  EXPECT_EQ(got.get<int32_t>("bucket_of_point"), (Indices{3, 1, -1, 2, 1, 0}));
  EXPECT_EQ(got.get<int32_t>("order"), (Indices{5, 1, 4, 3, 0}));
  EXPECT_EQ(got.get<int32_t>("begin"), (Indices{0, 1, 3, 4}));
  EXPECT_EQ(got.get<int32_t>("end"), (Indices{1, 3, 4, 5}));
  EXPECT_EQ(got.get<int32_t>("count"), (Indices{1, 2, 1, 1}));
}

TEST_P(HashBuckets, FollowsTheAnchor) {
  for (const gpcl_anchor anchor : {GPCL_ANCHOR_MINIMUM, GPCL_ANCHOR_GIVEN})
    check(hash_buckets({{0.3, 0.7, 1.1}, anchor, {0.1, -7.3, 100}}), scan(xyzi16(), 2000));
}

TEST_P(HashBuckets, PutsPointsOnAFaceWhereTheFormulaDoes) {
  check(hash_buckets(cubes(0.1)), points_on_faces(0.1, 2000));
}

TEST_P(HashBuckets, KeepsCellOrderPast64BitsOfCells) {
  check(hash_buckets(cubes(1e-7)), scan(xyzi16(), 2000));
}

TEST_P(HashBuckets, KeepsInputOrderInBucketsOfThousands) {
  check(hash_buckets(cubes(100)), scan(xyz12(), 20000));
}

} // namespace
} // namespace core_test
