// The arithmetic of "Rays" in docs/gpc-ordered.md, for the plain decoder.
#pragma once

#include "plain_tans.h"

#include <cmath>

namespace plain {

struct Ray {
  static int64_t reach(int64_t a) { return std::max<int64_t>(1, 2 * std::abs(a)); }

  int64_t radius(int64_t a, int64_t b) const {
    const auto root = static_cast<int64_t>(std::sqrt(4 * (a * a + b * b)));
    return is_lidar ? std::max<int64_t>(1, root) : reach(a);
  }

  static int64_t rise(int64_t s, int64_t r) { return (s * r + power(20)) >> 21; }

  static int64_t slope(int64_t h, int64_t r) {
    return std::clamp(h, -2 * r, 2 * r) * power(21) / r;
  }

  static int64_t steer(int64_t guess, int64_t measured, int64_t error, int k) {
    return std::abs(error) <= 1 ? guess + ((measured - guess) >> k) : measured;
  }

  int64_t ahead() const { return std::clamp(bearing + turn, -power(22), power(22)); }

  // The ticks of x, y and z, counted from the origin.
  std::array<int64_t, 3> next(int64_t ea, int64_t eb, int64_t ec) {
    const int64_t a = wrap(depth + ea, 22), b = wrap(rise(ahead(), reach(a)) + eb, 22);
    const int64_t c = wrap(rise(climb, radius(a, b)) + ec, 22);
    const auto ticks = !is_lidar ? std::array{b, c, a}
                       : along_y ? std::array{b, a, c}
                                 : std::array{a, b, c};
    const int64_t measured = slope(b, reach(a)), t = seen > 0 ? measured - bearing : 0;
    bearing = steer(ahead(), measured, eb, 1);
    const int64_t median = std::clamp(t, std::min(turn, last_turn), std::max(turn, last_turn));
    turn = seen > 1 ? turn + ((median - turn) >> 1) : t;
    last_turn = t;
    ++seen;
    depth = a;
    climb = steer(climb, slope(c, radius(a, b)), ec, 2);
    if (is_lidar && std::abs(b) > std::abs(a)) {
      along_y = !along_y;
      depth = b;
      bearing = slope(a, reach(b));
      if ((a < 0) == (b < 0)) {
        turn = -turn;
        last_turn = -last_turn;
      }
    }
    return ticks;
  }

  bool is_lidar, along_y = false;
  int64_t depth = 0, bearing = 0, climb = 0, turn = 0, last_turn = 0, seen = 0;
};

} // namespace plain
