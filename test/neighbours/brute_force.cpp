#include "brute_force.h"

#include <algorithm>
#include <cmath>
#include <list>

namespace core_test {
namespace {

// A squared distance, and the point's position among the input points.
using Neighbour = std::pair<double, int32_t>;
using Ranking = std::vector<Neighbour>;

bool has_doubles(const Cloud &cloud) {
  return std::any_of(cloud.axes.begin(), cloud.axes.end(),
                     [](const gpcl_field &axis) { return axis.type == GPCL_FLOAT64; });
}

template <typename Real>
std::vector<Real> coordinates_of(const Cloud &cloud) {
  std::vector<Real> coordinates;
  for (const int32_t i : cloud.input())
    for (const double coordinate : cloud.position(i))
      coordinates.push_back(static_cast<Real>(coordinate));
  return coordinates;
}

template <typename Real>
bool is_finite_at(const Real *p) {
  return std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]);
}

template <typename Real>
Ranking rank_from(const Real *query, const std::vector<Real> &points) {
  Ranking ranking;
  for (size_t i = 0; is_finite_at(query) && i < points.size(); i += 3) {
    const Real dx = points[i] - query[0], dy = points[i + 1] - query[1];
    const Real dz = points[i + 2] - query[2];
    if (is_finite_at(&points[i]))
      ranking.emplace_back((dx * dx + dy * dy) + dz * dz, static_cast<int32_t>(i / 3));
  }
  std::sort(ranking.begin(), ranking.end());
  return ranking;
}

// Each back end asks about the same clouds in turn, so the last few answers are kept.
template <typename Real>
const std::vector<Ranking> &rank_all(const Cloud &cloud, const Cloud &queries) {
  struct Answer {
    Bytes points, queries;
    std::vector<Ranking> rankings;
  };
  static std::list<Answer> answers;
  const size_t most_kept = 24;
  const std::vector<Real> points = coordinates_of<Real>(cloud),
                          from = coordinates_of<Real>(queries);
  Answer answer{to_bytes(points), to_bytes(from), {}};
  for (const Answer &known : answers)
    if (known.points == answer.points && known.queries == answer.queries)
      return known.rankings;
  for (size_t i = 0; i < from.size(); i += 3)
    answer.rankings.push_back(rank_from(&from[i], points));
  if (answers.size() == most_kept)
    answers.pop_front();
  return answers.emplace_back(std::move(answer)).rankings;
}

const std::vector<Ranking> &rankings_of(const Cloud &cloud, const Cloud &queries) {
  return has_doubles(cloud) ? rank_all<double>(cloud, queries) : rank_all<float>(cloud, queries);
}

void add_row(const Ranking &ranking, size_t found, size_t length, const Indices &input_indices,
             Rows &rows) {
  rows.begin.push_back(static_cast<uint32_t>(rows.indices.size()));
  rows.counts.push_back(static_cast<uint32_t>(found));
  for (size_t i = 0; i < length; ++i) {
    rows.indices.push_back(i < found ? input_indices[ranking[i].second] : -1);
    rows.distances.push_back(i < found ? ranking[i].first : kInfinity);
  }
}

size_t count_within(const Ranking &ranking, double radius, bool strict, bool doubles) {
  const double square = radius * radius, rounded = doubles ? square : static_cast<float>(square);
  size_t count = 0;
  while (count < ranking.size() &&
         (strict ? ranking[count].first < rounded : ranking[count].first <= square))
    ++count;
  return count;
}

const std::vector<Ranking> &rankings_in_whole(const Cloud &cloud) {
  Cloud whole = cloud;
  whole.indices.reset();
  return rankings_of(whole, cloud);
}

float mean_distance(const Ranking &ranking, size_t k) {
  const size_t others = std::min(k, ranking.size() - 1);
  double sum = 0;
  for (size_t i = 1; i <= others; ++i)
    sum += std::sqrt(ranking[i].first);
  return others ? static_cast<float>(sum / static_cast<double>(others)) : 0;
}

} // namespace

Rows brute_nearest(const Cloud &cloud, const Cloud &queries, size_t k) {
  const Indices input_indices = cloud.input();
  Rows rows;
  for (const Ranking &ranking : rankings_of(cloud, queries))
    add_row(ranking, std::min(k, ranking.size()), k, input_indices, rows);
  return rows;
}

Rows brute_radius(const Cloud &cloud, const Cloud &queries, const gpcl_radius_options &options) {
  const Indices input_indices = cloud.input();
  Rows rows;
  for (const Ranking &ranking : rankings_of(cloud, queries)) {
    size_t found = count_within(ranking, options.radius, options.strict, has_doubles(cloud));
    if (options.max_neighbours)
      found = std::min(found, options.max_neighbours);
    add_row(ranking, found, found, input_indices, rows);
  }
  return rows;
}

Verdict brute_outliers(const Cloud &cloud, const gpcl_radius_outlier_options &options) {
  const Indices input_indices = cloud.input();
  const std::vector<Ranking> &rankings = rankings_in_whole(cloud);
  Verdict verdict;
  for (size_t i = 0; i < input_indices.size(); ++i) {
    const bool inlier = count_within(rankings[i], options.radius, options.strict,
                                     has_doubles(cloud)) > options.min_neighbours;
    const bool kept = cloud.is_finite(input_indices[i]) && inlier != options.negative;
    (kept ? verdict.kept : verdict.removed).push_back(input_indices[i]);
  }
  return verdict;
}

Verdict brute_outliers(const Cloud &cloud, const gpcl_statistical_outlier_options &options) {
  std::vector<float> means;
  double sum = 0, squares = 0, counted = 0;
  for (const Ranking &ranking : rankings_in_whole(cloud)) {
    const float mean = means.emplace_back(ranking.empty() ? 0 : mean_distance(ranking, options.k));
    if (!ranking.empty() && std::isfinite(mean * mean)) {
      sum += mean;
      squares += mean * mean;
      ++counted;
    }
  }
  const double deviation =
      counted > 1 ? std::sqrt((squares - sum * sum / counted) / (counted - 1)) : kNan;
  const double threshold = sum / counted + options.multiplier * deviation;
  Verdict verdict{{}, {}, {sum / counted, deviation, threshold}};
  const Indices input_indices = cloud.input();
  for (size_t i = 0; i < input_indices.size(); ++i) {
    const bool dropped = options.negative ? means[i] <= threshold : means[i] > threshold;
    const bool kept = !dropped && (options.keep_non_finite || cloud.is_finite(input_indices[i]));
    (kept ? verdict.kept : verdict.removed).push_back(input_indices[i]);
  }
  return verdict;
}

} // namespace core_test
