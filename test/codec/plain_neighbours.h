// "Nodes" and "Inputs" of docs/gpc-best.md, for the plain decoder and for fitting the weights.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace plain {

constexpr int kNetworks = 4, kRows = 288, kUnits = 16;
constexpr int kBothRow = 286, kHighRow = 287;
constexpr int kLow = 1, kHigh = 2, kBoth = 3;
constexpr size_t kPasses = 16;

struct Split {
  int axis, bit;
};

// From the first split to the last.
inline std::vector<Split> list_splits(const std::array<int64_t, 3> &bits,
                                      const std::array<int64_t, 3> &shift) {
  std::vector<Split> splits;
  for (int rank = 62; rank >= 0; --rank) {
    const int axis = rank % 3, bit = rank / 3 - static_cast<int>(shift[axis]);
    if (bit >= 0 && bit < bits[axis])
      splits.push_back({axis, bit});
  }
  return splits;
}

struct Node {
  std::array<int64_t, 3> place{};
  size_t parent = 0;
  int crowd = 0;
  int halves = 0;
  std::vector<size_t> neighbours = {0};
};

// The tree's nodes at one level, and those at the level above.
class Level {
public:
  std::vector<Node> nodes = {Node{}};

  // Comes before the other calls of a level. `doubled` nodes have both halves.
  void begin(int axis, size_t doubled, size_t lanes) {
    const int before = parents_.empty() ? axis : axis_;
    before_ = before;
    axis_ = axis;
    network_ = before == axis ? 3 : axis == 2 ? 0 : before == 2 ? 1 : 2;
    second_ = before == axis ? (axis + 1) % 3 : before;
    tile_ = std::max<size_t>(128, (nodes.size() + lanes - 1) / lanes);
    for (share_ = 0; share_ < 15; ++share_)
      if (256 * doubled < nodes.size() * (share_ + 1) * (share_ + 1))
        break;
  }

  int network() const { return network_; }
  size_t tile() const { return tile_; }

  // The rows of the network that node `i` adds up.
  std::vector<int> inputs(size_t i) const {
    const Node &node = nodes[i];
    std::vector<int> rows = {243 + share_, 259 + node.crowd / 16};
    if (!parents_.empty()) {
      const Node &parent = parents_[node.parent];
      const int side = static_cast<int>(node.place[before_] % 2);
      for (const size_t j : parent.neighbours)
        rows.push_back(6 * slot(parent, parents_[j]) + 3 * side + parents_[j].halves - 1);
    }
    for (const size_t j : node.neighbours)
      if (j / tile_ == i / tile_ && j % tile_ % kPasses < i % tile_ % kPasses)
        rows.push_back(162 + 3 * slot(node, nodes[j]) + nodes[j].halves - 1);
    return rows;
  }

  // Goes down a level, once every node has its halves.
  void descend() {
    parents_ = std::move(nodes);
    nodes.clear();
    std::unordered_map<int64_t, size_t> numbers;
    for (size_t i = 0; i < parents_.size(); ++i) {
      const Node &parent = parents_[i];
      const int others = static_cast<int>(parent.neighbours.size()) - 1;
      for (const int half : {kLow, kHigh}) {
        if (!(parent.halves & half))
          continue;
        Node child{parent.place, i, (3 * parent.crowd + 16 * others) / 4, 0, {}};
        child.place[axis_] = 2 * parent.place[axis_] + (half == kHigh);
        numbers[key(child, 13)] = nodes.size();
        nodes.push_back(child);
      }
    }
    for (Node &node : nodes)
      for (int offset = 0; offset < 27; ++offset)
        if (const auto found = numbers.find(key(node, offset)); found != numbers.end())
          node.neighbours.push_back(found->second);
  }

private:
  // Of the place at one of 27 offsets from the node; 13 is its own. -1 outside the grid.
  static int64_t key(const Node &node, int offset) {
    int64_t packed = 0;
    for (int axis = 0; axis < 3; ++axis, offset /= 3) {
      const int64_t at = node.place[axis] + offset % 3 - 1;
      if (at < 0 || at >> 21)
        return -1;
      packed = packed << 21 | at;
    }
    return packed;
  }

  int slot(const Node &from, const Node &to) const {
    const auto digit = [&](int axis) { return to.place[axis] - from.place[axis] + 1; };
    return static_cast<int>(9 * digit(axis_) + 3 * digit(second_) + digit(3 - axis_ - second_));
  }

  std::vector<Node> parents_;
  int axis_ = 0, before_ = 0, second_ = 0, network_ = 0, share_ = 0;
  size_t tile_ = 0;
};

} // namespace plain
