// Rounding positions to the grid whose spacing is the codec's step.
#pragma once

#include "codecs.h"

#include <cstdint>

namespace bench {

Positions positionsOf(const Points &points);

// The first point of each cell, in input order.
Positions withoutDuplicates(const Positions &points, double step);

struct Grid {
  Grid(const Positions &points, double cell_size);
  std::uint64_t mortonCode(const Position &point) const;
  Position centre(std::uint64_t code) const;

  double step;
  std::array<long long, 3> first; // the lowest cell on each axis
  int bits;                       // needed to number the cells of the longest axis
};

std::vector<std::uint64_t> sortedCodes(const Positions &points, const Grid &grid);

// The root mean square distance from an original point to the nearest decoded one.
double rmsError(const Positions &original, const Positions &decoded);

} // namespace bench
