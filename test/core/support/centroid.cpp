#include "centroid.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace core_test {
namespace {

using Numbers = std::vector<Number>;

// Compensated, so that the error stays far below a double's ulp however many values there are.
Number sum_of(const Numbers &values) {
  Number sum = 0;
  Number lost = 0;
  for (const Number value : values) {
    const Number next = sum + value;
    lost += std::fabs(sum) >= std::fabs(value) ? (sum - next) + value : (value - next) + sum;
    sum = next;
  }
  return std::isfinite(sum) ? sum + lost : sum;
}

Number largest_magnitude(const Numbers &values, Number at_least) {
  for (const Number value : values)
    if (std::isfinite(value))
      at_least = std::max(at_least, std::fabs(value));
  return at_least;
}

Number ulp_at(Number magnitude, gpcl_type type) {
  const bool single = type == GPCL_FLOAT32;
  const Number normal = std::max<Number>(magnitude, single ? FLT_MIN : DBL_MIN);
  return std::ldexp(Number{single ? FLT_EPSILON : DBL_EPSILON}, std::ilogb(normal));
}

Number truncated_mean(const Numbers &values) {
  __int128 sum = 0;
  for (const Number value : values)
    sum += static_cast<__int128>(value);
  const __int128 mean = sum / static_cast<__int128>(values.size());
  return static_cast<Number>(mean);
}

Number commonest(const Numbers &values) {
  std::map<Number, size_t> votes;
  for (const Number value : values)
    ++votes[value];
  const auto fewer = [](const auto &a, const auto &b) { return a.second < b.second; };
  return std::max_element(votes.begin(), votes.end(), fewer)->first;
}

class Centroid {
public:
  Centroid(const Cloud &cloud, const Indices &members, const void *blank, Expected &expected)
      : cloud_(cloud), members_(members), points_(expected.arrays["points"]),
        ranges_(expected.approximations["points"]), start_(points_.size()) {
    points_.resize(start_ + cloud.layout.stride);
    if (blank)
      std::memcpy(at(0), blank, cloud.layout.stride);
  }

  // `least_scale` is the smallest magnitude at which a mean's ulp is taken.
  void merge(const gpcl_field &field, Number least_scale) {
    const size_t size = gpcl_type_size(field.type);
    const size_t end = field.offset + element_count(field) * size;
    switch (field.merge) {
    case GPCL_MERGE_MEAN:
      for (size_t offset = field.offset; offset < end; offset += size)
        mean(offset, field.type, least_scale);
      break;
    case GPCL_MERGE_COLOR:
      for (size_t offset = field.offset; offset < end; ++offset)
        mean(offset, GPCL_UINT8, 0);
      break;
    case GPCL_MERGE_NORMAL:
      normal(field.offset);
      break;
    case GPCL_MERGE_LABEL:
      store(at(field.offset), field.type, commonest(values(field.offset, field.type)));
      break;
    case GPCL_MERGE_NONE:
      break;
    }
  }

private:
  uint8_t *at(size_t offset) { return &points_[start_ + offset]; }

  Numbers values(size_t offset, gpcl_type type) const {
    Numbers result(members_.size());
    for (size_t i = 0; i < members_.size(); ++i)
      result[i] = load(cloud_.point(members_[i]) + offset, type);
    return result;
  }

  void mean(size_t offset, gpcl_type type, Number least_scale) {
    if (members_.size() == 1) {
      std::memcpy(at(offset), cloud_.point(members_[0]) + offset, gpcl_type_size(type));
      return;
    }
    const Numbers all = values(offset, type);
    if (is_float(type))
      ranges_.push_back({start_ + offset, type, sum_of(all) / static_cast<Number>(all.size()),
                         ulp_at(largest_magnitude(all, least_scale), type)});
    else
      store(at(offset), type, truncated_mean(all));
  }

  void normal(size_t offset) {
    Number sum[3];
    Number largest = 0;
    for (size_t a = 0; a < 3; ++a) {
      const Numbers all = values(offset + a * sizeof(float), GPCL_FLOAT32);
      sum[a] = sum_of(all);
      largest = largest_magnitude(all, largest);
    }
    const Number length = std::sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
    // Each component's mean may be an ulp off, and normalising rounds a few times more.
    const Number sum_error = static_cast<Number>(members_.size()) * ulp_at(largest, GPCL_FLOAT32);
    for (size_t a = 0; a < 3; ++a) {
      Approximation range{start_ + offset + a * sizeof(float), GPCL_FLOAT32, sum[a], 0};
      if (!std::isfinite(length)) {
        range.tolerance = std::isnan(sum[a]) ? 0 : kInfinity;
      } else if (length > 0) {
        range.exact = sum[a] / length;
        range.tolerance = 2 * sum_error / length + 2 * FLT_EPSILON;
      }
      ranges_.push_back(range);
    }
  }

  const Cloud &cloud_;
  const Indices &members_;
  Bytes &points_;
  std::vector<Approximation> &ranges_;
  size_t start_;
};

} // namespace

void expect_centroid(const Cloud &cloud, const Indices &members, const gpcl_voxel_options &options,
                     Expected &expected) {
  Centroid centroid(cloud, members, options.blank, expected);
  for (const gpcl_field &each : cloud.layout.fields) {
    double least_scale = 0;
    for (size_t a = 0; a < 3; ++a)
      if (each.offset == cloud.axes[a].offset)
        least_scale = std::min(options.grid.leaf[a], 1.0);
    centroid.merge(each, least_scale);
  }
}

} // namespace core_test
