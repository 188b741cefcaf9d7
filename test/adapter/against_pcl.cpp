#include "against_pcl.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

namespace adapter_test {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

std::string describe(const Message &cloud) {
  std::string text = "'" + cloud.header + "' " + std::to_string(cloud.width) + " x " +
                     std::to_string(cloud.height) + (cloud.is_dense ? ", dense, " : ", ") +
                     std::to_string(cloud.data.size()) + " bytes in steps of " +
                     std::to_string(cloud.point_step) + ":";
  for (const Field &field : cloud.fields)
    if (!field.name.empty() && field.offset < cloud.point_step)
      text += " " + field.name + "@" + std::to_string(field.offset);
  return text;
}

AssertionResult sameField(const Message &got, const Message &expected, const Field &field) {
  const std::size_t size = gpcl_type_size(static_cast<gpcl_type>(field.datatype)) * field.count;
  for (std::size_t i = 0; i < got.size(); ++i)
    if (std::memcmp(got.point(i) + field.offset, expected.point(i) + field.offset, size) != 0)
      return AssertionFailure() << field.name << " of point " << i << " is " << got.get(i, field)
                                << ", not " << expected.get(i, field);
  return AssertionSuccess();
}

// PCL sums and normalises in float; the tests' normals never nearly cancel.
AssertionResult sameNormal(const Message &got, const Message &expected, const Field &field) {
  constexpr double kPclsRounding = 2e-6;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const long double ours = got.get(i, field), theirs = expected.get(i, field);
    if (std::isnan(ours) != std::isnan(theirs) || std::abs(ours - theirs) > kPclsRounding)
      return AssertionFailure() << field.name << " of point " << i << " is " << ours << ", not "
                                << theirs;
  }
  return AssertionSuccess();
}

bool isAveraged(const Subject &subject, const Job &job, const std::string &name) {
  if (name == "x" || name == "y" || name == "z")
    return true;
  if (subject.is_blob)
    return name != "rgb" && name != "rgba";
  return job.all_data && (name == "intensity" || name == "curvature");
}

void expectSameVoxels(const Subject &subject, const Job &job, const Message &input,
                      const Outcome &ours, const Outcome &theirs) {
  const Voxels voxels = findVoxels(input, job);
  ASSERT_TRUE(arePclsVoxels(input, voxels, theirs.cloud));
  ASSERT_EQ(describe(ours.cloud), describe(theirs.cloud));
  for (const Field &field : ours.cloud.fields) {
    if (isAveraged(subject, job, field.name))
      EXPECT_TRUE(holdsMeans(input, job, voxels, ours.cloud, field));
    else if (field.name.find("normal_") == 0)
      EXPECT_TRUE(sameNormal(ours.cloud, theirs.cloud, field));
    else
      EXPECT_TRUE(sameField(ours.cloud, theirs.cloud, field));
  }
  EXPECT_EQ(ours.grid, theirs.grid);
  EXPECT_EQ(ours.layout, theirs.layout);
  EXPECT_EQ(ours.neighbors, theirs.neighbors);
}

std::vector<int> sorted(std::vector<int> indices) {
  std::sort(indices.begin(), indices.end());
  return indices;
}

// PCL's order is that of a hash table.
void expectSameSamples(const Job &job, const Outcome &ours, const Outcome &theirs) {
  ASSERT_EQ(describe(ours.cloud), describe(theirs.cloud));
  Job cells(Filter::kVoxelGrid);
  cells.leaf.fill(job.leaf[0]);
  std::vector<int> cell_order;
  for (const std::vector<int> &voxel : findVoxels(theirs.cloud, cells))
    cell_order.insert(cell_order.end(), voxel.begin(), voxel.end());
  if (!job.as_indices) {
    EXPECT_TRUE(sameCloud(ours.cloud,
                          job.keep_organized ? theirs.cloud : gather(theirs.cloud, cell_order)));
  }
  EXPECT_EQ(sorted(ours.indices), sorted(theirs.indices));
  EXPECT_EQ(sorted(ours.removed), sorted(theirs.removed));
}

void expectSameSelection(const Outcome &ours, const Outcome &theirs) {
  EXPECT_TRUE(sameCloud(ours.cloud, theirs.cloud));
  EXPECT_EQ(ours.indices, theirs.indices);
  EXPECT_EQ(ours.removed, theirs.removed);
}

} // namespace

AssertionResult sameCloud(const Message &got, const Message &expected) {
  if (describe(got) != describe(expected))
    return AssertionFailure() << "got " << describe(got) << "\nnot " << describe(expected);
  for (const Field &field : got.fields) {
    AssertionResult same = sameField(got, expected, field);
    if (!same)
      return same;
  }
  return AssertionSuccess();
}

AssertionResult mentions(const std::string &error, const std::string &cause) {
  if (error.find(cause) != std::string::npos)
    return AssertionSuccess();
  return AssertionFailure() << "'" << error << "' does not mention '" << cause << "'";
}

std::vector<const Subject *> formsOf(Filter filter) {
  std::vector<const Subject *> forms{&xyzi(), &lidarPoint()};
  if (blob().has(filter))
    forms.push_back(&blob());
  return forms;
}

Message sampleCloud(const Subject &subject, unsigned seed) {
  return randomCloud(subject.prototype, 3000, 3, seed);
}

void forEveryMixOfOptions(Job job, std::size_t cloud_size,
                          const std::function<void(const Job &)> &check) {
  job.indices = randomIndices(cloud_size * 3 / 5, cloud_size);
  for (int mix = 0; mix < 64; ++mix) {
    SCOPED_TRACE("mix " + std::to_string(mix));
    job.negative = mix & 1;
    job.keep_organized = mix & 2;
    job.extract_removed = mix & 2 || mix & 4; // PCL warns if it must turn this on itself
    job.user_value = mix & 4 ? NAN : static_cast<float>(mix);
    job.use_indices = mix & 8;
    job.as_indices = mix & 16;
    job.in_place = mix & 32;
    job.through_base = mix % 3 == 0;
    check(job);
  }
}

std::string realDataFolder() {
  const char *variable = std::getenv("GPCL_REAL_DATA");
  return variable && *variable ? std::string(variable) + "/" : "";
}

Outcome AgainstPcl::run(const Subject &subject, Job job, const Message &input) {
  job.backend = GetParam();
  Outcome outcome = subject.run(Library::kGpcl, job, input);
  EXPECT_EQ(outcome.error, "");
  EXPECT_EQ(outcome.backend, GetParam());
  return outcome;
}

void AgainstPcl::expectRefusal(const Subject &subject, Job job, const Message &input,
                               const std::string &cause) {
  SCOPED_TRACE(subject.name);
  job.backend = GetParam();
  testing::internal::CaptureStderr();
  const Outcome outcome = subject.run(Library::kGpcl, job, input);
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), outcome.error));
  EXPECT_TRUE(mentions(outcome.error, cause));
  EXPECT_EQ(outcome.backend, GPCL_BACKEND_DEFAULT);
  EXPECT_TRUE(outcome.indices.empty() && outcome.removed.empty());
  if (job.in_place)
    EXPECT_TRUE(sameCloud(outcome.cloud, input));
  else
    EXPECT_TRUE(outcome.cloud.size() == 0 && outcome.cloud.data.empty());
}

Outcome AgainstPcl::expectPclsResult(const Subject &subject, const Job &job, const Message &input) {
  SCOPED_TRACE(subject.name + ", filter " + std::to_string(static_cast<int>(job.filter)));
  Outcome ours = run(subject, job, input);
  const Outcome theirs = subject.run(Library::kPcl, job, input);
  if (job.filter == Filter::kVoxelGrid)
    expectSameVoxels(subject, job, input, ours, theirs);
  else if (job.filter == Filter::kUniformSampling)
    expectSameSamples(job, ours, theirs);
  else
    expectSameSelection(ours, theirs);
  return ours;
}

void AgainstPcl::expectPclsResultInEveryForm(const Job &job) {
  for (const Subject *subject : formsOf(job.filter)) {
    expectPclsResult(*subject, job, sampleCloud(*subject));
    // PCL's blob CropBox keeps NaNs.
    if (!subject->is_blob || job.filter != Filter::kCropBox)
      expectPclsResult(*subject, job, withHoles(sampleCloud(*subject)));
  }
}

Outcome AgainstPcl::expectExactVoxels(const Subject &subject, const Job &job,
                                      const Message &input) {
  SCOPED_TRACE(subject.name);
  Outcome ours = run(subject, job, input);
  const Voxels voxels = findVoxels(input, job);
  for (const Field &field : ours.cloud.fields) {
    if (isAveraged(subject, job, field.name)) {
      EXPECT_TRUE(holdsMeans(input, job, voxels, ours.cloud, field));
    }
  }
  return ours;
}

void expectSamePositions(const Outcome &ours, const Outcome &theirs) {
  EXPECT_EQ(ours.indices, theirs.indices);
  EXPECT_EQ(ours.removed, theirs.removed);
  ASSERT_EQ(ours.cloud.size(), theirs.cloud.size());
  Message expected = ours.cloud;
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected.setPosition(i, theirs.cloud.position(i));
  EXPECT_TRUE(sameCloud(ours.cloud, expected));
}

} // namespace adapter_test
