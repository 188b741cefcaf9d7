// "The tree" of docs/gpc-format.md, for the plain decoder.
#pragma once

#include "plain_stream.h"

#include <cmath>
#include <map>
#include <optional>

namespace plain {

enum { X, Y, Z };
enum { LEVEL, CONES, RINGS };

using Cell = std::array<int64_t, 3>;

struct Grid {
  Cell first, last, bits, shift, sensor;
  uint64_t model;
  bool ancestry;

  int64_t radius(const Cell &cell) const {
    const int64_t x = cell[X] - sensor[X], y = cell[Y] - sensor[Y];
    return std::max<int64_t>(1, static_cast<int64_t>(std::sqrt(4 * (x * x + y * y))));
  }

  int64_t rise(int64_t s, const Cell &cell) const { return (s * radius(cell) + power(20)) >> 21; }

  int64_t slope(const Cell &cell) const {
    const int64_t r = radius(cell);
    return std::clamp(cell[Z] - sensor[Z], -2 * r, 2 * r) * power(21) / r;
  }
};

class Tree {
public:
  Tree(const Grid &grid, Stream &stream, size_t points)
      : grid_(grid), stream_(stream), points_(points) {
    for (int rank = 0; rank < 63; ++rank) {
      const int a = rank % 3, l = rank / 3 - static_cast<int>(grid.shift[a]);
      if (l < 0 || l >= grid.bits[a])
        continue;
      splits_.push_back({a, l, splits_.back().free});
      ++splits_.back().free[a];
    }
  }

  std::vector<Cell> block() {
    const size_t d = stream_.plain(6);
    const Free free = splits_.at(d).free;
    for (int a = X; a <= Z; ++a)
      last_[a] = stream_.plain(static_cast<int>(grid_.bits[a]) - free[a]) * power(free[a]);
    if (d == 0) {
      cells_.assign(points_, last_);
      return cells_;
    }
    node(d, last_);
    close();
    require(cells_.size() == points_, "a block has the wrong number of points");
    return cells_;
  }

private:
  using Free = std::array<int, 3>;
  struct Split {
    int axis, bit;
    Free free;
  };
  struct Seen {
    int s;
    int64_t along;
  };

  void node(size_t d, Cell corner) {
    if (d == 0) {
      close();
      const uint64_t more = stream_.number(1148);
      require(more < points_, "too many repeats");
      cells_.insert(cells_.end(), more + 1, corner);
      return leaf(0, corner);
    }
    const int a = splits_[d].axis, l = splits_[d].bit;
    const int64_t along = corner[a] >> (l + 1);
    const auto seen = seen_.find({a, l}), above = seen_.find({a, l + 1});
    int64_t neighbour = 0, ancestor = 0;
    if (seen != seen_.end())
      neighbour = 1 + std::min(seen->second.s, 2) + 3 * (seen->second.along == along);
    if (grid_.ancestry && l + 1 < grid_.bits[a])
      ancestor = along % 2 + 2 * (above != seen_.end() && above->second.s >= 2);
    const int s = stream_.symbol(28 * (12 * a + std::min(l, 11)) + 4 * neighbour + ancestor);
    seen_[{a, l}] = {s, along};
    const int in_half[2][6] = {{2, 0, 1, 2, 1, 2}, {0, 2, 1, 1, 2, 2}};
    for (int half = 0; half < 2; ++half, corner[a] += power(l)) {
      if (in_half[half][s] == 2)
        node(d - 1, corner);
      if (in_half[half][s] == 1) {
        close();
        leaf(d - 1, corner);
      }
    }
  }

  void leaf(size_t d, Cell cell) {
    require(cells_.size() < points_, "a block has too many points");
    const Free free = splits_[d].free;
    if (free[X] + free[Y] > 0) {
      const auto side = [&](int a) {
        return std::clamp<int64_t>((2 * (last_[a] - cell[a]) >> free[a]) + 1, 0, 3);
      };
      const int shape = free[Y] == 0 ? 5 : std::min(free[X], 4);
      const int q = stream_.symbol(1008 + 16 * shape + 4 * side(X) + side(Y));
      const int nx = std::max(free[X] - 1, 0), ny = std::max(free[Y] - 1, 0);
      const int64_t p = stream_.plain(nx + ny);
      cell[X] += (q % 2 * power(nx) + p % power(nx)) % power(free[X]);
      cell[Y] += (q / 2 * power(ny) + p / power(nx)) % power(free[Y]);
    }
    cells_.push_back(cell);
    open_ = free[Z];
  }

  int64_t read_miss(int free, int trust) {
    const int s = stream_.symbol(1104 + 4 * (std::min(free, 11) - 1) + trust);
    if (s < 6)
      return s < 4 ? s : 2 * (s - 2) + stream_.plain(1);
    return s < 15 ? power(s - 3) + stream_.plain(s - 3) : stream_.plain(free);
  }

  void close() {
    if (!open_)
      return;
    Cell &cell = cells_.back();
    const bool cones = grid_.model == CONES;
    if (const int free = *open_; free > 0) {
      const int64_t top = power(free) - 1;
      int64_t h[2], out[2];
      for (int age = 0; age < 2; ++age) {
        h[age] =
            (cones ? grid_.sensor[Z] + grid_.rise(slopes_[age], cell) : slopes_[age]) - cell[Z];
        out[age] = std::max({h[age] - top, -h[age], int64_t{0}});
      }
      const int age = out[1] < out[0];
      const int64_t miss = read_miss(free, out[age] == 0                    ? age
                                           : out[age] < 2 + power(free) / 8 ? 2
                                                                            : 3);
      const int64_t guess = std::clamp<int64_t>(h[age], 0, top),
                    margin = std::min(guess, top - guess);
      const int64_t offset = (miss > 2 * margin ? miss : margin - to_signed(miss)) % power(free);
      cell[Z] += guess == margin ? offset : top - offset;
    }
    slopes_ = {cones ? grid_.slope(cell) : cell[Z], slopes_[0]};
    last_ = cell;
    open_.reset();
  }

  const Grid &grid_;
  Stream &stream_;
  size_t points_;
  std::vector<Split> splits_{Split{}};
  std::map<std::pair<int, int>, Seen> seen_;
  std::vector<Cell> cells_;
  Cell last_{};
  std::array<int64_t, 2> slopes_{};
  std::optional<int> open_; // the free bits of z
};

} // namespace plain
