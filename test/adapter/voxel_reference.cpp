#include "voxel_reference.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <numeric>

namespace adapter_test {
namespace {

const char *const kAxes[] = {"x", "y", "z"};

struct Mean {
  long double value = 0;
  long double largest = 0;
};

Mean meanOf(const Message &input, const std::vector<int> &voxel, const Field &field,
            std::size_t element) {
  Mean mean;
  for (const int index : voxel) {
    const long double value = input.get(index, field, element);
    mean.value += value;
    mean.largest = std::max(mean.largest, std::abs(value));
  }
  mean.value /= voxel.size();
  return mean;
}

bool passesLimits(const Message &input, int index, const Job &job) {
  if (job.field.empty())
    return true;
  const long double value = input.get(index, input.field(job.field));
  return job.negative ? !(value > job.min && value < job.max)
                      : !(value < job.min || value > job.max);
}

long double cellOf(const Message &input, int index, int axis, float leaf) {
  const Field &field = input.field(kAxes[axis]);
  const long double value = input.get(index, field);
  if (field.datatype == GPCL_FLOAT64)
    return std::floor(static_cast<double>(value) * (1.0 / leaf));
  return std::floor(static_cast<float>(value) * (1.0f / leaf));
}

long double ulpAt(long double magnitude, const Field &field, const Job &job) {
  for (int axis = 0; axis < 3; ++axis)
    if (field.name == kAxes[axis])
      magnitude = std::max<long double>(magnitude, std::min(job.leaf[axis], 1.0f));
  if (magnitude == 0)
    return 0;
  return std::ldexp(field.datatype == GPCL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON,
                    std::ilogb(magnitude));
}

bool isMean(long double got, const Mean &mean, const Field &field, const Job &job, bool lone) {
  if (field.datatype != GPCL_FLOAT32 && field.datatype != GPCL_FLOAT64)
    return got == std::trunc(mean.value);
  if (std::isnan(mean.value))
    return std::isnan(got);
  if (lone || std::isinf(mean.value))
    return got == mean.value;
  return std::abs(got - mean.value) <= ulpAt(mean.largest, field, job);
}

testing::AssertionResult wrongCount(const Message &centroids, const Voxels &voxels) {
  return testing::AssertionFailure()
         << centroids.size() << " points for " << voxels.size() << " voxels";
}

} // namespace

Voxels findVoxels(const Message &input, const Job &job) {
  std::vector<int> indices = job.indices;
  if (!job.use_indices) {
    indices.resize(input.size());
    std::iota(indices.begin(), indices.end(), 0);
  }
  std::map<std::array<long double, 3>, std::vector<int>> by_cell;
  for (const int index : indices) {
    std::array<long double, 3> zyx{};
    for (int axis = 0; axis < 3; ++axis)
      zyx[2 - axis] = cellOf(input, index, axis, job.leaf[axis]);
    if (std::isfinite(zyx[0] + zyx[1] + zyx[2]) && passesLimits(input, index, job))
      by_cell[zyx].push_back(index);
  }
  Voxels voxels;
  for (auto &cell : by_cell)
    if (cell.second.size() >= job.min_points)
      voxels.push_back(std::move(cell.second));
  return voxels;
}

testing::AssertionResult arePclsVoxels(const Message &input, const Voxels &voxels,
                                       const Message &centroids) {
  if (centroids.size() != voxels.size())
    return wrongCount(centroids, voxels);
  for (const char *axis : kAxes)
    for (std::size_t v = 0; v < voxels.size(); ++v) {
      const Mean mean = meanOf(input, voxels[v], input.field(axis), 0);
      const long double summing_error = voxels[v].size() * FLT_EPSILON * mean.largest;
      if (!(std::abs(centroids.get(v, centroids.field(axis)) - mean.value) <= summing_error))
        return testing::AssertionFailure() << "PCL's voxel " << v << " differs in " << axis;
    }
  return testing::AssertionSuccess();
}

testing::AssertionResult holdsMeans(const Message &input, const Job &job, const Voxels &voxels,
                                    const Message &centroids, const Field &field) {
  if (centroids.size() != voxels.size())
    return wrongCount(centroids, voxels);
  const Field &source = input.field(field.name);
  for (std::size_t v = 0; v < voxels.size(); ++v)
    for (std::size_t element = 0; element < field.count; ++element) {
      const Mean mean = meanOf(input, voxels[v], source, element);
      const long double got = centroids.get(v, field, element);
      if (!isMean(got, mean, field, job, voxels[v].size() == 1))
        return testing::AssertionFailure()
               << field.name << " of voxel " << v << " (" << voxels[v].size() << " points) is "
               << got << ", off the mean by " << got - mean.value;
    }
  return testing::AssertionSuccess();
}

} // namespace adapter_test
