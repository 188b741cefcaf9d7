#include "cells.h"

#include "common/morton.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <unordered_set>

namespace bench {
namespace {

int bitLength(std::uint64_t x) {
  return x ? 64 - __builtin_clzll(x) : 0;
}

} // namespace

Positions positionsOf(const Points &points) {
  Positions positions;
  for (const Point &point : points)
    positions.push_back({point.x, point.y, point.z});
  return positions;
}

Grid::Grid(const Positions &points, double cell_size) : step(cell_size), first(), bits(1) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto ends = std::minmax_element(
        points.begin(), points.end(),
        [&](const Position &a, const Position &b) { return a[axis] < b[axis]; });
    first[axis] = std::llround((*ends.first)[axis] / step);
    bits = std::max(bits, bitLength(std::llround((*ends.second)[axis] / step) - first[axis]));
  }
  if (bits > GPCL_MORTON_AXIS_BITS)
    throw std::runtime_error("the scan is too wide for the benchmark's Morton codes");
}

std::uint64_t Grid::mortonCode(const Position &point) const {
  const auto cell = [&](int axis) {
    return static_cast<std::uint32_t>(std::llround(point[axis] / step) - first[axis]);
  };
  return gpcl_morton_code(cell(2), cell(1), cell(0));
}

Position Grid::centre(std::uint64_t code) const {
  Position point;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = static_cast<float>(
        static_cast<double>(first[axis] + gpcl_morton_axis(code, 2 - axis)) * step);
  return point;
}

Positions withoutDuplicates(const Positions &points, double step) {
  const Grid grid(points, step);
  std::unordered_set<std::uint64_t> seen(points.size());
  Positions kept;
  for (const Position &point : points)
    if (seen.insert(grid.mortonCode(point)).second)
      kept.push_back(point);
  return kept;
}

std::vector<std::uint64_t> sortedCodes(const Positions &points, const Grid &grid) {
  std::vector<std::uint64_t> codes;
  codes.reserve(points.size());
  for (const Position &point : points)
    codes.push_back(grid.mortonCode(point));
  std::sort(codes.begin(), codes.end());
  return codes;
}

double rmsError(const Positions &original, const Positions &decoded) {
  const Context context = openContext(kCpu);
  const gpcl_cloud queries = gpcl_float_cloud(original[0].data(), original.size(), 3);
  const gpcl_cloud cloud = gpcl_float_cloud(decoded[0].data(), decoded.size(), 3);
  std::vector<float> squares(original.size());
  gpcl_array array = arrayOver(squares);
  const gpcl_neighbours nearest = {nullptr, &array, nullptr, nullptr};
  gpcl_index *index = nullptr;
  require(context.get(), gpcl_index_build(context.get(), &cloud, &index));
  require(context.get(), gpcl_nearest_search(context.get(), index, &queries, 1, &nearest));
  gpcl_index_destroy(index);
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0) /
                   static_cast<double>(squares.size()));
}

} // namespace bench
