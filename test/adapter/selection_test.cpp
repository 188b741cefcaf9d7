// The options that CropBox and PassThrough have from pcl::FilterIndices.
#include "against_pcl.h"

#include <functional>

namespace adapter_test {
namespace {

class Selection : public AgainstPcl {
protected:
  static void forEveryJob(const std::function<void(const Job &)> &check) {
    for (const Filter filter : {Filter::kCropBox, Filter::kPassThrough}) {
      Job job(filter);
      job.field = "y";
      job.min = -1;
      job.max = 0.5;
      forEveryMixOfOptions(job, 500, check);
    }
  }

  static Message organized(const Message &prototype) {
    Message cloud = withHoles(randomCloud(prototype, 500, 3));
    cloud.reshape(25, 20);
    return cloud;
  }
};
GPCL_ON_EVERY_BACKEND(Selection);

TEST_P(Selection, MatchesPclWithEveryMixOfOptions) {
  const Message input = organized(xyzi().prototype);
  forEveryJob([&](const Job &job) { expectPclsResult(xyzi(), job, input); });
}

// PCL's blobs ignore indices, list the wrong points as removed, keep their first user value and
// look for x, y and z in one place.
TEST_P(Selection, BlobDoesWhatPclsTypedFormDoes) {
  const Message typed = organized(xyzi().prototype);
  Message input = organized(packedPrototype({{"ring", 0, GPCL_UINT16}, {"z"}, {"y"}, {"x"}}));
  for (std::size_t i = 0; i < input.size(); ++i)
    input.setPosition(i, typed.position(i));
  forEveryJob([&](const Job &job) {
    const Outcome ours = run(blob(), job, input), theirs = xyzi().run(Library::kPcl, job, typed);
    expectSamePositions(ours, theirs);
  });
}

TEST_P(Selection, KeepsOrganizedWithoutBeingAskedForRemovedIndices) {
  Job job(Filter::kCropBox);
  job.keep_organized = true;
  const Message input = organized(lidarPoint().prototype);
  const Outcome unasked = run(lidarPoint(), job, input);
  job.extract_removed = true;
  const Outcome asked = expectPclsResult(lidarPoint(), job, input);
  EXPECT_TRUE(sameCloud(unasked.cloud, asked.cloud));
  EXPECT_EQ(unasked.removed, asked.removed);
}

TEST_P(Selection, KeepsPaddedRowsOrganized) {
  Job job(Filter::kCropBox);
  job.keep_organized = true;
  const Message packed = organized(blob().prototype);
  const Message output = run(blob(), job, withPaddedRows(packed, 20, 6)).cloud;
  EXPECT_TRUE(sameCloud(output, withPaddedRows(run(blob(), job, packed).cloud, 20, 6)));
}

TEST_P(Selection, KeepsTheRowsOfATypedCloudThatLosesNoPoint) {
  Message input = randomCloud(xyzi().prototype, 500, 0.5f);
  input.reshape(25, 20);
  for (const Filter filter : {Filter::kCropBox, Filter::kPassThrough})
    EXPECT_EQ(expectPclsResult(xyzi(), Job(filter), input).cloud.height, 20u);
}

TEST_P(Selection, FollowsIndicesAsManyAsThePoints) {
  Job job(Filter::kPassThrough);
  job.use_indices = true;
  job.indices = {2, 0, 0};
  const Message input = randomCloud(xyzi().prototype, 3, 1);
  EXPECT_TRUE(sameCloud(run(xyzi(), job, input).cloud, gather(input, job.indices)));
}

} // namespace
} // namespace adapter_test
