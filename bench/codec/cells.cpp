#include "cells.h"

#include "common/morton.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <unordered_map>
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

std::uint64_t Grid::mortonCode(const Position &point, const std::array<int, 3> &shift) const {
  const auto cell = [&](int axis) {
    return static_cast<std::uint32_t>(std::llround(point[axis] / step) - first[axis] + shift[axis]);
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

double rmsError(const Positions &original, const Positions &decoded, double reach) {
  const Grid grid(original, reach);
  std::unordered_multimap<std::uint64_t, Position> cells(decoded.size());
  for (const Position &point : decoded)
    cells.emplace(grid.mortonCode(point), point);
  const std::size_t every = 13; // every 13th point is enough for three digits
  double sum = 0, count = 0;
  for (std::size_t i = 0; i < original.size(); i += every, ++count) {
    const Position &point = original[i];
    double least = INFINITY;
    for (int around = 0; around < 27; ++around) {
      const auto range = cells.equal_range(
          grid.mortonCode(point, {around % 3 - 1, around / 3 % 3 - 1, around / 9 - 1}));
      for (auto other = range.first; other != range.second; ++other) {
        double squared = 0;
        for (int axis = 0; axis < 3; ++axis)
          squared += std::pow(other->second[axis] - point[axis], 2);
        least = std::min(least, squared);
      }
    }
    if (std::isinf(least))
      throw std::runtime_error("a point did not come back from a codec");
    sum += least;
  }
  return std::sqrt(sum / count);
}

} // namespace bench
