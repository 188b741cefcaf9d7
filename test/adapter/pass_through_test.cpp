#include "against_pcl.h"

#include <cmath>

namespace adapter_test {
namespace {

class PassThrough : public AgainstPcl {
protected:
  static Message withIntensities(const Subject &subject, const std::vector<float> &values) {
    Message cloud = randomCloud(subject.prototype, values.size(), 1);
    for (std::size_t i = 0; i < values.size(); ++i)
      cloud.set(i, cloud.field("intensity"), values[i]);
    return cloud;
  }

  void limit(const char *field, double min, double max) {
    job.field = field;
    job.min = min;
    job.max = max;
  }

  Job job{Filter::kPassThrough};
};
GPCL_ON_EVERY_BACKEND(PassThrough);

TEST_P(PassThrough, MatchesPclInEveryForm) {
  limit("z", -0.7, 1.3);
  job.extract_removed = true;
  for (const bool negative : {false, true}) {
    job.negative = negative;
    expectPclsResultInEveryForm(job);
  }
}

TEST_P(PassThrough, TestsOnlyFinitenessWithoutAField) {
  job.extract_removed = true;
  for (const bool negative : {false, true}) {
    job.negative = negative;
    expectPclsResultInEveryForm(job);
  }
}

TEST_P(PassThrough, TreatsLimitsAndNonFiniteValuesAsEachOfPclsFormsDoes) {
  limit("intensity", 0.1, 2);
  job.extract_removed = true;
  for (const Subject *subject : {&xyzi(), &blob()})
    for (const bool negative : {false, true}) {
      job.negative = negative;
      const std::vector<float> values{0, std::nextafter(0.1f, 0.f), 0.1f, 1, 2, 3, NAN, INFINITY};
      expectPclsResult(*subject, job, withIntensities(*subject, values));
    }
}

TEST_P(PassThrough, ComparesAFieldInItsOwnType) {
  limit("ring", 10, 50);
  job.as_indices = true;
  for (const Subject *subject : {&lidarPoint(), &blob()}) {
    const Message input = sampleCloud(*subject);
    std::vector<int> expected;
    for (std::size_t i = 0; i < input.size(); ++i) {
      const long double ring = input.get(i, input.field("ring"));
      if (ring >= 10 && ring <= 50)
        expected.push_back(static_cast<int>(i));
    }
    EXPECT_EQ(run(*subject, job, input).indices, expected);
  }
}

} // namespace
} // namespace adapter_test
