#include "against_pcl.h"

#include <algorithm>
#include <cmath>

namespace adapter_test {
namespace {

class CropBox : public AgainstPcl {
protected:
  void moveAndTurn() {
    job.transform = {0.8, -0.6, 0, 0.3, 0.6, 0.8, 0, -0.2, 0, 0, 1.1, 0.1};
    job.translation = {0.4f, -0.3f, 0.2f};
    job.rotation = {0.3f, -0.5f, 1.1f};
  }

  Job job{Filter::kCropBox};
};
GPCL_ON_EVERY_BACKEND(CropBox);

TEST_P(CropBox, MatchesPclOnEveryPointType) {
  moveAndTurn();
  for (const Subject &subject : pclPointTypes())
    expectPclsResult(subject, job, withHoles(randomCloud(subject.prototype, 1000, 3)));
}

TEST_P(CropBox, MatchesPclWithEachMixOfTransformTranslationAndRotation) {
  const Job plain = job;
  for (int mix = 0; mix < 8; ++mix) {
    moveAndTurn();
    job.transform = mix & 1 ? job.transform : plain.transform;
    job.translation = mix & 2 ? job.translation : plain.translation;
    job.rotation = mix & 4 ? job.rotation : plain.rotation;
    job.negative = mix % 3 == 0;
    expectPclsResultInEveryForm(job);
  }
}

std::vector<Position> aroundFaces(const Job &job) {
  std::vector<Position> positions;
  for (int axis = 0; axis < 3; ++axis)
    for (const float face : {job.box_min[axis], job.box_max[axis]})
      for (const float value : {std::nextafter(face, -99.f), face, std::nextafter(face, 99.f)}) {
        positions.push_back({0.5f, 0.5f, 0.5f});
        positions.back()[axis] = value;
      }
  return positions;
}

TEST_P(CropBox, KeepsPointsOnItsFaces) {
  job.box_min = {-0.1f, -0.3f, -0.7f};
  for (const Subject *subject : formsOf(job.filter)) {
    const Message input = cloudAt(subject->prototype, aroundFaces(job));
    EXPECT_EQ(expectPclsResult(*subject, job, input).cloud.size(), 12u);
  }
}

TEST_P(CropBox, SkipsANearIdentityAsPclDoes) {
  const Message input = cloudAt(xyzi().prototype, aroundFaces(job));
  for (const float small : {4e-6f, 4e-5f}) {
    job.transform[3] = small;
    job.rotation[2] = small;
    expectPclsResult(xyzi(), job, input);
  }
}

// Points along the +x face of a box that is turned about z, `band` times their range outside it.
std::vector<Position> alongTurnedFace(const Job &job, double band) {
  std::vector<Position> positions;
  for (int i = 0; i < 2000; ++i) {
    const double y = -1.9 + i * 0.0015, angle = job.rotation[2];
    const double x = job.box_max[0] + band * std::hypot(job.box_max[0], y);
    positions.push_back({static_cast<float>(x * std::cos(angle) - y * std::sin(angle)),
                         static_cast<float>(x * std::sin(angle) + y * std::cos(angle)), 0});
  }
  return positions;
}

TEST_P(CropBox, DecidesPointsOnATurnedFaceAsPclDoes) {
#ifndef __x86_64__
  GTEST_SKIP() << "PCL rounds a turned point differently on this architecture";
#endif
  job.rotation = {0, 0, 0.6f};
  const Message input = cloudAt(xyzi().prototype, alongTurnedFace(job, 0));
  const Outcome outcome = expectPclsResult(xyzi(), job, input);
  EXPECT_GT(outcome.cloud.size(), 0u);
  EXPECT_LT(outcome.cloud.size(), input.size());
}

TEST_P(CropBox, BlobAgreesWithPclOutsideTheRoundingBand) {
  job.rotation = {0, 0, 0.6f};
  for (const double band : {-2e-6, 2e-6}) {
    const Message input = cloudAt(blob().prototype, alongTurnedFace(job, band));
    EXPECT_EQ(expectPclsResult(blob(), job, input).cloud.size(), band < 0 ? input.size() : 0);
  }
}

TEST_P(CropBox, TakesInfiniteAndInvertedBounds) {
  job.box_min[0] = -INFINITY;
  job.box_max[1] = INFINITY;
  expectPclsResultInEveryForm(job);
  std::swap(job.box_min[2], job.box_max[2]);
  expectPclsResultInEveryForm(job);
}

TEST_P(CropBox, BlobMatchesPclsBlobInIndicesAndRemovedIndices) {
  job.extract_removed = job.use_indices = true;
  job.indices = randomIndices(2000, 3000);
  for (const bool as_indices : {false, true}) {
    job.as_indices = as_indices;
    expectPclsResult(blob(), job, sampleCloud(blob()));
  }
}

} // namespace
} // namespace adapter_test
