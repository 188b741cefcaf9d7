#include "reference.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace pointnet_test {
namespace {

bool is_finite(const float *p) {
  return std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]);
}

float squared_distance(const float *a, const float *b) {
  const float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  return (x * x + y * y) + z * z;
}

int32_t bits_of(float value) {
  int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

float float_of(int32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// The weight of one element of the groups, which have three slots.
float weight_of(size_t element, const Points &features, const Rows<int32_t> &indices,
                gpcl_feature_layout layout, const Floats &weights) {
  const size_t slots = layout == GPCL_POINTS_FIRST ? 3 : 3 * indices.sizes[0];
  return weights[element / (slots * features.width) * slots + element % slots];
}

// z, y and x.
Ints cell_of(const float *point, const gpcl_detector_options &options) {
  Ints cell;
  for (int axis = 2; axis >= 0; --axis) {
    const auto low = static_cast<float>(options.range[axis]);
    const auto size = static_cast<float>(options.voxel_size[axis]);
    const float cells = std::round((static_cast<float>(options.range[3 + axis]) - low) / size);
    const float number = std::floor((point[axis] - low) / size);
    if (!(number >= 0 && number < cells))
      return {-1, -1, -1};
    cell.push_back(static_cast<int32_t>(number));
  }
  return cell;
}

void sample_cloud(const Points &points, int32_t begin, int32_t size, int32_t samples,
                  const gpcl_sampling_options &options, Ints &indices) {
  constexpr float kOrigin[3] = {}, kNever = -1;
  Floats nearest(size, kNever);
  int32_t taken = -1;
  for (int32_t i = size - 1; i >= 0; --i) {
    const float *point = points.row(begin + i);
    if (!is_finite(point))
      continue;
    taken = i;
    if (!options.skip_near_origin || squared_distance(point, kOrigin) > 1e-3)
      nearest[i] = INFINITY;
  }
  for (int32_t sample = 0; sample < samples; ++sample) {
    indices.push_back((taken < 0 ? 0 : taken) + (options.index_whole_batch ? begin : 0));
    const int32_t last = taken;
    float farthest = kNever;
    for (int32_t i = 0; i < size; ++i) {
      if (nearest[i] == kNever)
        continue;
      const float distance = squared_distance(points.row(begin + i), points.row(begin + last));
      nearest[i] = distance < nearest[i] ? distance : nearest[i];
      if (nearest[i] > farthest) {
        farthest = nearest[i];
        taken = i;
      }
    }
  }
}

// Calls visit(element of the groups, element of the features), slot by slot for each channel. The
// second is kEmpty in a cloud with no points, and kOutOfRange for a bad index.
constexpr long kEmpty = -1, kOutOfRange = -2;

template <typename Visit>
void visit_groups(const Points &features, const Rows<int32_t> &indices, gpcl_feature_layout layout,
                  Visit visit) {
  const long channels = features.width, nsample = indices.width;
  const bool points_first = layout == GPCL_POINTS_FIRST;
  long first_point = 0, first_centre = 0;
  for (size_t b = 0; b < features.sizes.size(); ++b) {
    const long points = features.sizes[b], centres = indices.sizes[b];
    for (long c = 0; c < channels; ++c) {
      for (long slot = 0; slot < centres * nsample; ++slot) {
        const long m = slot / nsample, s = slot % nsample, n = indices.row(first_centre + m)[s];
        const long group = points_first ? m * channels + c : c * centres + m;
        const long feature = points_first ? n * channels + c : c * points + n;
        const long missing = points == 0 ? kEmpty : kOutOfRange;
        visit((first_centre * channels + group) * nsample + s,
              n >= 0 && n < points ? first_point * channels + feature : missing);
      }
    }
    first_point += points;
    first_centre += centres;
  }
}

} // namespace

Balls expected_balls(const Points &points, const Points &centres, double radius, size_t nsample) {
  const float limit = static_cast<float>(radius) * static_cast<float>(radius);
  Balls balls{Ints(centres.count() * nsample), Ints(centres.count())};
  size_t begin = 0, centre = 0;
  for (size_t cloud = 0; cloud < points.sizes.size(); begin += points.sizes[cloud++]) {
    for (const size_t end = centre + centres.sizes[cloud]; centre < end; ++centre) {
      int32_t *slots = &balls.indices[centre * nsample];
      size_t hits = 0;
      for (int32_t i = 0; i < points.sizes[cloud] && hits < nsample; ++i)
        if (squared_distance(centres.row(centre), points.row(begin + i)) < limit)
          slots[hits++] = i;
      balls.counts[centre] = static_cast<int32_t>(hits);
      for (; hits < nsample; ++hits)
        slots[hits] = slots[0];
    }
  }
  return balls;
}

Ints expected_samples(const Points &points, const Ints &samples,
                      const gpcl_sampling_options &options) {
  Ints indices;
  int32_t begin = 0;
  for (size_t cloud = 0; cloud < points.sizes.size(); begin += points.sizes[cloud++])
    sample_cloud(points, begin, points.sizes[cloud], samples[cloud], options, indices);
  return indices;
}

Ints expected_groups(const Points &features, const Rows<int32_t> &indices,
                     gpcl_feature_layout layout) {
  Ints groups(indices.values.size() * features.width);
  visit_groups(features, indices, layout, [&](long group, long feature) {
    const int32_t missing = feature == kEmpty ? 0 : kNanBits;
    groups[group] = feature >= 0 ? bits_of(features.values[feature]) : missing;
  });
  return groups;
}

Ints expected_gradient(const Points &features, const Rows<int32_t> &indices,
                       gpcl_feature_layout layout, const Floats &of_groups) {
  struct Sum {
    float of_runs, of_this_run;
    int terms;
  };
  std::vector<Sum> sums(features.values.size());
  visit_groups(features, indices, layout, [&](long group, long feature) {
    if (feature < 0)
      return;
    Sum &sum = sums[feature];
    sum.of_this_run += of_groups[group];
    if (++sum.terms == 256)
      sum = {sum.of_runs + sum.of_this_run, 0, 0};
  });
  Ints gradient(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    const float total = sums[i].of_runs + sums[i].of_this_run;
    gradient[i] = std::isnan(total) ? kNanBits : bits_of(total);
  }
  return gradient;
}

Neighbours expected_nearest(const Points &points, const Points &queries, size_t k) {
  Neighbours found;
  for (size_t cloud = 0, first = 0, query = 0; cloud < points.sizes.size();
       first += points.sizes[cloud++])
    for (int32_t n = 0; n < queries.sizes[cloud]; ++n, ++query) {
      std::vector<std::pair<float, int32_t>> all;
      for (int32_t i = 0; i < points.sizes[cloud]; ++i)
        if (is_finite(points.row(first + i)) && is_finite(queries.row(query)))
          all.emplace_back(squared_distance(points.row(first + i), queries.row(query)), i);
      std::partial_sort(all.begin(), all.begin() + static_cast<long>(std::min(k, all.size())),
                        all.end());
      all.resize(k, {INFINITY, -1});
      for (const auto &[distance, index] : all) {
        found.indices.push_back(index);
        found.distances.push_back(bits_of(distance));
      }
    }
  return found;
}

Neighbours expected_three(const Points &unknown, const Points &known, bool index_whole_batch) {
  Neighbours found = expected_nearest(known, unknown, 3);
  int32_t first = 0;
  for (size_t cloud = 0, slot = 0; cloud < known.sizes.size(); first += known.sizes[cloud++])
    for (int32_t n = 0; n < 3 * unknown.sizes[cloud]; ++n, ++slot) {
      const float distance = std::sqrt(float_of(found.distances[slot]));
      found.distances[slot] = bits_of(distance);
      found.indices[slot] = (std::isinf(distance) ? 0 : found.indices[slot]) +
                            (index_whole_batch && known.sizes[cloud] > 0 ? first : 0);
    }
  return found;
}

Ints expected_interpolation(const Points &features, const Rows<int32_t> &indices,
                            gpcl_feature_layout layout, const Floats &weights) {
  const Ints groups = expected_groups(features, indices, layout);
  const auto term = [&](size_t element) {
    return weight_of(element, features, indices, layout, weights) * float_of(groups[element]);
  };
  Ints sums;
  for (size_t i = 0; i < groups.size(); i += 3) {
    const float sum = features.values.empty() ? 0 : (term(i) + term(i + 1)) + term(i + 2);
    sums.push_back(std::isnan(sum) ? kNanBits : bits_of(sum));
  }
  return sums;
}

Ints expected_weighted_gradient(const Points &features, const Rows<int32_t> &indices,
                                gpcl_feature_layout layout, const Floats &weights,
                                const Floats &of_interpolated) {
  Floats of_groups(3 * of_interpolated.size());
  for (size_t i = 0; i < of_groups.size(); ++i)
    of_groups[i] = weight_of(i, features, indices, layout, weights) * of_interpolated[i / 3];
  return expected_gradient(features, indices, layout, of_groups);
}

Voxels expected_voxels(const Points &points, const gpcl_detector_options &options) {
  Voxels results;
  const auto append = [&](int result, const Ints &values) {
    results[result].insert(results[result].end(), values.begin(), values.end());
  };
  const auto cap = static_cast<int32_t>(options.max_points);
  Ints &counts = results[kCounts];
  size_t row = 0;
  for (size_t cloud = 0; cloud < points.sizes.size(); ++cloud) {
    std::map<Ints, int32_t> voxels;
    for (int32_t i = 0; i < points.sizes[cloud]; ++i, ++row) {
      Ints cell = cell_of(points.row(row), options);
      if (options.batch_column)
        cell.insert(cell.begin(), static_cast<int32_t>(cloud));
      const bool has_room = options.max_voxels == 0 || voxels.size() < options.max_voxels;
      if (cell.back() >= 0 && has_room && voxels.emplace(cell, counts.size()).second) {
        append(kVoxels, Ints(cap * points.width));
        append(kCoordinates, cell);
        counts.push_back(0);
      }
      const int32_t voxel = voxels.count(cell) ? voxels[cell] : -1;
      const bool is_kept = voxel >= 0 && (cap == 0 || counts[voxel] < cap);
      const int32_t slot = is_kept ? voxel * cap + counts[voxel]++ : -1;
      append(kCoordinatesOfPoint, cell);
      append(kVoxelOfPoint, {voxel});
      if (cap > 0)
        append(kSlotOfPoint, {slot});
      if (cap > 0 && is_kept)
        std::memcpy(&results[kVoxels][slot * points.width], points.row(row), 4 * points.width);
    }
  }
  return results;
}

} // namespace pointnet_test
