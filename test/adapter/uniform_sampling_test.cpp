#include "against_pcl.h"

#include <algorithm>

namespace adapter_test {
namespace {

class UniformSampling : public AgainstPcl {
protected:
  static bool hasOptionsOfFilterIndices() { return pclVersion() >= 101500; }

  Job job{Filter::kUniformSampling};
};
GPCL_ON_EVERY_BACKEND(UniformSampling);

TEST_P(UniformSampling, KeepsPclsPointsInCellOrder) {
  for (const float radius : {0.1f, 0.7f, 2.f}) {
    job.leaf.fill(radius);
    expectPclsResultInEveryForm(job);
  }
}

TEST_P(UniformSampling, BreaksPclsNearTiesAsPclDoes) {
  job.leaf.fill(0.001f);
  expectPclsResult(xyzi(), job, randomCloud(xyzi().prototype, 20000, 0.004f));
}

TEST_P(UniformSampling, ListsThePointsThatPclRemoves) {
  job.extract_removed = true;
  expectPclsResultInEveryForm(job);
  job.use_indices = true;
  job.indices = randomIndices(2500, 3000);
  expectPclsResultInEveryForm(job);
}

TEST_P(UniformSampling, KeepsDistantVoxelsApartWhenGridExceedsInt32) {
  // A layer has 2^16 x 2^16 cells, so PCL's 32-bit index is the same for both layers.
  job.leaf.fill(1);
  const Message input = cloudAt(xyzi().prototype, {{0, 0, 1}, {65535, 65535, 0}, {0, 0, 0}});
  EXPECT_TRUE(sameCloud(run(xyzi(), job, input).cloud, gather(input, {2, 1, 0})));
}

TEST_P(UniformSampling, TakesTheOptionsThatPcl115Added) {
  if (!hasOptionsOfFilterIndices())
    GTEST_SKIP() << "needs PCL 1.15";
  job.min_points = 4;
  expectPclsResultInEveryForm(job);
  job.min_points = 0;
  job.extract_removed = job.keep_organized = true;
  for (const bool negative : {false, true})
    for (const bool as_indices : {false, true}) {
      job.negative = negative;
      job.as_indices = as_indices;
      expectPclsResultInEveryForm(job);
    }
}

TEST_P(UniformSampling, NegativeGivesTheOtherPointsInInputOrder) {
  if (!hasOptionsOfFilterIndices())
    GTEST_SKIP() << "needs PCL 1.15";
  const Message input = sampleCloud(xyzi());
  job.extract_removed = true;
  std::vector<int> others = xyzi().run(Library::kPcl, job, input).removed;
  std::sort(others.begin(), others.end());
  job.extract_removed = false;
  job.negative = true;
  EXPECT_TRUE(sameCloud(run(xyzi(), job, input).cloud, gather(input, others)));
}

} // namespace
} // namespace adapter_test
