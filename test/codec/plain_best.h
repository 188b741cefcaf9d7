// "Lanes" of docs/gpc-best.md, for the plain decoder.
#pragma once

#include "plain_neighbours.h"
#include "plain_tree.h"

namespace plain {

inline const std::vector<int16_t> kWeights = {
#include "../../cuda_core/codec/best/weights.inc"
};

inline const int16_t *row_of(int network, int row) {
  return &kWeights.at((static_cast<size_t>(network) * kRows + row) * kUnits);
}

// The header's count of forks at each level.
inline std::vector<size_t> read_forks(BitString &in, const Grid &grid) {
  std::vector<size_t> forks(list_splits(grid.bits, grid.shift).size());
  size_t nodes = 1;
  for (size_t &count : forks)
    nodes += count = in.bits(64 - __builtin_clzll(nodes));
  in.at = (in.at + 7) / 8 * 8;
  return forks;
}

inline int read_halves(const Level &level, size_t node, Stream &lane) {
  std::array<int64_t, kUnits> units{};
  for (const int row : level.inputs(node))
    for (int unit = 0; unit < kUnits; ++unit)
      units[unit] += row_of(level.network(), row)[unit];
  const auto output = [&](int row) {
    int64_t sum = 0;
    for (int unit = 0; unit < kUnits; ++unit)
      sum += std::max<int64_t>(units[unit], 0) * row_of(level.network(), row)[unit];
    return sum >> 12;
  };
  if (lane.symbol(std::clamp<int64_t>(output(kBothRow) + 20, 0, 27)) == 1)
    return kBoth;
  const int64_t high = output(kHighRow);
  const int s = lane.symbol(28 + std::min<int64_t>(high < 0 ? -1 - high : high, 11));
  return (high >= 0) == (s == 0) ? kHigh : kLow;
}

inline std::vector<Cell> read_context_tree(const Grid &grid, const std::vector<size_t> &forks,
                                           size_t points, std::vector<Stream> &lanes) {
  const std::vector<Split> splits = list_splits(grid.bits, grid.shift);
  Level level;
  for (size_t k = 0, tiles = 0; k < splits.size(); ++k) {
    const size_t nodes = level.nodes.size();
    level.begin(splits[k].axis, forks[k], lanes.size());
    for (size_t first = 0; first < nodes; first += level.tile(), ++tiles)
      for (size_t pass = 0; pass < kPasses; ++pass)
        for (size_t i = first + pass; i < std::min(first + level.tile(), nodes); i += kPasses)
          level.nodes[i].halves = read_halves(level, i, lanes[tiles % lanes.size()]);
    level.descend();
    require(level.nodes.size() == nodes + forks[k], "a level has the wrong number of forks");
  }
  std::vector<Cell> cells;
  const size_t leaves = level.nodes.size(), run = (leaves + lanes.size() - 1) / lanes.size();
  for (size_t i = 0; i < leaves; ++i) {
    const uint64_t repeats = leaves == points ? 0 : lanes[i / run].number(40);
    require(repeats < points - cells.size(), "the leaves have too many points");
    cells.insert(cells.end(), repeats + 1, level.nodes[i].place);
  }
  require(cells.size() == points, "the leaves have too few points");
  return cells;
}

} // namespace plain
