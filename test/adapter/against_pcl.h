// The fixture of the cases: it runs a job on the back end under test and judges the outcome.
#pragma once

#include "on_backend.h"
#include "subject.h"
#include "voxel_reference.h"

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace adapter_test {

constexpr Filter kFilters[] = {Filter::kVoxelGrid, Filter::kCropBox, Filter::kPassThrough,
                               Filter::kUniformSampling};

// Header, shape, is_dense, fields, and the bytes of every field.
testing::AssertionResult sameCloud(const Message &got, const Message &expected);

testing::AssertionResult mentions(const std::string &error, const std::string &cause);

// A PCL point type, a user's point type and the blob, if it has `filter`.
std::vector<const Subject *> formsOf(Filter filter);

// About four points to a voxel of the default Job, and a sixth of them in its box.
Message sampleCloud(const Subject &subject, unsigned seed = 1);

// Calls `check` with `job` and each mix of the options that come from pcl::FilterIndices.
void forEveryMixOfOptions(Job job, std::size_t cloud_size,
                          const std::function<void(const Job &)> &check);

// The folder in GPCL_REAL_DATA, with a slash after it; empty if that is not set.
std::string realDataFolder();

class AgainstPcl : public OnBackend {
protected:
  // Expects success, on the back end under test.
  static Outcome run(const Subject &subject, Job job, const Message &input);

  // Expects an error that names `cause`, and no output.
  static void expectRefusal(const Subject &subject, Job job, const Message &input,
                            const std::string &cause);

  // Expects PCL's outcome, as far as the contract promises it for this filter. Returns gpcl's.
  static Outcome expectPclsResult(const Subject &subject, const Job &job, const Message &input);

  // The same, for every form of the job's filter, on sampleCloud() with and without holes.
  static void expectPclsResultInEveryForm(const Job &job);

  // For inputs on which PCL is wrong: expects the exact reference's mean in every field.
  static Outcome expectExactVoxels(const Subject &subject, const Job &job, const Message &input);
};

// The same indices and positions, for clouds whose other fields differ.
void expectSamePositions(const Outcome &ours, const Outcome &theirs);

} // namespace adapter_test
