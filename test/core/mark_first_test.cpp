#include "support/backends.h"

namespace core_test {
namespace {

class MarkFirstInBucket : public OnBackend {
protected:
  static Bytes markers_of(const Indices &buckets) {
    const Outcome got = check(mark_first([=](const Cloud &) { return buckets; }), cloud_at({}));
    return got.get<uint8_t>("markers");
  }
};
GPCL_RUN_ON_EVERY_BACKEND(MarkFirstInBucket);

TEST_P(MarkFirstInBucket, MarksEachBucketOnceAtItsEarliestPoint) {
  EXPECT_EQ(markers_of({6, -1, 0, 6, 0, 2, -1}), (Bytes{1, 0, 1, 0, 0, 1, 0}));
}

TEST_P(MarkFirstInBucket, MarksNothingWithoutABucket) {
  EXPECT_EQ(markers_of(Indices(300, -1)), Bytes(300, 0));
}

TEST_P(MarkFirstInBucket, MarksEveryPointThatIsAlone) {
  EXPECT_EQ(markers_of(Random(1).permutation(3000)), Bytes(3000, 1));
}

TEST_P(MarkFirstInBucket, MarksOnePointOfALargeBucket) {
  Bytes first_only(kLarge, 0);
  first_only[0] = 1;
  EXPECT_TRUE(markers_of(Indices(kLarge, 7)) == first_only);
}

TEST_P(MarkFirstInBucket, LeadsWithHashAndCompactToTheFirstPointPolicy) {
  const Cloud cloud = scan(velodyne22(), 3000);
  const Indices buckets = check(hash_buckets(cubes(0.7)), cloud).get<int32_t>("bucket_of_point");
  Bytes markers = markers_of(buckets);
  EXPECT_TRUE(
      has_same_bits(check(compact([&](const Cloud &) { return markers; }), cloud, only("points")),
                    check(voxel_grid(voxels(0.7, GPCL_POLICY_FIRST)), cloud, only("points"))));
}

} // namespace
} // namespace core_test
