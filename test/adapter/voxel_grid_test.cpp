#include "against_pcl.h"

#include <algorithm>
#include <cmath>

namespace adapter_test {
namespace {

class VoxelGrid : public AgainstPcl {
protected:
  Job job{Filter::kVoxelGrid};
};
GPCL_ON_EVERY_BACKEND(VoxelGrid);

TEST_P(VoxelGrid, MatchesPclOnSeededRandomClouds) {
  const Position leaves[] = {{0.1f, 0.1f, 0.1f}, {0.3f, 1, 0.05f}, {2, 2, 2}, {50, 50, 50}};
  unsigned seed = 0;
  for (const Position &leaf : leaves)
    for (const std::size_t count : {2, 33, 1025, 20000}) {
      job.leaf = leaf;
      expectPclsResult(xyzi(), job, randomCloud(xyzi().prototype, count, 8, ++seed));
    }
}

TEST_P(VoxelGrid, MatchesPclInEveryForm) {
  expectPclsResultInEveryForm(job);
}

TEST_P(VoxelGrid, MatchesPclOnEveryPointType) {
  for (const bool all_data : {true, false})
    for (const Subject &subject : pclPointTypes()) {
      job.all_data = all_data;
      expectPclsResult(subject, job, withHoles(randomCloud(subject.prototype, 1000, 2)));
    }
}

TEST_P(VoxelGrid, PutsPointsOnCellFacesWherePclDoes) {
  for (const float leaf : {0.1f, 0.2f, 0.3f, 0.25f}) {
    std::vector<Position> positions;
    for (int cell = -60; cell <= 60; ++cell) {
      const float face = cell * leaf;
      for (const float x : {std::nextafter(face, -99.f), face, std::nextafter(face, 99.f)})
        positions.insert(positions.end(), {{x, 0.01f, 0.01f}, {0.01f, x, -0.f}, {face, face, x}});
    }
    job.leaf.fill(leaf);
    for (const Subject *subject : formsOf(job.filter))
      expectPclsResult(*subject, job, cloudAt(subject->prototype, positions));
  }
}

TEST_P(VoxelGrid, DropsVoxelsWithTooFewPoints) {
  job.min_points = 4;
  job.save_layout = true;
  expectPclsResultInEveryForm(job);
}

TEST_P(VoxelGrid, FillsTheLeafLayoutAsPclDoes) {
  job.save_layout = true;
  expectPclsResultInEveryForm(job);
  job.leaf = {0.1f, 0.1f, 100000};
  expectPclsResultInEveryForm(job);
}

TEST_P(VoxelGrid, AppliesAFilterFieldAsPclDoes) {
  job.field = "z";
  job.min = -1;
  job.max = 1.5;
  for (const bool negative : {false, true}) {
    job.negative = negative;
    expectPclsResultInEveryForm(job);
  }
}

TEST_P(VoxelGrid, PassesLimitsThemselvesAndNanInTheFilterField) {
  Message input = cloudAt(xyzi().prototype, {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}});
  const float values[] = {10, 15, 20, NAN};
  for (int i = 0; i < 4; ++i)
    input.set(i, input.field("intensity"), values[i]);
  job.field = "intensity";
  job.min = 10;
  job.max = 20;
  EXPECT_EQ(expectPclsResult(xyzi(), job, input).cloud.size(), 4u);
  job.negative = true;
  EXPECT_EQ(expectPclsResult(xyzi(), job, input).cloud.size(), 3u);
}

TEST_P(VoxelGrid, ComparesAFilterFieldInItsOwnType) {
  job.field = "ring";
  job.min = 10;
  job.max = 50;
  for (const Subject *subject : {&lidarPoint(), &blob()})
    expectExactVoxels(*subject, job, sampleCloud(*subject));
}

TEST_P(VoxelGrid, HonoursRepeatedAndUnsortedIndices) {
  job.use_indices = true;
  job.indices = randomIndices(4000, 3000);
  expectPclsResult(xyzi(), job, withHoles(sampleCloud(xyzi())));
  expectExactVoxels(blob(), job, sampleCloud(blob()));
}

TEST_P(VoxelGrid, ConfinesNanAndHugeValuesToTheirVoxelAndField) {
  const Subject &subject = pclPointType("PointXYZINormal");
  Message input = sampleCloud(subject);
  for (const char *component : {"normal_x", "normal_y", "normal_z"})
    input.set(5, input.field(component), NAN);
  input.set(6, input.field("intensity"), NAN);
  input.set(7, input.field("curvature"), 1e30f);
  input.set(8, input.field("intensity"), INFINITY);
  expectPclsResult(subject, job, input);
}

TEST_P(VoxelGrid, AveragesANormalThatIsNanInPart) {
  const Subject &subject = pclPointType("PointNormal");
  Message input = cloudAt(subject.prototype, {{0.1f, 0, 0}, {0.2f, 0, 0}});
  input.set(0, input.field("normal_y"), NAN);
  const Message output = run(subject, job, input).cloud;
  for (const char *component : {"normal_x", "normal_y", "normal_z"})
    EXPECT_TRUE(holdsMeans(input, job, {{0, 1}}, output, output.field(component)));
}

TEST_P(VoxelGrid, BoxSpansOnlyThePointsThatPassTheLimits) {
  const Message input = cloudAt(xyzi().prototype, {{1, 1, 0}, {9, 9, 0.1f}});
  job.field = "z";
  job.max = 0.1; // just below 0.1f
  EXPECT_EQ(run(xyzi(), job, input).grid, (std::vector<int>{1, 1, 0, 1, 1, 0, 1, 1, 1, 1, 1, 1}));
  job.max = -1;
  EXPECT_EQ(run(xyzi(), job, input).grid, std::vector<int>(12, 0));
}

TEST_P(VoxelGrid, KeepsPclOrderWhenGridExceedsInt32) {
  job.leaf.fill(0.1f);
  for (const Subject *subject : formsOf(job.filter)) {
    Message input = sampleCloud(*subject);
    input.setPosition(10, {1e5f, -1e5f, 1e5f});
    expectExactVoxels(*subject, job, input);
    input.setPosition(11, {-1e30f, 1e30f, 0});
    expectExactVoxels(*subject, job, input);
  }
}

TEST_P(VoxelGrid, FiltersButNamesNoLeafWhenTheLayoutIsTooLarge) {
  Message input = sampleCloud(xyzi());
  input.setPosition(10, {1e5f, -1e5f, 1e5f});
  job.save_layout = true;
  testing::internal::CaptureStderr();
  const Outcome outcome = expectExactVoxels(xyzi(), job, input);
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), "leaf layout"));
  EXPECT_EQ(outcome.neighbors, std::vector<int>(26, -1));
}

TEST_P(VoxelGrid, BlobMergesColourAndAveragesNormalsAndLabelsAsPclsBlobDoes) {
  const Message prototype = packedPrototype(
      {{"label"}, {"x"}, {"y"}, {"z"}, {"rgb"}, {"normal_x"}, {"normal_y"}, {"normal_z"}});
  expectPclsResult(blob(), job, randomCloud(prototype, 3000, 3));
}

TEST_P(VoxelGrid, BlobAveragesEachElementInItsOwnType) {
  const Message prototype = packedPrototype({{"flag", 0, GPCL_UINT8},
                                             {"x"},
                                             {"y"},
                                             {"z"},
                                             {"echo", 0, GPCL_INT16, 3},
                                             {"histogram", 0, GPCL_FLOAT32, 4},
                                             {"time", 0, GPCL_FLOAT64}});
  expectExactVoxels(blob(), job, randomCloud(prototype, 3000, 3));
}

TEST_P(VoxelGrid, BlobTakesDoubleCoordinates) {
  const Message prototype = packedPrototype(
      {{"x", 0, GPCL_FLOAT64}, {"y", 0, GPCL_FLOAT64}, {"z", 0, GPCL_FLOAT64}, {"intensity"}});
  for (const bool all_data : {true, false}) {
    job.all_data = all_data;
    expectExactVoxels(blob(), job, randomCloud(prototype, 3000, 3));
  }
}

TEST_P(VoxelGrid, BlobWithoutAllDataListsXyzOnly) {
  const Message input = randomCloud(packedPrototype({{"t"}, {"x"}, {"y"}, {"z"}}), 3000, 3);
  job.all_data = false;
  for (const bool in_place : {false, true}) {
    job.in_place = in_place;
    const Message output = expectExactVoxels(blob(), job, input).cloud;
    EXPECT_EQ(output.fields.size(), 3u);
    EXPECT_EQ(output.point_step, 12u);
    EXPECT_EQ(output.data.size(), 12 * output.size());
  }
}

TEST_P(VoxelGrid, BlobWithoutAllDataFitsTheFieldsThatPclRestoresInPlace) {
  job.all_data = false;
  job.in_place = job.through_base = true;
  const Message output = run(blob(), job, sampleCloud(blob())).cloud;
  const Message input = sampleCloud(blob());
  EXPECT_EQ(output.point_step, input.point_step);
  EXPECT_TRUE(holdsMeans(input, job, findVoxels(input, job), output, output.field("z")));
}

// Of each voxel, the point for which `cost` is least, in input order.
template <typename Cost>
Message cheapestOfEachVoxel(const Message &input, const Job &job, const Cost &cost) {
  std::vector<int> chosen;
  for (const std::vector<int> &voxel : findVoxels(input, job))
    chosen.push_back(*std::min_element(voxel.begin(), voxel.end(),
                                       [&](int a, int b) { return cost(a) < cost(b); }));
  std::sort(chosen.begin(), chosen.end());
  return gather(input, chosen);
}

TEST_P(VoxelGrid, FirstPolicyKeepsEachVoxelsFirstPointWhole) {
  job.policy = GPCL_POLICY_FIRST;
  job.all_data = false;
  for (const Subject *subject : formsOf(job.filter)) {
    const Message input = sampleCloud(*subject);
    const Message expected = cheapestOfEachVoxel(input, job, [](int index) { return index; });
    EXPECT_TRUE(sameCloud(run(*subject, job, input).cloud, expected));
  }
}

TEST_P(VoxelGrid, NearestPolicyKeepsThePointNearestEachCentre) {
  job.policy = GPCL_POLICY_NEAREST;
  job.leaf.fill(1);
  const Message input = sampleCloud(lidarPoint());
  const auto distance = [&](int index) {
    double squares = 0;
    for (const double coordinate : input.position(index))
      squares += std::pow(coordinate - std::floor(coordinate) - 0.5, 2);
    return squares;
  };
  EXPECT_TRUE(
      sameCloud(run(lidarPoint(), job, input).cloud, cheapestOfEachVoxel(input, job, distance)));
}

} // namespace
} // namespace adapter_test
